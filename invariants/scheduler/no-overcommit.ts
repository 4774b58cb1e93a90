import { getObject } from '../../model/apiserver/store.ts';
import type { World } from '../../model/environment/world.ts';
import { keyOf, uidOf } from '../../model/objects/meta.ts';
import type { Node } from '../../model/objects/node.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { heldRequests, mayBeResized } from '../../model/objects/resize.ts';
import { addAmounts, allocatableOf, podRequests } from '../../model/objects/resources.ts';
import type { Charge } from '../../model/scheduler/facts.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import { judgeStart } from '../kubelet/capacity.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { describeAmount, isSchedulerWatch, podName, schedulerFault, schedulerInformer } from './scheduler-view.ts';

/** What this scheduler process has seen or been told is bound: by node, each pod's key by its UID. */
type State = Map<string, Map<string, string>>;

function learn(state: State, node: string | undefined, uid: string | undefined, key: string): void {
  if (!node || uid === undefined) return;
  const pods = state.get(node);
  if (pods) pods.set(uid, key);
  else state.set(node, new Map<string, string>().set(uid, key));
}

/** Drops those that have ended: no pod comes back. */
function livePods({ store }: World, known: Map<string, string> | undefined): Pod[] {
  const live: Pod[] = [];
  for (const [uid, key] of known ?? []) {
    const pod = getObject(store, 'Pod', key);
    if (pod?.metadata.uid === uid && !isTerminal(pod)) live.push(pod);
    else known?.delete(uid);
  }
  return live;
}

/** The scheduler learns of a resize only through its watch. */
function asSeen(world: World, pod: Pod): Pod {
  const seen = mayBeResized(pod) && (schedulerInformer(world, 'Pod')?.cache.objects.get(keyOf(pod)) as Pod | undefined);
  return seen && uidOf(seen) === uidOf(pod) ? seen : pod;
}

function judgeAssumption({ pod, node }: Charge, judge: Judge<State>): Violation | undefined {
  const { world, state } = judge;
  const seen = schedulerInformer(world, 'Node')?.cache.objects.get(node) as Node | undefined;
  if (!seen) return undefined;
  judge.exercised();
  const others = livePods(world, state.get(node)).filter((other) => uidOf(other) !== uidOf(pod));
  const requests = podRequests(pod.spec);
  const totals: Record<string, number> = { cpu: 0, memory: 0, pods: others.length + 1 };
  addAmounts(totals, requests);
  for (const other of others) addAmounts(totals, heldRequests(asSeen(world, other)));
  for (const resource in totals) {
    const [total = 0, room = 0] = [totals[resource], allocatableOf(seen)[resource]];
    if (total <= room || (resource !== 'pods' && !requests[resource])) continue;
    const rivals = others.filter((other) => resource === 'pods' || podRequests(other.spec)[resource]);
    const company = rivals.length > 3 ? `${rivals.length} other pods` : rivals.map(podName).join(' and ');
    const message = `${node} has room for ${describeAmount(resource, room)}, and the scheduler filled it to ${describeAmount(resource, total)}: it placed ${podName(pod)} there${company && ` beside ${company}, which it knew to be bound`}.`;
    return schedulerFault('scheduler-overcommits', message, [pod, ...rivals], node);
  }
  return undefined;
}

export const noOvercommit: Property<State> = {
  id: 'no-overcommit',
  summary:
    'When the scheduler assumes a pod, it fits beside every live pod that this scheduler process has seen on the node ' +
    'or was told that it bound there. No kubelet runs more than allocatable.',
  explanation:
    'The scheduler is judged by what it knew, on the resources that the pod requests and the Node as its watch showed it. ' +
    'A bind whose reply was lost, or a pod with its own nodeName that the watch has yet to show, can overfill a node in ' +
    'real Kubernetes too; the kubelet then rejects a pod.',
  remedy:
    'The scheduler must count a pod from when it assumes it until its bind fails, or its watch shows it ended or gone.',
  state: () => new Map(),
  on: {
    started({ process }, { world, state }) {
      if (process !== SCHEDULER) return undefined;
      state.clear();
      for (const pod of schedulerInformer(world, 'Pod')?.cache.objects.values() ?? [])
        learn(state, (pod as Pod).spec.nodeName, uidOf(pod), keyOf(pod));
      return undefined;
    },
    delivered(fact, { state }) {
      const { object, key } = fact.delta;
      if (isSchedulerWatch(fact, 'Pod')) learn(state, (object as Pod).spec.nodeName, uidOf(object), key);
      return undefined;
    },
    told({ actor, request, reply }, { state }) {
      if (actor === SCHEDULER && request.verb === 'bind' && reply.ok)
        learn(state, request.node, request.uid, request.key);
      return undefined;
    },
    assumed: judgeAssumption,
    'pod-started': judgeStart,
  },
};
