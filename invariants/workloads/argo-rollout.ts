// The Rollouts of Argo.
import { boundsOf } from '../../model/addons/argo-rollouts/canary.ts';
import { ARGO_ROLLOUTS } from '../../model/addons/argo-rollouts/controller.ts';
import { ARGO_ROLLOUT, type ArgoRollout, ROLLOUT_HASH } from '../../model/objects/addons.ts';
import { isActive, type Pod } from '../../model/objects/pod.ts';
import { replicaCounts } from './replicaset.ts';
import type { Rollout, WorkloadRules } from './rules.ts';

const replicasOf = ({ spec }: ArgoRollout): number => spec.replicas ?? 1;

function updatedOf({ status }: ArgoRollout, pods: readonly Pod[]): Pod[] {
  return pods.filter(({ metadata }) => metadata.labels?.[ROLLOUT_HASH] === status?.currentPodHash);
}

function rollout(workload: ArgoRollout, pods: readonly Pod[]): Rollout | undefined {
  const { spec, status } = workload;
  const updated = updatedOf(workload, pods);
  // With a workloadRef that the input lacks, it has no template to go by.
  if (spec.paused || (spec.workloadRef && !status?.currentPodHash)) return { paused: true, updated };
  const isPromoted = (status?.stableRS ?? status?.currentPodHash) === status?.currentPodHash;
  if (isPromoted && pods.every((pod) => !isActive(pod) || updated.includes(pod))) return undefined;
  const { canary } = spec.strategy;
  return { updated, bounds: canary && !canary.trafficRouting ? boundsOf(canary, replicasOf(workload)) : undefined };
}

export const argoRolloutRules: WorkloadRules<ArgoRollout> = {
  kind: ARGO_ROLLOUT,
  controller: ARGO_ROLLOUTS,
  desired: replicasOf,
  reported: (workload) => ({ ready: workload.status?.readyReplicas ?? 0, desired: replicasOf(workload) }),
  trueStatus(workload, pods, { now }) {
    const { replicas = 0, readyReplicas = 0 } = replicaCounts(pods, workload.spec.minReadySeconds, now);
    return { replicas, readyReplicas, updatedReplicas: updatedOf(workload, pods).filter(isActive).length };
  },
  rollout,
};
