// What a write to the status subresource must hold. The rules for the order of a Job's conditions are left out.
import type { ApiObject } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { all, at, type Errors, NONE, refuse } from './errors.ts';
import { checkMetadataUpdate } from './metadata.ts';

type Counts = Readonly<Record<string, number | undefined>>;
type Bound = readonly [count: string, limit: string];

const READINESS: readonly Bound[] = [
  ['readyReplicas', 'replicas'],
  ['availableReplicas', 'readyReplicas'],
];
const BOUNDS = new Map<string, readonly Bound[]>([
  ['ReplicaSet', [...READINESS, ['fullyLabeledReplicas', 'replicas']]],
  ['ReplicationController', [...READINESS, ['fullyLabeledReplicas', 'replicas']]],
  ['Deployment', [...READINESS, ['updatedReplicas', 'replicas']]],
  ['StatefulSet', [...READINESS, ['updatedReplicas', 'replicas'], ['currentReplicas', 'replicas']]],
  ['DaemonSet', []],
  ['Job', []],
  ['PodDisruptionBudget', []],
]);

function checkCounts(status: Counts, bounds: readonly Bound[]): Errors {
  for (const field in status) {
    const count = status[field];
    if (typeof count === 'number' && count < 0) return refuse(true, field, 'must be 0 or more');
  }
  for (const [count, limit] of bounds) {
    if ((status[count] ?? 0) > (status[limit] ?? 0)) return refuse(true, count, `cannot be greater than ${limit}`);
  }
  return NONE;
}

function checkPodStatus({ spec, status: next }: Pod, { status: previous }: Pod): Errors {
  const revived =
    spec.restartPolicy !== 'Always' &&
    previous?.containerStatuses?.some(({ name, state }) => {
      if (!state?.terminated || (spec.restartPolicy === 'OnFailure' && state.terminated.exitCode !== 0)) return false;
      return next?.containerStatuses?.some((now) => now.name === name && !now.state?.terminated);
    });
  return refuse(revived, 'containerStatuses', 'may not be transitioned to non-terminated state');
}

export function validateStatusUpdate(kind: string, next: ApiObject, previous: ApiObject): Errors {
  const bounds = BOUNDS.get(kind);
  let errors = bounds ? checkCounts(next.status as Counts, bounds) : NONE;
  if (kind === 'Pod') errors = checkPodStatus(next as Pod, previous as Pod);
  return all(at('metadata', checkMetadataUpdate(next.metadata, previous.metadata)), at('status', errors));
}
