// Freezing a process, as SIGSTOP or a stalled virtual machine does. It is kept outside the cluster, and so costs no step.
import { disable, enable, type Task } from './agenda.ts';
import type { Cluster } from './cluster.ts';
import { openWatch, stopInformer } from './informer.ts';
import type { Process } from './process.ts';
import { cancelTimer, setTimer } from './timers.ts';
import { enqueue } from './work-queue.ts';

export interface Paused {
  readonly process: Process;
  /** The store's revision when its watches stopped. */
  readonly revision: number;
  /** For each of its work queues, the deadlines by key. */
  readonly deadlines: readonly ReadonlyMap<string, number>[];
}

export function pauseProcess(cluster: Cluster, name: string): Paused | undefined {
  const running = cluster.processes.get(name);
  if (!running) return undefined;
  cluster.processes.delete(name);
  for (const informer of running.informers.values()) stopInformer(cluster, informer);
  const deadlines = running.workQueues.map((workQueue) => {
    cluster.workQueues.delete(workQueue.actor);
    for (const item of workQueue.items.values()) disable(cluster.agenda, item.task);
    const times = new Map([...workQueue.timers].map(([key, { at }]) => [key, at]));
    for (const key of times.keys()) cancelTimer(cluster, workQueue, key);
    return times;
  });
  return { process: running, revision: cluster.store.revision, deadlines };
}

/** It goes on where it was: caches, queues and unsent requests are as it left them, and overdue timers fire. */
export function resumeProcess(cluster: Cluster, { process: running, revision, deadlines }: Paused): void {
  cluster.processes.set(running.name, running);
  for (const [index, workQueue] of running.workQueues.entries()) {
    cluster.workQueues.set(workQueue.actor, workQueue);
    for (const item of workQueue.items.values()) enable(cluster.agenda, item.task);
    for (const [key, at] of deadlines[index] ?? []) {
      if (at > cluster.now) setTimer(cluster, workQueue, key, at);
      else enqueue(cluster, workQueue, key);
    }
  }
  for (const informer of running.informers.values()) openWatch(cluster, informer, revision);
}

const DEPOSED = 'deposed-';

export const deposedName = (name: string): string => DEPOSED + name;
export const isDeposed = (actor: string): boolean => actor.startsWith(DEPOSED);

/** Gives the process and its actors other names, which leaves their own to its successor. */
export function depose({ process: running }: Paused): void {
  const name = deposedName(running.name);
  const rename = (task: Task | undefined): unknown =>
    task && Object.assign(task, { process: name, lane: deposedName(task.lane) });
  Object.assign(running, { name, deposed: true });
  for (const informer of running.informers.values()) {
    Object.assign(informer, { process: name });
    rename(informer.deliverTask);
    rename(informer.relistTask);
  }
  for (const workQueue of running.workQueues) {
    Object.assign(workQueue, { actor: deposedName(workQueue.actor) });
    for (const item of workQueue.items.values()) rename(item.task);
  }
}
