// Upstream: pkg/registry/core/serviceaccount.
import { withinEach } from '../objects/edit.ts';
import type { ServiceAccount } from '../objects/tenancy.ts';
import type { KindDefinition } from './kind.ts';

export const serviceAccountKind: KindDefinition<ServiceAccount> = {
  kind: 'ServiceAccount',
  finerDefaults: (account) => withinEach(account, 'secrets', ({ name }) => ({ name })),
  returnedWhenDeleted: true,
  gaps: [],
};
