// ReplicaSets and ReplicationControllers, which never roll.
import type { ReplicaSet, ReplicationController } from '../../model/objects/apps.ts';
import { isActive, isAvailable, isReady, type Pod } from '../../model/objects/pod.ts';
import type { WorkloadRules } from './rules.ts';

/** The counts that a ReplicaSet's status and a Deployment's have in common. */
export function replicaCounts(
  pods: readonly Pod[],
  minReadySeconds: number | undefined,
  now: number,
): Record<string, number> {
  const active = pods.filter(isActive);
  return {
    replicas: active.length,
    readyReplicas: active.filter(isReady).length,
    availableReplicas: active.filter((pod) => isAvailable(pod, minReadySeconds, now)).length,
  };
}

function rulesFor(kind: string, controller: string): WorkloadRules<ReplicaSet | ReplicationController> {
  return {
    kind,
    controller,
    desired: ({ spec }) => spec.replicas,
    reported: ({ spec, status }) => ({ ready: status?.readyReplicas ?? 0, desired: spec.replicas }),
    trueStatus: ({ spec }, pods, { now }) => replicaCounts(pods, spec.minReadySeconds, now),
  };
}

export const replicaSetRules: WorkloadRules = rulesFor('ReplicaSet', 'replicaset-controller');
export const replicationControllerRules: WorkloadRules = rulesFor(
  'ReplicationController',
  'replicationcontroller-controller',
);
