// The active, back-off and unschedulable queues. Upstream: pkg/scheduler/backend/queue.
// Only the next pod to schedule is on the work queue, so cycles keep upstream's order.
import { keyOf } from '../objects/meta.ts';
import { type Pod, priorityOf } from '../objects/pod.ts';
import { SECOND } from '../objects/time.ts';
import type { QueueCause } from './facts.ts';
import type { QueuedPod, Scheduler, SchedulerMemory } from './memory.ts';

const INITIAL_BACKOFF = SECOND;
const MAX_BACKOFF = 10 * SECOND;
const FLUSH_PERIOD = 30 * SECOND;
/** Retries after errors that each phase of a run's ending waits for. */
const ERROR_ROUNDS = 4;

function backoffEnd({ since, attempts, errors }: QueuedPod): number {
  const count = errors > 0 ? errors : attempts;
  if (count === 0) return since;
  const end = since + Math.min(INITIAL_BACKOFF * 2 ** (count - 1), MAX_BACKOFF);
  return end - (end % SECOND);
}

function byPriority(a: QueuedPod, b: QueuedPod): number {
  return priorityOf(b.pod) - priorityOf(a.pod) || a.since - b.since;
}

function byBackoff(a: QueuedPod, b: QueuedPod): number {
  return backoffEnd(a) - backoffEnd(b) || byPriority(a, b);
}

function insert(line: QueuedPod[], entry: QueuedPod, compare: typeof byPriority): void {
  line.splice(line.findLastIndex((other) => compare(other, entry) <= 0) + 1, 0, entry);
}

function leave({ context, memory }: Scheduler, entry: QueuedPod): void {
  if (entry.queue !== 'active') context.cancelTimer(entry.key);
  entry.flushAt = undefined;
  if (entry.queue === 'unschedulable') memory.unschedulable.delete(entry);
  else memory[entry.queue].splice(memory[entry.queue].indexOf(entry), 1);
}

function popsEarly({ policies }: Scheduler, entry: QueuedPod): boolean {
  return policies.popsFromBackoff && entry.errors === 0;
}

function awaitBackoff(scheduler: Scheduler, entry: QueuedPod): void {
  const { context } = scheduler;
  if (popsEarly(scheduler, entry)) return;
  if (entry.errors === 0 || context.anotherRound(entry.key, ERROR_ROUNDS))
    context.enqueueAfter(entry.key, backoffEnd(entry) - context.now);
}

function enter(scheduler: Scheduler, entry: QueuedPod, why: QueueCause): void {
  const { context, memory } = scheduler;
  const queue = (entry.queue = backoffEnd(entry) > context.now ? 'backoff' : 'active');
  memory.queued.set(entry.key, entry);
  insert(memory[queue], entry, queue === 'active' ? byPriority : byBackoff);
  if (queue === 'backoff') awaitBackoff(scheduler, entry);
  context.record({ type: 'queued', pod: entry.pod, queue, why });
}

/** Takes the key off whichever queue holds it. */
export function removeQueued(scheduler: Scheduler, key: string): QueuedPod | undefined {
  const entry = scheduler.memory.queued.get(key);
  if (!entry) return undefined;
  scheduler.memory.queued.delete(key);
  leave(scheduler, entry);
  return entry;
}

type History = Pick<QueuedPod, 'attempts' | 'errors'>;

function createEntry(pod: Pod, since: number, { attempts, errors }: History): QueuedPod {
  return { key: keyOf(pod), pod, queue: 'active', since, attempts, errors, rejectedBy: [], flushAt: undefined };
}

export function addPending(scheduler: Scheduler, pod: Pod): void {
  enter(scheduler, createEntry(pod, scheduler.context.now, { attempts: 0, errors: 0 }), 'added');
}

export function addAfterError(scheduler: Scheduler, pod: Pod, { attempts, errors }: History): void {
  removeQueued(scheduler, keyOf(pod));
  enter(scheduler, createEntry(pod, scheduler.context.now, { attempts, errors: errors + 1 }), 'error');
}

export function addUnschedulable({ context, memory }: Scheduler, tried: QueuedPod, filters: readonly string[]): void {
  const entry = createEntry(tried.pod, context.now, { attempts: tried.attempts + 1, errors: 0 });
  entry.queue = 'unschedulable';
  entry.rejectedBy = filters;
  memory.queued.set(entry.key, entry);
  memory.unschedulable.add(entry);
}

/** Gives an unschedulable pod another try, after what is left of its back-off. */
export function requeue(scheduler: Scheduler, entry: QueuedPod, why: QueueCause): void {
  leave(scheduler, entry);
  enter(scheduler, entry, why);
}

/** Upstream retries every unschedulable pod now and then. Only a retry that could end differently gets a timer. */
export function awaitFlush({ context, memory, flushAfter }: Scheduler, entry: QueuedPod): void {
  if (entry.flushAt !== undefined) return;
  const ticks = (duration: number): number => (Math.floor(duration / FLUSH_PERIOD) + 1) * FLUSH_PERIOD;
  const first = memory.startedAt + ticks(entry.since + flushAfter - memory.startedAt);
  const period = ticks(flushAfter);
  entry.flushAt = first > context.now ? first : first + (Math.floor((context.now - first) / period) + 1) * period;
  context.enqueueAfter(entry.key, entry.flushAt - context.now);
}

function endBackoffs(scheduler: Scheduler): void {
  const { context, memory } = scheduler;
  for (let entry = memory.backoff[0]; entry && backoffEnd(entry) <= context.now; entry = memory.backoff[0]) {
    leave(scheduler, entry);
    entry.queue = 'active';
    insert(memory.active, entry, byPriority);
  }
}

function firstFree({ active, busy }: SchedulerMemory): QueuedPod | undefined {
  for (const entry of active) if (!busy.has(entry.key)) return entry;
  return undefined;
}

function nextPod(scheduler: Scheduler): QueuedPod | undefined {
  const { memory } = scheduler;
  if (memory.backoff.length === 0) return firstFree(memory);
  endBackoffs(scheduler);
  return (
    firstFree(memory) ?? memory.backoff.find((entry) => popsEarly(scheduler, entry) && !memory.busy.has(entry.key))
  );
}

/** Puts the next pod on the work queue in place of the last. Called after every change to the queues. */
export function offerHead(scheduler: Scheduler): void {
  const { context, memory } = scheduler;
  const head = nextPod(scheduler)?.key;
  if (head === memory.head) return;
  if (memory.head !== undefined) context.dequeue(memory.head);
  memory.head = head;
  if (head !== undefined) context.enqueue(head);
}

/** The pod of this key, if it is its turn. A timer queues a key too, and then another pod may come first. */
export function pop(scheduler: Scheduler, key: string): QueuedPod | undefined {
  const { context, memory } = scheduler;
  if (memory.head === key) memory.head = undefined;
  const entry = memory.queued.get(key);
  if (entry?.flushAt !== undefined && entry.flushAt <= context.now) requeue(scheduler, entry, 'flush');
  if (entry && nextPod(scheduler) === entry) return removeQueued(scheduler, key);
  if (entry?.queue === 'backoff') awaitBackoff(scheduler, entry);
  return undefined;
}
