// One pod's turn: filter, score and assume in a single step, then bind; or fail, and perhaps preempt.
// Upstream: pkg/scheduler/schedule_one.go.
import type { Reply } from '../apiserver/requests.ts';
import { api } from '../client/api.ts';
import type { Reconcile } from '../client/controller.ts';
import { type Condition, findCondition, isTerminating, keyOf, uidOf } from '../objects/meta.ts';
import { type Pod, priorityOf } from '../objects/pod.ts';
import { toTimestamp } from '../objects/time.ts';
import { assume, finishBinding, forget } from './cache.ts';
import { findFeasibleNodes, fitError, NO_NODES, rejectingFilters } from './feasibility.ts';
import { nominate } from './handlers.ts';
import type { QueuedPod, Scheduler } from './memory.ts';
import { type Candidate, planPreemption, PREEMPTED, type Preemption } from './preemption.ts';
import { addAfterError, addUnschedulable, offerHead, pop } from './queue.ts';
import { changedSilently, placedPodChanged } from './requeue.ts';
import { bestNodes } from './scores.ts';
import { listNodes } from './snapshot.ts';
import { assumeVolumes, bindVolumes, endVolumeWait } from './volume-binding.ts';

/** How a sync reads and changes the scheduler's state, and breaks a tie. */
export interface Turn {
  use<T>(act: (scheduler: Scheduler) => T): T;
  choose(options: readonly string[]): string;
}

/** `entry` has left the queues, so nothing changes it any more. */
type Attempt = Readonly<{ entry: QueuedPod; nodes: readonly string[] }>;
type Failure = Readonly<{ entry: QueuedPod; message: string; preemption: Preemption }>;

function runCycle(scheduler: Scheduler, entry: QueuedPod): Attempt | Failure {
  const { context, memory, policies } = scheduler;
  const { pod } = entry;
  const { snapshot } = memory;
  const diagnosis = findFeasibleNodes(memory, pod);
  const { feasible, rejected, others } = diagnosis;
  if (feasible.length > 0) {
    const services = (): ReturnType<typeof context.list> => context.list('Service');
    return { entry, nodes: bestNodes(policies.scores, { pod, feasible, snapshot, services }) };
  }
  const nodes = listNodes(snapshot).length;
  const preemption = nodes > 0 ? planPreemption(scheduler, pod, diagnosis) : { candidates: [] };
  const reasons = nodes > 0 ? fitError(nodes, rejected.values(), others) : NO_NODES;
  const message = preemption.message ? `${reasons} ${preemption.message}` : reasons;
  const filters = rejectingFilters(diagnosis);
  context.record({ type: 'unschedulable', pod, message, filters });
  // From here on events reach the pod, also while its status is being patched.
  addUnschedulable(scheduler, entry, filters);
  return { entry, message, preemption };
}

function begin(scheduler: Scheduler, key: string): Attempt | Failure | undefined {
  const entry = pop(scheduler, key);
  const wanted = entry !== undefined && !isTerminating(entry.pod);
  if (wanted) scheduler.memory.busy.add(key);
  const result = wanted ? runCycle(scheduler, entry) : undefined;
  offerHead(scheduler);
  return result;
}

/** The pod as the watch now shows it, unless it is gone. */
function latest({ context }: Scheduler, pod: Pod): Pod | undefined {
  const current = context.get('Pod', keyOf(pod));
  return current && uidOf(current) === uidOf(pod) ? current : undefined;
}

function retryLater(scheduler: Scheduler, entry: QueuedPod): void {
  const pod = latest(scheduler, entry.pod);
  if (pod && !pod.spec.nodeName) addAfterError(scheduler, pod, entry);
  offerHead(scheduler);
}

/** Sends nothing if the scheduler's copy of the pod says the same already. */
function* patchStatus(turn: Turn, pod: Pod, wanted: Condition, nominated: string | undefined): Reconcile<boolean> {
  const current = findCondition(pod.status?.conditions, wanted.type);
  const observedGeneration = pod.metadata.generation;
  const sameNode = (pod.status?.nominatedNodeName || undefined) === nominated;
  const sameStatus = current?.status === wanted.status;
  const sameCause = current?.reason === wanted.reason && current?.message === wanted.message;
  if (sameNode && sameStatus && sameCause && current.observedGeneration === observedGeneration) return true;
  const now = turn.use(({ context }) => toTimestamp(context.now));
  const condition = {
    ...wanted,
    observedGeneration,
    lastTransitionTime: sameStatus ? current.lastTransitionTime : now,
  };
  const status = { conditions: [condition], ...(!sameNode && { nominatedNodeName: nominated ?? null }) };
  return (yield* api.patch(pod, 'strategic', { status }, 'status')).ok;
}

function notScheduled(reason: string, message: string): Condition {
  return { type: 'PodScheduled', status: 'False', reason, message };
}

