import { lineageOf, podsOf } from '../../model/apiserver/ownership.ts';
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import type { FactOf } from '../../model/client/facts.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { isKubectl } from '../../model/environment/operations/kubectl.ts';
import { USER, type World } from '../../model/environment/world.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { idOf, splitId } from '../../model/objects/kinds.ts';
import { type ApiObject, controllerOf, isTerminating, keyOf } from '../../model/objects/meta.ts';
import { isActive, type Pod } from '../../model/objects/pod.ts';
import { MINUTE } from '../../model/objects/time.ts';
import { EVICTION, explain, minimumOf } from '../diagnosis/min-available-causes.ts';
import type { Judge, Property, Verdict } from '../property.ts';
import { describeId, plural } from '../wording.ts';
import { countsOnLostPod, missesOwnScaling } from '../workloads/blind-spots.ts';
import { workloadRules } from '../workloads/index.ts';
import { brings, isServing, rulesOf } from '../workloads/survey.ts';

interface Guard {
  /** It has had its number of ready pods, and its controller knew. */
  reached: boolean;
  /** What has taken ready pods from it since the cluster last settled: an actor, `EVICTION`, or `FAULT`. */
  disturbance: string | undefined;
  /** When the first eviction came. */
  evictedAt: number | undefined;
}

/** By workload id. */
type Guards = Map<string, Guard>;

/** A fault, or two disturbances at once: neither knows of the other, and no manifest can make them take turns. */
const FAULT = 'fault';
/** These delete pods only because a user or a failed node made them. */
const MESSENGERS: ReadonlySet<string> = new Set([
  USER,
  'garbage-collector-controller',
  'namespace-controller',
  'pod-garbage-collector-controller',
  'taint-eviction-controller',
  'node-lifecycle-controller',
]);
/** These can keep a pod from ever being made or ready, so that no loss of a ready pod shows the harm. */
const NODE_FAULTS: ReadonlySet<string> = new Set(['node-pressure', 'node-loss', 'node-partition', 'node-delete']);
/** How long a disruption budget remembers an eviction that its controller has not seen. */
const EVICTION_MEMORY = 2 * MINUTE;

const readyCount = ({ store }: World, workload: ApiObject): number => podsOf(store, workload).filter(isServing).length;

/** The topmost annotated one, since a ReplicaSet inherits its Deployment's annotations. */
function guardedOwner({ store }: World, object: ApiObject): ApiObject | undefined {
  return lineageOf(store, object).findLast((owner) => owner.kind !== 'Pod' && minimumOf(owner) !== undefined);
}

function guardOf(guards: Guards, workload: ApiObject): Guard {
  const id = idOf(workload);
  let guard = guards.get(id);
  if (!guard) guards.set(id, (guard = { reached: false, disturbance: undefined, evictedAt: undefined }));
  return guard;
}

function* guarded({ world, state }: Judge<Guards>): Generator<[ApiObject, Guard]> {
  for (const [id, guard] of state) {
    const { kind, key } = splitId(id);
    const workload = getObject(world.store, kind, key);
    if (workload) yield [workload, guard];
  }
}

function hit({ world, state }: Judge<Guards>, object: ApiObject | undefined): undefined {
  const workload = object && guardedOwner(world, object);
  if (workload) guardOf(state, workload).disturbance = FAULT;
  return undefined;
}

/** In the middle of a change its controller may already have chosen pods that it took for unready. */
function isChanging(world: World, workload: ApiObject): boolean {
  const rules = rulesOf(workload);
  if (!rules) return false;
  const pods = podsOf(world.store, workload);
  const rollout = rules.rollout?.(workload, pods, world);
  return pods.filter(isActive).length > rules.desired(workload, world) || (rollout !== undefined && !rollout.paused);
}

function arm(guards: Guards, world: World, workload: ApiObject): void {
  const minimum = minimumOf(workload);
  if (minimum === undefined || guardedOwner(world, workload) !== workload) return;
  const guard = guardOf(guards, workload);
  if (guard.reached || (rulesOf(workload)?.reported(workload).ready ?? minimum) < minimum) return;
  guard.reached = readyCount(world, workload) >= minimum && !isChanging(world, workload);
}

