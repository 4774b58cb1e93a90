// Faults of the plumbing between components: watches, requests and restarts. They spare kubectl, which a user would run again.
import { compactionInterval } from '../../apiserver/compaction.ts';
import { getObject } from '../../apiserver/store.ts';
import type { FaultAction } from '../../client/actions.ts';
import { breakWatch } from '../../client/informer.ts';
import { advance, commitRequest } from '../../client/sync.ts';
import { kubeletName } from '../../kubelet/kubelet.ts';
import { crash, isBetweenLeaders } from '../election/election.ts';
import { isKubectl } from '../operations/kubectl.ts';
import type { Fault } from './fault.ts';

export const watchBreak: Fault<'watch-break'> = {
  id: 'watch-break',
  summary: 'A watch ends and cannot resume, so its informer lists again.',
  explanation:
    'Events that were on their way have either reached the queue ahead of the cache, or are lost, as is all that happens ' +
    'until the relist. The relist shows only the end state: a deleted object arrives as a tombstone, and one that was ' +
    'deleted and made again as a single update with another UID. With --set etcd-compaction-interval a watch may also ' +
    'just lose its connection: it then resumes, unless its revision was compacted meanwhile.',
  strikes: 'watch',
  breaks: ['control-plane-steady'],
  options(world) {
    const options: FaultAction[] = [];
    // Without compaction, a watch that resumes is only a watch that lags.
    const mayResume = compactionInterval(world.config.settings) > 0;
    for (const { informers } of world.processes.values()) {
      for (const { process: actor, kind, broken, cache, pending, received } of informers.values()) {
        if (broken || isKubectl(actor) || cache.objects.size + pending.length === 0) continue;
        options.push({ actor, verb: this.id, kind, choice: 'lost' });
        if (pending.length > received) options.push({ actor, verb: this.id, kind, choice: 'queued' });
        if (mayResume) options.push({ actor, verb: this.id, kind, choice: 'dropped' });
      }
    }
    return options;
  },
  inject(world, { actor, kind = '', choice }) {
    const informer = world.processes.get(actor)?.informers.get(kind);
    if (informer) breakWatch(world, informer, choice === 'queued' || choice === 'dropped' ? choice : 'lost');
  },
};

export const restart: Fault<'restart'> = {
  id: 'restart',
  summary: 'The controller manager, the scheduler or a kubelet restarts.',
  explanation:
    'The process loses its memory, its timers and the requests that it had not yet sent, and starts again from fresh ' +
    'lists. Containers keep running while their kubelet restarts. Under --set leader-elect=true, its successor first ' +
    'waits for the Lease to run out.',
  strikes: 'process',
  breaks: ['control-plane-steady'],
  options(world) {
    // A kubelet registers when it starts, which would undo the deletion of its Node.
    const unregistered = [...world.machines.keys()]
      .filter((node) => !getObject(world.store, 'Node', node))
      .map(kubeletName);
    return [...world.processes.keys()].flatMap((actor) =>
      unregistered.includes(actor) || isKubectl(actor) || isBetweenLeaders(world, actor)
        ? []
        : { actor, verb: this.id },
    );
  },
  inject: (world, { actor }) => crash(world, actor),
};

function requestFault<Id extends 'request-fails' | 'reply-lost'>(
  id: Id,
  summary: string,
  explanation: string,
): Fault<Id> {
  return {
    id,
    summary,
    explanation,
    strikes: 'request',
    breaks: ['control-plane-steady', 'requests-succeed', ...(id === 'reply-lost' ? (['replies-arrive'] as const) : [])],
    options: (world) =>
      world.agenda.tasks.flatMap(({ item }) =>
        item?.stage === 'send' && !isKubectl(item.workQueue.actor)
          ? { actor: item.workQueue.actor, verb: id, subject: item.key }
          : [],
      ),
    inject(world, { actor, subject = '' }, choice) {
      const item = world.workQueues.get(actor)?.items.get(subject);
      if (!item) return;
      commitRequest(world, item, choice, id);
      advance(world, item, choice);
    },
  };
}

export const requestFails: Fault<'request-fails'> = requestFault(
  'request-fails',
  'A request never reaches the API server.',
  'The sender gets 503 Service Unavailable, and nothing is written.',
);

export const replyLost: Fault<'reply-lost'> = requestFault(
  'reply-lost',
  'A request is carried out, but its sender sees a timeout.',
  'The write is in the store and on every watch. The sender gets 504 Timeout and cannot tell whether it happened.',
);
