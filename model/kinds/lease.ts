// Upstream: pkg/registry/coordination/lease, with coordinated leader election switched off as it is by default.
import { withFields } from '../objects/edit.ts';
import type { Lease } from '../objects/policy.ts';
import type { KindDefinition } from './kind.ts';
import { all, at, inRange } from './validation/errors.ts';

export const leaseKind: KindDefinition<Lease> = {
  kind: 'Lease',
  specDefaults: (spec) => withFields(spec, { strategy: undefined, preferredHolder: undefined }),
  check: ({ spec }) =>
    all(
      at('spec.leaseDurationSeconds', inRange(spec?.leaseDurationSeconds, 1)),
      at(
        'spec.leaseTransitions',
        inRange((spec as Readonly<{ leaseTransitions?: number }> | undefined)?.leaseTransitions, 0),
      ),
    ),
  createsOnUpdate: true,
  needsResourceVersion: true,
};
