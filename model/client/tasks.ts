// The components' steps: between a task on the agenda and the action that names it in a trace.
import type { Action, Choice } from './actions.ts';
import type { Task } from './agenda.ts';
import type { Cluster } from './cluster.ts';
import { deliver, reconnect } from './informer.ts';
import { advance, commitRequest } from './sync.ts';
import { moveTo } from './work-queue.ts';

/** A task that waits to `send` can also `commit`: the request lands, and its reply takes a later step. */
export function actionOf({ verb, process, informer, item }: Task, choice?: string): Action {
  if (item) return { actor: item.workQueue.actor, verb, kind: undefined, subject: item.key, choice };
  const subject = verb === 'deliver' ? informer?.pending[0]?.key : undefined;
  return { actor: process, verb, kind: informer?.kind, subject, choice };
}

/** The enabled task that an action names, if there is one. */
export function taskOf(cluster: Cluster, { actor, verb, kind = '', subject = '' }: Action): Task | undefined {
  if (verb === 'deliver' || verb === 'relist') {
    const informer = cluster.processes.get(actor)?.informers.get(kind);
    if (verb === 'relist') return informer?.relistTask;
    return informer?.pending[0]?.key === subject ? informer.deliverTask : undefined;
  }
  const item = cluster.workQueues.get(actor)?.items.get(subject);
  return item?.stage === (verb === 'commit' ? 'send' : verb) ? item.task : undefined;
}

export function runTask(cluster: Cluster, { informer, item }: Task, verb: string, choice: Choice): void {
  if (informer) return verb === 'relist' ? reconnect(cluster, informer) : deliver(cluster, informer);
  if (!item) return;
  if (item.stage === 'send') commitRequest(cluster, item, choice);
  if (verb === 'commit') moveTo(cluster, item, 'reply');
  else advance(cluster, item, choice);
}
