// What one might expect of the scheduler's cache, its nominations and its queue.
import { listObjects } from '../../model/apiserver/store.ts';
import { isCaughtUp } from '../../model/client/informer.ts';
import type { World } from '../../model/environment/world.ts';
import { uidOf } from '../../model/objects/meta.ts';
import { isActive, isTerminal, type Pod } from '../../model/objects/pod.ts';
import { matchesNodeAffinity } from '../../model/objects/selectors.ts';
import { blockingTaint } from '../../model/objects/taints.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Judge, Violation } from '../property.ts';
import { isChargedTo, podName, schedulerFault, schedulerMemory, storedPod } from '../scheduler/scheduler-view.ts';
import { inPodSpec } from '../site.ts';
import { excessOn, livePodsOn } from './placement.ts';
import { aboutPods, placedBy, unpromised } from './shared.ts';

function compare(pod: Pod, node: string | undefined, judge: Judge<unknown>): Violation | undefined {
  const { world } = judge;
  if (!node || !schedulerMemory(world)) return undefined;
  judge.exercised();
  const stored = storedPod(world, pod);
  const isThere = stored?.spec.nodeName === node && !isTerminal(stored);
  if (isThere === isChargedTo(world, pod, node)) return undefined;
  const [has, lacks] = isThere ? ['store', "scheduler's cache"] : ["scheduler's cache", 'store'];
  return schedulerFault(
    'differs',
    `The ${has} has ${podName(pod)} on ${node}, and the ${lacks} does not.`,
    [pod],
    node,
  );
}

export const schedulerCacheEqualsStore = unpromised({
  id: 'scheduler-cache-equals-store',
  summary: "The scheduler's cache and the store agree on which pods are on a node.",
  explanation: 'Judged for a pod whenever it is written or assumed.',
  remedy:
    'Compare the two only at rest: the cache runs ahead by what the scheduler has assumed, and behind by what its watch has yet to show.',
  on: {
    assumed: ({ pod, node }, judge) => compare(pod, node, judge),
    write({ change: { kind, previous, next } }, judge) {
      const pod = (next ?? previous) as Pod;
      return kind === 'Pod' ? compare(pod, pod.spec.nodeName, judge) : undefined;
    },
  },
});

export const nomineeGetsItsNode = unpromised<Map<string, string>>({
  id: 'nominee-gets-its-node',
  summary: 'A pod for which others were preempted gets the node that they left.',
  explanation: 'Judged when the pod is bound, and at rest if it never is.',
  remedy:
    'Raise the priority of a pod that must have the room: a nomination holds only against pods of no higher priority.',
  state: () => new Map(),
  on: {
    nominated({ pod, node }, judge) {
      judge.exercised();
      if (!judge.state.has(uidOf(pod))) judge.state.set(uidOf(pod), node);
      return undefined;
    },
    write({ change }, { world, state }) {
      const pod = placedBy(change);
      const node = pod && state.get(uidOf(pod));
      if (!node || node === pod.spec.nodeName) return undefined;
      const message = `The scheduler preempted pods on ${node} for ${podName(pod)}, and then bound it to ${pod.spec.nodeName}.`;
      return aboutPods(world, [pod], { cause: 'bound-elsewhere', message, witness: SCHEDULER });
    },
  },
  atRest: ({ world, state }) =>
    listObjects(world.store, 'Pod').flatMap((pod) => {
      const node = state.get(uidOf(pod));
      if (!node || pod.spec.nodeName || !isActive(pod)) return [];
      return aboutPods(world, [pod, ...livePodsOn(world, node)], {
        cause: 'never-bound',
        message: `The scheduler preempted pods on ${node} for ${podName(pod)}, which never got their room.`,
        site: inPodSpec('priorityClassName'),
      });
    }),
});

/** A pod whose bind is under way has its room as much as one that is bound. */
function occupantsOf(world: World, node: string): Pod[] {
  const counted = schedulerMemory(world)?.snapshot.nodes.get(node)?.pods ?? [];
  return [...livePodsOn(world, node), ...counted.filter((each) => !storedPod(world, each)?.spec.nodeName)];
}

export const fittingPodScheduled = unpromised({
  id: 'fitting-pod-scheduled',
  summary: 'A pod that fits on a node is scheduled promptly.',
  explanation:
    'Judged when a scheduler whose watches have caught up turns a pod away for lack of resources alone. The pod fits if ' +
    'the pods that are on a suitable node, or are being bound to it, leave it room.',
  remedy:
    "Raise this pod's priority, or shorten terminationGracePeriodSeconds of the pods that may be preempted: the room is held until the victims have gone.",
  on: {
    unschedulable({ pod, filters }, judge) {
      const { world } = judge;
      const informers = [...(world.processes.get(SCHEDULER)?.informers.values() ?? [])];
      if (String(filters) !== 'NodeResourcesFit' || !informers.every(isCaughtUp)) return undefined;
      judge.exercised();
      const node = listObjects(world.store, 'Node').find(
        (each) =>
          !excessOn(each, [pod, ...occupantsOf(world, each.metadata.name)]) &&
          matchesNodeAffinity(pod.spec, each) &&
          !blockingTaint(each.spec?.taints, pod.spec.tolerations),
      )?.metadata.name;
      if (!node) return undefined;
      const nominees = listObjects(world.store, 'Pod').filter(
        (each) => !each.spec.nodeName && each.status?.nominatedNodeName === node && uidOf(each) !== uidOf(pod),
      );
      const holder = nominees.map(podName).join(' and ') || 'a pod';
      return aboutPods(world, [pod, ...nominees, ...occupantsOf(world, node)], {
        cause: 'room-held',
        message: `${podName(pod)} fits on ${node}, but must wait: the scheduler holds that room for ${holder}, nominated there by a preemption.`,
        site: inPodSpec('priorityClassName'),
        witness: SCHEDULER,
      });
    },
  },
});