function judgeLoss(judge: Judge<Guards>, actor: string, pod: Pod, deleted: boolean): Verdict {
  const { world, state } = judge;
  const workload = guardedOwner(world, pod);
  if (!workload) return undefined;
  const guard = guardOf(state, workload);
  const key = keyOf(pod);
  const evicted = world.facts.some(
    (fact) => fact.type === 'request' && fact.request.verb === 'evict' && fact.request.key === key,
  );
  // A process with a host is a kubelet, or the user's kubectl.
  const failed = !deleted || MESSENGERS.has(actor) || world.workQueues.get(actor)?.process.host !== undefined;
  const by = evicted ? EVICTION : failed ? FAULT : actor;
  guard.disturbance = (guard.disturbance ?? by) === by ? by : FAULT;
  if (evicted) guard.evictedAt ??= world.now;
  if (!guard.reached || guard.disturbance === FAULT || isTerminating(workload) || !inFocus(world, workload)) return;
  if (world.injected.some(({ verb }) => NODE_FAULTS.has(verb))) return undefined;

  judge.exercised();
  const minimum = minimumOf(workload) ?? 0;
  const left = readyCount(world, workload);
  if (left >= minimum) return undefined;
  guard.reached = false;
  const object = idOf(workload);
  const what = `${isKubectl(actor) ? 'a drain' : actor} ${evicted ? 'evicted' : 'deleted'} ${describeId(idOf(pod))}`;
  return {
    ...explain(world, workload, pod, by),
    message: `${describeId(object)} fell to ${plural(left, 'ready pod')}, below its minimum of ${minimum}, when ${what}.`,
    object,
    involved: [object, idOf(pod)],
  };
}

function judgeWrite({ actor, change }: FactOf<'write'>, judge: Judge<Guards>): Verdict {
  const { world, state } = judge;
  if (change.kind !== 'Pod') {
    if (change.next) arm(state, world, change.next);
    else state.delete(`${change.kind}/${change.key}`);
    return undefined;
  }
  const { previous, next } = change as { previous?: Pod; next?: Pod };
  const serves = next !== undefined && isServing(next);
  if (previous && isServing(previous)) {
    if (!serves) return judgeLoss(judge, actor, previous, !next || isTerminating(next));
    if (controllerOf(previous)?.uid !== controllerOf(next)?.uid) hit(judge, previous);
  } else if (serves) {
    const workload = guardedOwner(world, next);
    if (workload) arm(state, world, workload);
  }
  return undefined;
}

export const minAvailable: Property<Guards> = {
  id: 'min-available',
  summary:
    'Once a workload has its annotated number of ready pods, no rollout, drain or controller takes it below that.',
  explanation:
    `Switched on by the annotation ${Annotation.minAvailable}. Each deletion or eviction of a ready pod is judged by the ` +
    'pods that are really left, while no other fault has hit the workload. Other faults are a pod that fails or that the ' +
    'user deletes, a fault of a node, a failed request for its pods, a restart of its controller in the middle of a change, and ' +
    'a cache that hides from a controller what it has itself already taken away. A drain and a rollout are each judged, but not both at once, unless ' +
    '`settle` stands between them.',
  remedy:
    'Keep a spare replica, cover the pods with a PodDisruptionBudget, and let a rollout take away no more than the spare ones.',
  applies: (scenario) =>
    brings(scenario, (object) => minimumOf(object) !== undefined) ||
    scenario.operations.some(({ line }) => line.includes(Annotation.minAvailable)),
  state(world) {
    const guards: Guards = new Map();
    for (const { kind } of workloadRules) for (const each of listObjects(world.store, kind)) arm(guards, world, each);
    return guards;
  },
  on: {
    write: judgeWrite,
    request({ request, fate }, judge) {
      if (!fate || request.verb === 'list') return undefined;
      return hit(judge, 'object' in request ? request.object : getObject(judge.world.store, request.kind, request.key));
    },
    'replicaset-scaling': (fact, judge) =>
      missesOwnScaling(fact, judge.world) ? hit(judge, fact.replicaSet) : undefined,
    'expectations-expired': ({ kind, key }, judge) => hit(judge, getObject(judge.world.store, kind, key)),
    stopped({ process }, judge) {
      if (process !== CONTROLLER_MANAGER) return undefined;
      for (const [workload, guard] of guarded(judge)) if (isChanging(judge.world, workload)) guard.disturbance = FAULT;
      return undefined;
    },
    advanced({ to }, judge) {
      for (const [workload, guard] of guarded(judge)) {
        const overdue = guard.disturbance === EVICTION && to - (guard.evictedAt ?? to) >= EVICTION_MEMORY;
        if (overdue && countsOnLostPod(judge.world, workload)) guard.disturbance = FAULT;
      }
      return undefined;
    },
    operation(_fact, judge) {
      const { world } = judge;
      if (world.config.scenario.operations[world.operationsBegun - 2]?.verb !== 'settle') return undefined;
      for (const [workload, guard] of guarded(judge)) {
        const reported = rulesOf(workload)?.reported(workload);
        if (!reported || readyCount(world, workload) < reported.desired || world.unhealed.length > 0) continue;
        guard.disturbance = guard.evictedAt = undefined;
      }
      return undefined;
    },
  },
};
