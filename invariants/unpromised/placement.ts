// Where pods land, judged by the store and the machines, and not by what the scheduler knew.
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import type { World } from '../../model/environment/world.ts';
import type { Node } from '../../model/objects/node.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { addAmounts, allocatableOf, podRequests } from '../../model/objects/resources.ts';
import { blockingTaint } from '../../model/objects/taints.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Property } from '../property.ts';
import { describeAmount, podName } from '../scheduler/scheduler-view.ts';
import { inPodSpec } from '../site.ts';
import { aboutPods, placedBy, unpromised } from './shared.ts';

export function livePodsOn({ store }: World, node: string): Pod[] {
  return listObjects(store, 'Pod', { node }).filter((pod) => !isTerminal(pod));
}

/** The first resource of which these pods request more than the node has, and how much. */
export function excessOn(node: Node, pods: readonly Pod[]): readonly [resource: string, total: number] | undefined {
  const totals: Record<string, number> = { pods: pods.length };
  for (const pod of pods) addAmounts(totals, podRequests(pod.spec));
  return Object.entries(totals).find(([resource, total]) => total > (allocatableOf(node)[resource] ?? 0));
}

const BY_NODE_NAME = {
  remedy:
    'Replace spec.nodeName with a nodeSelector on kubernetes.io/hostname: nothing checks the room for a pod that names its node.',
  site: inPodSpec('nodeName'),
};

export const boundWithinAllocatable = unpromised({
  id: 'bound-within-allocatable',
  summary: 'The pods bound to a node never request more than its allocatable.',
  explanation: 'Judged on the store whenever a pod gets a node, from the scheduler or from its own nodeName.',
  remedy: 'Give each pod a controller that replaces it: the kubelet rejects the pod that does not fit.',
  on: {
    write({ change }, judge) {
      const { world } = judge;
      const pod = placedBy(change);
      const node = pod && getObject(world.store, 'Node', pod.spec.nodeName);
      if (!node) return undefined;
      judge.exercised();
      const pods = livePodsOn(world, node.metadata.name);
      const [resource, total = 0] = excessOn(node, pods) ?? [];
      if (!resource) return undefined;
      const room = describeAmount(resource, allocatableOf(node)[resource] ?? 0);
      return aboutPods(world, [pod, ...pods], {
        cause: 'overfilled',
        message: `${node.metadata.name} has room for ${room}, and with Pod ${podName(pod)} its pods request ${describeAmount(resource, total)}.`,
        ...(change.previous ? { witness: SCHEDULER } : BY_NODE_NAME),
      });
    },
  },
});

/** `flaw` completes "node-1, which". */
function bindsTo(
  sort: string,
  summary: string,
  flaw: (world: World, node: string, pod: Pod) => string | undefined,
): Property {
  return unpromised({
    id: `binds-to-${sort}-node`,
    summary,
    explanation: 'Judged at each binding. The scheduler goes by its Node watch, and the API server checks nothing.',
    remedy: 'Give the pod a controller that replaces it: the scheduler learns of a change to a node only later.',
    on: {
      write({ change }, judge) {
        const pod = change.previous && placedBy(change);
        if (!pod) return undefined;
        judge.exercised();
        const { nodeName = '' } = pod.spec;
        const found = flaw(judge.world, nodeName, pod);
        if (!found) return undefined;
        const message = `${podName(pod)} was bound to ${nodeName}, which ${found}.`;
        return aboutPods(judge.world, [pod], { cause: 'bound', message, witness: SCHEDULER });
      },
    },
  });
}

export const bindsToLiveNode = bindsTo('live', 'No pod is bound to a node that is dead.', ({ machines }, node) =>
  machines.get(node)?.poweredOn === false ? 'has no power' : undefined,
);

export const bindsToUntaintedNode = bindsTo(
  'untainted',
  'No pod is bound to a node with a taint that it does not tolerate.',
  ({ store }, node, pod) => {
    const taint = blockingTaint(getObject(store, 'Node', node)?.spec?.taints, pod.spec.tolerations);
    return taint && `already had the taint ${taint.key}:${taint.effect}`;
  },
);

export const bindsToExistingNode = bindsTo('existing', 'No pod is bound to a deleted Node.', ({ store }, node) =>
  getObject(store, 'Node', node) ? undefined : 'had been deleted',
);
