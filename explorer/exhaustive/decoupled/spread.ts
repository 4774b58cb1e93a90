// A spread: all the states that one process can be in after one sequence of moves of the hub.
import type { Action } from '../../../model/client/actions.ts';
import { mixText, pair } from '../digest.ts';
import type { Core } from './cores.ts';
import type { Hub, HubMove } from './hub.ts';
import type { Notes } from './judging.ts';
import type { Lag } from './lag.ts';
import type { WatchEvent } from './steps.ts';
import type { OpenSyncs } from './syncs.ts';

/** A core with what the properties remember of it. There is one for each distinct pair. */
export interface Mind {
  readonly id: number;
  readonly core: Core;
  readonly notes: Notes;
  /** Another of the same core. */
  readonly next: Mind | undefined;
  /** Its spots in the draft that last had one, which saves a table. */
  draft: Draft | undefined;
  spot: Spot | undefined;
}

/** A process's own steps, last first. `turn` is twice the hub's depth, and one more for a move. */
export interface Trail {
  readonly before: Trail | undefined;
  readonly action: Action;
  readonly turn: number;
}

/** The states that differ only in their syncs under way. */
export interface Spot {
  readonly mind: Mind;
  readonly lag: Lag;
  readonly syncs: OpenSyncs[];
  /** How each came about, in a spread that is traced. */
  readonly trails: (Trail | undefined)[] | undefined;
  /** How many of `syncs` have had their steps taken. */
  done: number;
  /** Another of the same mind, in a draft. */
  next: Spot | undefined;
}

/** For each watch, the latest events. A state that lags by N has the last N on their way. */
export type Logs = readonly (readonly WatchEvent[])[];

export interface Spread {
  readonly hash: number;
  readonly hub: Hub;
  readonly logs: Logs;
  /** By mind, and then by lag. */
  readonly spots: readonly Spot[];
  /** How many states it has. */
  readonly size: number;
  /** The failures that its own steps, or the move before them, show; by key. */
  readonly alarms: ReadonlyMap<string, Trail | undefined>;
  /** The clock cannot pass this, as each of its states has a timer by then. */
  readonly deadline: number;
  /** Its own moves, once they are known. */
  moves: Map<HubMove, Seed[]> | undefined;
  /** Where the others' moves lead, and the seeds of its own. */
  readonly next: Map<HubMove | Seed[], Spread>;
}

/** Adds to the next spread a state that a move leads to. */
export type Seed = (draft: Draft) => void;

const WRAP = 2 ** 51;
const plus = (a: number, b: number): number => (a + b >= WRAP ? a + b - WRAP : a + b);

/** A spread that is being filled. Only one may be at a time. */
export class Draft {
  readonly spots: Spot[] = [];
  /** Those with states whose steps are still to be taken. */
  readonly open: Spot[] = [];
  readonly alarms = new Map<string, Trail | undefined>();
  readonly hub: Hub;
  readonly logs: Logs;
  readonly isTraced: boolean;

  constructor(hub: Hub, logs: Logs, isTraced: boolean) {
    this.hub = hub;
    this.logs = logs;
    this.isTraced = isTraced;
  }

  spot(mind: Mind, lag: Lag): Spot {
    const next = mind.draft === this ? mind.spot : undefined;
    for (let spot = next; spot; spot = spot.next) if (spot.lag === lag) return spot;
    mind.draft = this;
    mind.spot = { mind, lag, syncs: [], trails: this.isTraced ? [] : undefined, done: 0, next };
    this.spots.push(mind.spot);
    return mind.spot;
  }

  add(spot: Spot, syncs: OpenSyncs, trail: Trail | undefined): void {
    if (spot.syncs.includes(syncs)) return;
    if (spot.done === spot.syncs.length) this.open.push(spot);
    spot.syncs.push(syncs);
    spot.trails?.push(trail);
  }

  alarm(keys: readonly string[], trail: Trail | undefined): void {
    for (const key of keys) if (!this.alarms.has(key)) this.alarms.set(key, trail);
  }

  /** Forgets the events that every state has seen. */
  finish(): Spread {
    const { hub, spots, alarms } = this;
    const longest = this.logs.map(() => 0);
    let sum = 0;
    let size = 0;
    let deadline = 0;
    spots.sort((a, b) => a.mind.id - b.mind.id || a.lag.id - b.lag.id);
    for (const { mind, lag, syncs } of spots) {
      mind.draft = mind.spot = undefined;
      size += syncs.length;
      deadline = Math.max(deadline, mind.core.frame.deadline);
      let inner = 0;
      for (const { hash } of syncs) inner = plus(inner, hash);
      sum = plus(sum, Math.floor(pair(mind.id * 2 ** 24 + lag.id, inner) / 4));
      for (let place = 0; place < longest.length; place++)
        longest[place] = Math.max(longest[place] as number, lag.counts[place] as number);
    }
    const logs = this.logs.map((log, place) => log.slice(log.length - (longest[place] as number)));
    let hash = pair(sum, hub.id);
    for (const key of alarms.keys()) hash = mixText(hash, key);
    for (const log of logs) for (const event of log) hash = pair(hash, event.hash);
    return { hash, hub, logs, spots, size, alarms, deadline, moves: undefined, next: new Map() };
  }
}
