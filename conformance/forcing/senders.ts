// Who made a real write. A watch event does not say, so this remembers who asked for what.
import type { Reply } from '../../model/apiserver/requests.ts';
import type { Change } from '../../model/apiserver/store.ts';
import { type ApiObject, isTerminating } from '../../model/objects/meta.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Exchange, Write } from './proxy.ts';

export type Sent = Readonly<{ actor: string; request: Write }>;

/** The clients that upstream does not name after their controller. */
const ACTORS: Readonly<Record<string, string>> = {
  'daemon-set-controller': 'daemonset-controller',
  'endpoint-controller': 'endpoints-controller',
  'generic-garbage-collector': 'garbage-collector-controller',
  'pod-garbage-collector': 'pod-garbage-collector-controller',
  'horizontal-pod-autoscaler': 'horizontal-pod-autoscaler-controller',
};

/** The model's name for the sender of a request that came through `process`'s proxy. */
export function actorOf(process: string, { agent, request }: Exchange): string {
  if (process === SCHEDULER) return process;
  if (agent !== 'node-controller') return ACTORS[agent] ?? agent;
  // Two controllers share this client. The life cycle only marks pods unready, and does so with an update.
  return request.kind === 'Pod' && request.verb !== 'update'
    ? 'taint-eviction-controller'
    : 'node-lifecycle-controller';
}

function slot(what: 'create' | 'remove' | 'edit', kind: string, key: string): string {
  return what === 'create' ? `create ${kind}` : `${what} ${kind} ${key}`;
}

export class Senders {
  private readonly last = new Map<string, Sent>();
  private readonly byVersion = new Map<string | undefined, Sent>();

  /** `reply` is given if it is known before the write can show on a watch. */
  note(sent: Sent, reply?: Reply): void {
    const { request } = sent;
    if (reply?.ok === false) return;
    const version = (reply?.value as Partial<ApiObject> | undefined)?.metadata?.resourceVersion;
    if (request.verb === 'delete' || request.verb === 'evict')
      this.last.set(slot('remove', request.kind, request.key), sent);
    else if (version) this.byVersion.set(version, sent);
    else if (request.verb === 'create') this.last.set(slot('create', request.kind, ''), sent);
    else this.last.set(slot('edit', request.kind, request.key), sent);
  }

  of({ kind, key, previous, next }: Change): Sent | undefined {
    const removes = previous && (!next || (isTerminating(next) && !isTerminating(previous)));
    if (removes) return this.last.get(slot('remove', kind, key));
    return (
      this.byVersion.get(next?.metadata.resourceVersion) ?? this.last.get(slot(previous ? 'edit' : 'create', kind, key))
    );
  }
}
