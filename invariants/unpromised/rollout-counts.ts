// maxSurge and maxUnavailable, read as bounds on the pods in the store.
import { podsOf, workloadOf } from '../../model/apiserver/ownership.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import type { World } from '../../model/environment/world.ts';
import type { Deployment } from '../../model/objects/apps.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import { isActive, isAvailable, type Pod } from '../../model/objects/pod.ts';
import { podName } from '../scheduler/scheduler-view.ts';
import { inSpec } from '../site.ts';
import { describeId, plural } from '../wording.ts';
import { deploymentRules } from '../workloads/deployment.ts';
import { aboutPods, takenDownBy, unpromised } from './shared.ts';

type Rolling = Readonly<{ deployment: Deployment; pods: readonly Pod[]; surge: number; unavailable: number }>;

function rolloutOf(world: World, pod: Pod): Rolling | undefined {
  const deployment = workloadOf(world.store, pod);
  if (!isKind(deployment, 'Deployment')) return undefined;
  const pods = podsOf(world.store, deployment);
  const bounds = deploymentRules.rollout?.(deployment, pods, world)?.bounds;
  return bounds && { deployment, pods, ...bounds };
}

export const podsWithinSurge = unpromised({
  id: 'pods-within-surge',
  summary: 'A rolling Deployment never has more than replicas + maxSurge pods.',
  explanation: 'Judged whenever a pod is created. Every pod object counts, Terminating and Failed ones too.',
  remedy: 'Leave room in nodes and quotas for the pods that are still shutting down.',
  on: {
    write({ change: { kind, previous, next } }, judge) {
      const rollout = kind === 'Pod' && !previous ? rolloutOf(judge.world, next as Pod) : undefined;
      if (!rollout) return undefined;
      judge.exercised();
      const { deployment, pods, surge } = rollout;
      if (pods.length <= deployment.spec.replicas + surge) return undefined;
      const leaving = pods.filter((pod) => !isActive(pod)).length;
      return aboutPods(judge.world, [next as Pod, ...pods], {
        cause: 'above-surge',
        message:
          `${describeId(idOf(deployment))} has ${pods.length} pods, above ${plural(deployment.spec.replicas, 'replica')} plus maxSurge ${surge}` +
          `: ${leaving > 0 ? `it does not count the ${leaving} Terminating or finished` : 'an old ReplicaSet has yet to delete its pods'}.`,
      });
    },
  },
});

export const availableWithinBounds = unpromised({
  id: 'available-within-bounds',
  summary: 'A rollout never leaves fewer than replicas - maxUnavailable pods available.',
  explanation:
    'Judged on the store whenever a ReplicaSet deletes a ready pod during a rollout. A pod that fails by itself is not ' +
    'held against it, but a deletion that follows is.',
  remedy: 'Run a spare replica, and set minReadySeconds so that a pod that fails early is never counted.',
  on: {
    write({ actor, change }, judge) {
      const { world } = judge;
      const pod = actor === 'replicaset-controller' ? takenDownBy(change) : undefined;
      const rollout = pod && rolloutOf(world, pod);
      if (!rollout) return undefined;
      judge.exercised();
      const { deployment, pods, unavailable } = rollout;
      const { replicas, minReadySeconds } = deployment.spec;
      const left = pods.filter((each) => isActive(each) && isAvailable(each, minReadySeconds, world.now)).length;
      if (left >= replicas - unavailable) return undefined;
      return aboutPods(world, [pod, ...pods], {
        cause: 'below-available',
        message:
          `The rollout of ${describeId(idOf(deployment))} deleted ${podName(pod)} and left ${left} available, below ` +
          `${plural(replicas, 'replica')} less maxUnavailable ${unavailable}: it went by a status that no longer held.`,
        site: inSpec('minReadySeconds'),
        witness: CONTROLLER_MANAGER,
      });
    },
  },
});
