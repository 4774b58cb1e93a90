// Time is data. A timer only queues a key, and the clock jumps from one deadline to the next.
import { compactUntil } from '../apiserver/compaction.ts';
import { END_OF_TIME } from '../objects/time.ts';
import type { Cluster } from './cluster.ts';
import { enqueue, type Worker } from './work-queue.ts';

export interface Timer {
  readonly at: number;
  readonly worker: Worker;
  readonly key: string;
  /** The store revision at which this retry is known to fail again. See wind-down.ts. */
  futileAt: number | undefined;
}

/** The first place in the latest-first list whose timer is due by `at`. */
function firstDueBy(timers: readonly Timer[], at: number): number {
  let low = 0;
  for (let high = timers.length; low < high;) {
    const middle = (low + high) >>> 1;
    if ((timers[middle]?.at ?? 0) > at) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Returns the new timer, or nothing if the key already has an earlier one or the time never comes. */
export function setTimer(cluster: Cluster, worker: Worker, key: string, at: number): Timer | undefined {
  if (at > END_OF_TIME || (worker.timers.get(key)?.at ?? Infinity) <= at) return undefined;
  cancelTimer(cluster, worker, key);
  const timer: Timer = { at, worker, key, futileAt: undefined };
  worker.timers.set(key, timer);
  cluster.timers.splice(firstDueBy(cluster.timers, at), 0, timer);
  return timer;
}

export function cancelTimer({ timers }: Cluster, worker: Worker, key: string): void {
  const timer = worker.timers.get(key);
  if (!timer) return;
  worker.timers.delete(key);
  timers.splice(timers.indexOf(timer, firstDueBy(timers, timer.at)), 1);
}

export function nextTimer(cluster: Pick<Cluster, 'timers'>): number {
  return cluster.timers.at(-1)?.at ?? Infinity;
}

export function advanceClock(cluster: Cluster, to: number): void {
  const fired: { actor: string; key: string }[] = [];
  for (const { worker, key } of cluster.timers.splice(firstDueBy(cluster.timers, to)).reverse()) {
    worker.timers.delete(key);
    enqueue(cluster, worker, key);
    fired.push({ actor: worker.actor, key });
  }
  cluster.facts.push({ type: 'advanced', from: cluster.now, to, fired });
  compactUntil(cluster, to);
  cluster.now = to;
}