function afterBind(scheduler: Scheduler, entry: QueuedPod, reply: Pick<Reply, 'ok'>): void {
  const { pod } = entry;
  finishBinding(scheduler, pod);
  // A bind can succeed for a pod that has already left the watch, and then no event would release it.
  const isOver = reply.ok ? !latest(scheduler, pod) : scheduler.policies.forgetsFailedBind;
  if (isOver && forget(scheduler, pod, reply.ok ? 'deleted' : 'bind-failed'))
    placedPodChanged(scheduler, pod, undefined);
  if (reply.ok) offerHead(scheduler);
  else retryLater(scheduler, entry);
}

function* bind(turn: Turn, { entry, nodes }: Attempt): Reconcile {
  const { pod } = entry;
  const node = turn.choose(nodes);
  const writes = turn.use((scheduler) => {
    const expected = scheduler.memory.nominations.get(uidOf(pod))?.node;
    nominate(scheduler, pod, undefined);
    assume(scheduler, pod, node);
    if (expected !== undefined && expected !== node) changedSilently(scheduler);
    return assumeVolumes(scheduler, pod, node);
  });
  if (!writes) return yield* sendBinding(turn, entry, node);
  const error = yield* bindVolumes(turn, entry, node, writes);
  if (error !== undefined) yield* failPreBind(turn, entry, error);
}

function* failPreBind(turn: Turn, entry: QueuedPod, error: string): Reconcile {
  turn.use((scheduler) => afterBind(scheduler, entry, { ok: false }));
  const message = `running PreBind plugin "VolumeBinding": ${error}`;
  yield* patchStatus(turn, entry.pod, notScheduled('SchedulerError', message), undefined);
}

export function* bindAfterVolumes(turn: Turn, key: string): Reconcile {
  const wait = turn.use((scheduler) => endVolumeWait(scheduler, key));
  if (wait?.error !== undefined) yield* failPreBind(turn, wait.entry, wait.error);
  else if (wait) yield* sendBinding(turn, wait.entry, wait.node);
}

function* sendBinding(turn: Turn, entry: QueuedPod, node: string): Reconcile {
  const { pod } = entry;
  const reply = yield* api.bind(pod, node);
  turn.use((scheduler) => afterBind(scheduler, entry, reply));
  if (reply.ok) return;
  const message = `running Bind plugin "DefaultBinder": ${reply.message}`;
  yield* patchStatus(turn, pod, notScheduled('SchedulerError', message), undefined);
}

const DISRUPTION_TARGET: Condition = {
  type: 'DisruptionTarget',
  status: 'True',
  reason: PREEMPTED,
  message: 'default-scheduler: preempting to accommodate a higher priority pod',
};

/** Victims are deleted, by name, and not evicted: a budget only sways the choice. */
function* preempt(turn: Turn, entry: QueuedPod, { node, victims }: Candidate): Reconcile {
  const running = victims.filter((victim) => !isTerminating(victim));
  if (running.length === 0) return;
  const { outranked, marksVictims } = turn.use(({ memory, policies }) => ({
    marksVictims: policies.marksVictims,
    outranked: [...memory.nominations.values()].filter(
      (other) => other.node === node && priorityOf(other.pod) < priorityOf(entry.pod),
    ),
  }));
  for (const { pod } of outranked) {
    if (pod.status?.nominatedNodeName)
      yield* api.patch(pod, 'strategic', { status: { nominatedNodeName: null } }, 'status');
  }
  let failed = false;
  for (const victim of running) {
    const marked =
      !marksVictims || (yield* patchStatus(turn, victim, DISRUPTION_TARGET, victim.status?.nominatedNodeName));
    if (!marked || !(yield* api.delete(victim)).ok) failed = true;
  }
  // No event is on its way for a victim that was not deleted.
  if (failed) turn.use((scheduler) => retryLater(scheduler, entry));
}

function* fail(turn: Turn, { entry, message, preemption }: Failure): Reconcile {
  const { pod } = entry;
  const { candidates, keepsNomination } = preemption;
  const node = candidates.length > 0 ? turn.choose(candidates.map((each) => each.node)) : undefined;
  const chosen = candidates.find((each) => each.node === node);
  if (!keepsNomination) {
    turn.use((scheduler) => {
      const before = scheduler.memory.nominations.get(uidOf(pod))?.node;
      nominate(scheduler, pod, node);
      if (before !== undefined && before !== node) changedSilently(scheduler);
      if (chosen) scheduler.context.record({ type: 'nominated', pod, node: chosen.node, victims: chosen.victims });
    });
  }
  const nominated = keepsNomination ? pod.status?.nominatedNodeName : node;
  yield* patchStatus(turn, pod, notScheduled('Unschedulable', message), nominated);
  if (chosen) yield* preempt(turn, entry, chosen);
}

export function* scheduleOne(turn: Turn, key: string): Reconcile {
  const result = turn.use((scheduler) => begin(scheduler, key));
  if (!result) return;
  yield* 'nodes' in result ? bind(turn, result) : fail(turn, result);
  turn.use((scheduler) => {
    scheduler.memory.busy.delete(key);
    offerHead(scheduler);
  });
}
