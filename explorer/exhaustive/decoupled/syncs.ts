// The syncs that a process has under way, kept apart from the rest of it: an event never reads them, and most of their
// steps read nothing else. There is one object for each distinct sync, and for each set of them.
import type { Reply } from '../../../model/apiserver/requests.ts';
import type { Action } from '../../../model/client/actions.ts';
import { liveLog } from '../fingerprint.ts';
import { pair } from '../digest.ts';
import type { Answer, Call, Center } from './center.ts';
import { entry, type Values } from './values.ts';

export interface OpenSync {
  readonly id: number;
  readonly key: string;
  readonly log: readonly unknown[];
  readonly call: Call;
  /** Present once the request has been served. */
  readonly reply: Reply | undefined;
  /** What each reply makes of it. */
  readonly served: Map<Reply, Served>;
  /** The last answer to `call`, which saves a look-up. */
  askedAt: Center | undefined;
  answer: Answer | undefined;
}

export interface Served {
  readonly sync: OpenSync;
  readonly action: Action;
}

export interface OpenSyncs {
  /** Of 51 bits. */
  readonly hash: number;
  readonly all: readonly OpenSync[];
  /** The sets that lack one of `all`, and those known so far that have one more. */
  readonly without: readonly OpenSyncs[];
  readonly with: Map<OpenSync, OpenSyncs>;
}

export class SyncPool {
  private readonly values: Values;
  private readonly syncs = new Map<number, OpenSync>();
  private readonly sets = new Map<number, OpenSyncs>();
  readonly none = this.setOf([]);

  constructor(values: Values) {
    this.values = values;
  }

  sync(key: string, log: readonly unknown[], call: Call, reply?: Reply): OpenSync {
    return entry(this.syncs, this.values.hash([call.actor, key, liveLog(log), call.request, reply]), () => {
      const id = this.syncs.size;
      const served = new Map<Reply, Served>();
      return { id, key, log, call, reply, served, askedAt: undefined, answer: undefined };
    });
  }

  replace(syncs: OpenSyncs, previous: OpenSync | undefined, next: OpenSync | undefined): OpenSyncs {
    if (previous === next) return syncs;
    const rest = previous ? (syncs.without[syncs.all.indexOf(previous)] as OpenSyncs) : syncs;
    if (!next) return rest;
    return rest.with.get(next) ?? entry(rest.with, next, () => this.setOf([...rest.all, next]));
  }

  private setOf(all: OpenSync[]): OpenSyncs {
    const hash = all.sort((a, b) => a.id - b.id).reduce((sum, { id }) => pair(sum, id), 1);
    return entry(this.sets, hash, () => {
      const without = all.map((sync) => this.setOf(all.filter((other) => other !== sync)));
      return { hash: Math.floor(hash / 4), all, without, with: new Map() };
    });
  }
}
