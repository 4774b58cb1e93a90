// Upstream: pkg/registry/coordination/lease.
import type { Lease } from '../objects/policy.ts';
import type { KindDefinition } from './kind.ts';

export const leaseKind: KindDefinition<Lease> = {
  kind: 'Lease',
  createsOnUpdate: true,
  needsResourceVersion: true,
};
