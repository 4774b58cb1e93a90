// A controller's work queue. Upstream: client-go/util/workqueue. Queued keys may start in any order, as with many workers.
import type { Reply, Request } from '../apiserver/requests.ts';
import { createTask, disable, enable, type Task } from './agenda.ts';
import type { Cluster } from './cluster.ts';
import type { Controller } from './controller.ts';
import type { Process } from './process.ts';
import type { Sync } from './sync.ts';
import type { Timer } from './timers.ts';

/** The queue of a running controller, with the memory and timers that a restart wipes with it. */
export interface WorkQueue {
  readonly actor: string;
  readonly process: Process;
  readonly controller: Controller;
  readonly memory: unknown;
  /** The keys that are queued or being synced. */
  readonly items: Map<string, WorkItem>;
  /** Syncs that failed in a row, by key. */
  readonly failures: Map<string, number>;
  readonly timers: Map<string, Timer>;
}

export interface WorkItem {
  readonly workQueue: WorkQueue;
  readonly key: string;
  task: Task;
  stage: 'sync' | 'running' | 'send' | 'reply';
  /** Queued again while its sync runs. */
  dirty: boolean;
  readonly log: unknown[];
  request: Request | undefined;
  reply: Reply | undefined;
  /** The running generator. A fork drops it, and rebuilds it from `log`. */
  live: Sync<unknown> | undefined;
}

export function enqueue(cluster: Cluster, workQueue: WorkQueue, key: string): void {
  const existing = workQueue.items.get(key);
  if (existing) {
    if (existing.stage !== 'sync') existing.dirty = true;
    return;
  }
  const item: WorkItem = {
    workQueue,
    key,
    task: undefined as never,
    stage: 'sync',
    dirty: false,
    log: [],
    request: undefined,
    reply: undefined,
    live: undefined,
  };
  item.task = createTask('sync', workQueue.process.name, workQueue.actor, undefined, item);
  workQueue.items.set(key, item);
  enable(cluster.agenda, item.task);
}

export function dequeue(cluster: Cluster, workQueue: WorkQueue, key: string): void {
  const item = workQueue.items.get(key);
  if (!item) return;
  item.dirty = false;
  if (item.stage !== 'sync') return;
  disable(cluster.agenda, item.task);
  workQueue.items.delete(key);
}

export function moveTo(cluster: Cluster, item: WorkItem, stage: WorkItem['stage']): void {
  disable(cluster.agenda, item.task);
  item.stage = stage;
  if (stage === 'running') return;
  item.task.verb = stage;
  enable(cluster.agenda, item.task);
}
