// How a sync leaves its queue: a key that failed comes back after a back-off, and one that changed meanwhile at once.
import { SECOND } from '../objects/time.ts';
import type { Cluster } from './cluster.ts';
import { setTimer } from './timers.ts';
import { noteRefusal } from './wind-down.ts';
import { enqueue, type WorkItem } from './work-queue.ts';

export const DEFAULT_RETRY = { first: 5, longest: 1000 * SECOND };

export function finish(
  cluster: Cluster,
  { workQueue, key, dirty }: WorkItem,
  outcome: 'done' | 'failed',
  atLeast = 0,
): void {
  workQueue.items.delete(key);
  if (outcome === 'failed') {
    const failures = workQueue.failures.get(key) ?? 0;
    workQueue.failures.set(key, failures + 1);
    const { first, longest } = workQueue.controller.retry ?? DEFAULT_RETRY;
    const delay = Math.max(atLeast, Math.min(first * 2 ** failures, longest));
    noteRefusal(cluster, setTimer(cluster, workQueue, key, cluster.now + delay));
  } else if (workQueue.failures.size > 0) {
    workQueue.failures.delete(key);
  }
  if (dirty) enqueue(cluster, workQueue, key);
  workQueue.controller.afterSync?.(cluster, workQueue.memory);
}
