// Upstream: pkg/registry/core/serviceaccount.
import type { ServiceAccount } from '../objects/tenancy.ts';
import type { KindDefinition } from './kind.ts';

export const serviceAccountKind: KindDefinition<ServiceAccount> = {
  kind: 'ServiceAccount',
  returnedWhenDeleted: true,
  gaps: [],
};
