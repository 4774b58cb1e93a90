// What the counts in a workload's status must hold.
import type { ApiObject } from '../../objects/meta.ts';
import { type Errors, NONE, refuse } from './errors.ts';

type Bound = readonly [count: string, limit: string];

export const READINESS: readonly Bound[] = [
  ['readyReplicas', 'replicas'],
  ['availableReplicas', 'readyReplicas'],
];

/** No count is negative, and none is above its limit. */
export function checkCounts(...bounds: Bound[]): (object: ApiObject) => Errors {
  return (object) => {
    const status = object.status as Readonly<Record<string, number | undefined>>;
    for (const field in status) {
      const count = status[field];
      if (typeof count === 'number' && count < 0) return refuse(true, field, 'must be 0 or more');
    }
    for (const [count, limit] of bounds) {
      if ((status[count] ?? 0) > (status[limit] ?? 0)) return refuse(true, count, `cannot be greater than ${limit}`);
    }
    return NONE;
  };
}
