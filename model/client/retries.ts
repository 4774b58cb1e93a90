// How a sync leaves its queue: a key that failed comes back after a back-off, and one that changed meanwhile at once.
import { SECOND } from '../objects/time.ts';
import type { Cluster } from './cluster.ts';
import { setTimer } from './timers.ts';
import { noteRefusal } from './wind-down.ts';
import { enqueue, type WorkItem } from './work-queue.ts';

export const DEFAULT_RETRY = { first: 5, longest: 1000 * SECOND };

export function finish(
  cluster: Cluster,
  { worker, key, dirty }: WorkItem,
  outcome: 'done' | 'failed',
  atLeast = 0,
): void {
  worker.items.delete(key);
  if (outcome === 'failed') {
    const failures = worker.failures.get(key) ?? 0;
    worker.failures.set(key, failures + 1);
    const { first, longest } = worker.controller.retry ?? DEFAULT_RETRY;
    const delay = Math.max(atLeast, Math.min(first * 2 ** failures, longest));
    noteRefusal(cluster, setTimer(cluster, worker, key, cluster.now + delay));
  } else if (worker.failures.size > 0) {
    worker.failures.delete(key);
  }
  if (dirty) enqueue(cluster, worker, key);
  worker.controller.afterSync?.(cluster, worker.memory);
}
