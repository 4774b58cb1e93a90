// Time is data. A timer only queues a key, and the clock jumps from one deadline to the next.
import { compactUntil } from '../apiserver/compaction.ts';
import { END_OF_TIME } from '../objects/time.ts';
import type { Cluster } from './cluster.ts';
import { enqueue, type WorkQueue } from './work-queue.ts';

export interface Timer {
  readonly at: number;
  readonly workQueue: WorkQueue;
  readonly key: string;
  /** The store revision at which this retry is known to fail again. See wind-down.ts. */
  futileAt: number | undefined;
  /** Containers are starting or stopping, so the cluster has not settled before this fires. */
  settles: boolean;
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
export function setTimer(cluster: Cluster, workQueue: WorkQueue, key: string, at: number): Timer | undefined {
  if (at > END_OF_TIME || (workQueue.timers.get(key)?.at ?? Infinity) <= at) return undefined;
  cancelTimer(cluster, workQueue, key);
  const timer: Timer = { at, workQueue, key, futileAt: undefined, settles: false };
  workQueue.timers.set(key, timer);
  cluster.timers.splice(firstDueBy(cluster.timers, at), 0, timer);
  return timer;
}

export function cancelTimer({ timers }: Cluster, workQueue: WorkQueue, key: string): void {
  const timer = workQueue.timers.get(key);
  if (!timer) return;
  workQueue.timers.delete(key);
  timers.splice(timers.indexOf(timer, firstDueBy(timers, timer.at)), 1);
}

export function nextTimer(cluster: Pick<Cluster, 'timers'>): number {
  return cluster.timers.at(-1)?.at ?? Infinity;
}

export function advanceClock(cluster: Cluster, to: number): void {
  const fired: { actor: string; key: string }[] = [];
  for (const { workQueue, key } of cluster.timers.splice(firstDueBy(cluster.timers, to)).reverse()) {
    workQueue.timers.delete(key);
    enqueue(cluster, workQueue, key);
    fired.push({ actor: workQueue.actor, key });
  }
  cluster.facts.push({ type: 'advanced', from: cluster.now, to, fired });
  compactUntil(cluster, to);
  cluster.now = to;
}
