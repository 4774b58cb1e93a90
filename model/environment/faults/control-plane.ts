// Faults of the plumbing between components: watches, requests and restarts. They spare kubectl, which a user would run again.
import { compactionInterval } from '../../apiserver/compaction.ts';
import { type Failure, failure, type Request } from '../../apiserver/requests.ts';
import { getObject } from '../../apiserver/store.ts';
import { type Choice, choose, type FaultAction } from '../../client/actions.ts';
import { send } from '../../client/cluster.ts';
import { breakWatch } from '../../client/informer.ts';
import { advance, commitRequest } from '../../client/sync.ts';
import { CONNECTION_RESET, isUserController } from '../../client/user-controller.ts';
import type { WorkItem } from '../../client/work-queue.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { kubeletName } from '../../kubelet/kubelet.ts';
import { present } from '../../objects/assert.ts';
import { crash, isBetweenLeaders } from '../election/election.ts';
import { isKubectl } from '../operations/kubectl.ts';
import { USER, type World } from '../world.ts';
import { type Fault, subjectOf } from './fault.ts';

export const watchBreak: Fault<'watch-break'> = {
  id: 'watch-break',
  summary: 'A watch ends and cannot resume, so its informer lists again.',
  explanation:
    'Events that were on their way have either reached the queue ahead of the cache, or are lost, as is all that happens ' +
    'until the relist. The relist shows only the end state: a deleted object arrives as a tombstone, and one that was ' +
    'deleted and made again as a single update with another UID. With --set etcd-compaction-interval a watch may also ' +
    'just lose its connection: it then resumes, unless its revision was compacted meanwhile. A watch of your controller ' +
    'may always end cleanly, as a server ends each after a while.',
  strikes: 'watch',
  breaks: ['control-plane-steady'],
  options(world) {
    const options: FaultAction[] = [];
    // Without compaction, a watch that resumes is only a watch that lags.
    const mayResume = compactionInterval(world.config.settings) > 0;
    for (const { informers } of world.processes.values()) {
      for (const { process: actor, kind, broken, cache, pending, received } of informers.values()) {
        // A client of the user's has to cope with a clean end by itself, even of a watch that has shown nothing.
        if (!broken && isUserController(actor) && !mayResume)
          options.push({ actor, verb: this.id, kind, choice: 'dropped' });
        if (broken || isKubectl(actor) || cache.objects.size + pending.length === 0) continue;
        options.push({ actor, verb: this.id, kind, choice: 'lost' });
        if (pending.length > received) options.push({ actor, verb: this.id, kind, choice: 'queued' });
        if (mayResume) options.push({ actor, verb: this.id, kind, choice: 'dropped' });
      }
    }
    return options;
  },
  inject(world, { actor, kind, choice }) {
    const informer = world.processes.get(actor)?.informers.get(present(kind, 'the kind of a watch'));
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

const OTHER_FAILURES: Readonly<Record<string, Failure | undefined>> = {
  reset: failure(503, CONNECTION_RESET, 'the connection was reset'),
  throttled: failure(429, 'TooManyRequests', 'too many requests, please try again later', { retryAfterSeconds: 1 }),
};

function isConditional(request: Request): boolean {
  const body = request.verb === 'update' ? request.object : request.verb === 'patch' ? request.patch : undefined;
  return Boolean((body as Partial<ApiObject> | undefined)?.metadata?.resourceVersion);
}

/** The ways in which a request of the user's controller can fail. The built-in ones treat them all alike. */
export function failuresOf(request: Request): string[] {
  return ['unavailable', ...Object.keys(OTHER_FAILURES), ...(isConditional(request) ? ['conflict'] : [])];
}

function failUsersRequest(world: World, item: WorkItem, choice: Choice): void {
  const { request, workQueue } = item;
  if (!request) return;
  const how = choose(choice, failuresOf(request));
  const reply = OTHER_FAILURES[how];
  if (reply) {
    item.reply = reply;
    world.facts.push({ type: 'request', actor: workQueue.actor, request, reply, fate: 'request-fails' });
  } else if (how === 'conflict' && 'key' in request) {
    // A real conflict has a cause, whose event a controller may rightly wait for.
    const patch = { metadata: { annotations: { 'kubeweave/touched': String(world.injected.length) } } };
    send(world, USER, { verb: 'patch', kind: request.kind, key: request.key, patchType: 'merge', patch });
    commitRequest(world, item, choice);
  } else commitRequest(world, item, choice, 'request-fails');
}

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
    inject(world, action, choice) {
      const { actor } = action;
      const item = world.workQueues.get(actor)?.items.get(subjectOf(action));
      if (!item) return;
      if (id === 'request-fails' && isUserController(actor)) failUsersRequest(world, item, choice);
      else commitRequest(world, item, choice, id);
      advance(world, item, choice);
    },
  };
}

export const requestFails: Fault<'request-fails'> = requestFault(
  'request-fails',
  'A request never reaches the API server.',
  'The sender gets 503 Service Unavailable, and nothing is written. Your controller may also have its connection reset, get ' +
    '429 Too Many Requests, or get 409 Conflict because someone has just annotated the object.',
);

export const replyLost: Fault<'reply-lost'> = requestFault(
  'reply-lost',
  'A request is carried out, but its sender sees a timeout.',
  'The write is in the store and on every watch. The sender gets 504 Timeout and cannot tell whether it happened.',
);
