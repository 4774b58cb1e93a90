// The components' steps: between a task on the agenda and the action that names it in a trace.
import { assert, present } from '../objects/assert.ts';
import type { Action, Choice, InformerAction, SyncAction, Verb } from './actions.ts';
import type { Task } from './agenda.ts';
import type { Cluster } from './cluster.ts';
import { deliver, reconnect } from './informer.ts';
import { advance, commitRequest } from './sync.ts';
import { moveTo } from './work-queue.ts';

export function actionOf({ verb, process, informer, item }: Task, choice?: string): InformerAction | SyncAction {
  if (verb !== 'deliver' && verb !== 'relist') {
    const { workQueue, key } = present(item, 'a key to sync');
    return { actor: workQueue.actor, verb, kind: undefined, subject: key, choice };
  }
  const { kind, pending } = present(informer, 'an informer');
  if (verb === 'relist') return { actor: process, verb, kind, subject: undefined, choice };
  return { actor: process, verb, kind, subject: present(pending[0], 'an event to deliver').key, choice };
}

/** What can be done in place of a `send`: the request lands, and its reply takes a later step. */
export function commitOf(send: Action): SyncAction {
  assert(send.verb === 'send', 'only a request is committed');
  return { ...send, verb: 'commit' };
}

/** The enabled task that an action names, if there is one. */
export function taskOf(cluster: Cluster, { actor, verb, kind, subject }: Action): Task | undefined {
  if (verb === 'deliver' || verb === 'relist') {
    const informer = cluster.processes.get(actor)?.informers.get(kind);
    if (verb === 'relist') return informer?.relistTask;
    const next = informer?.pending[0];
    return next && next.key === subject ? informer.deliverTask : undefined;
  }
  if (subject === undefined) return undefined;
  const item = cluster.workQueues.get(actor)?.items.get(subject);
  return item?.stage === (verb === 'commit' ? 'send' : verb) ? item.task : undefined;
}

export function runTask(cluster: Cluster, { informer, item }: Task, verb: Verb, choice: Choice): void {
  if (informer) return verb === 'relist' ? reconnect(cluster, informer) : deliver(cluster, informer);
  assert(item, 'a task has an informer or a key');
  if (item.stage === 'send') commitRequest(cluster, item, choice);
  if (verb === 'commit') moveTo(cluster, item, 'reply');
  else advance(cluster, item, choice);
}
