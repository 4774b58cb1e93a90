// All the states that one process can be in after one sequence of moves of the center.
import type { Action } from '../../../model/client/actions.ts';
import { mixText, pair } from '../digest.ts';
import type { Core } from './cores.ts';
import type { Center, CenterMove } from './center.ts';
import type { Notes } from './judging.ts';
import type { Lag } from './lag.ts';
import type { WatchEvent } from './steps.ts';
import type { OpenSyncs } from './syncs.ts';

/** A core with what the properties remember of it. There is one for each distinct pair. */
export interface MonitoredCore {
  readonly id: number;
  readonly core: Core;
  readonly notes: Notes;
  /** The next in the list of those that have the same core and other notes. */
  readonly next: MonitoredCore | undefined;
  /** The builder that last used it, and the head of its list of groups there. This spares the builder a map. */
  builder: StateSetBuilder | undefined;
  group: StateGroup | undefined;
}

/** A process's own steps, last first. `turn` is twice the center's depth, and one more for a move. */
export interface Backtrace {
  readonly before: Backtrace | undefined;
  readonly action: Action;
  readonly turn: number;
}

/** The states that differ only in their syncs under way. */
export interface StateGroup {
  readonly monitored: MonitoredCore;
  readonly lag: Lag;
  readonly syncs: OpenSyncs[];
  /** How each came about, in a state set that is traced. */
  readonly backtraces: (Backtrace | undefined)[] | undefined;
  /** How many of `syncs` have had their steps taken. */
  done: number;
  /** While it is being built: the next group with the same monitored core and another lag. */
  next: StateGroup | undefined;
}

/** For each watch, the latest events. A state that lags by N has the last N on their way. */
export type Logs = readonly (readonly WatchEvent[])[];

export interface StateSet {
  readonly hash: number;
  readonly center: Center;
  readonly logs: Logs;
  /** By monitored core, and then by lag. */
  readonly groups: readonly StateGroup[];
  /** How many states it has. */
  readonly size: number;
  /** The failures that its own steps, or the move before them, show; by key. */
  readonly alarms: ReadonlyMap<string, Backtrace | undefined>;
  /** The clock cannot pass this, as each of its states has a timer by then. */
  readonly deadline: number;
  /** Its own moves, once they are known. */
  moves: Map<CenterMove, Arrival[]> | undefined;
  /** Where the others' moves lead, and the arrivals of its own. */
  readonly next: Map<CenterMove | Arrival[], StateSet>;
}

/** Adds to the next state set a state that a move leads to. */
export type Arrival = (builder: StateSetBuilder) => void;

const WRAP = 2 ** 51;
const plus = (a: number, b: number): number => (a + b >= WRAP ? a + b - WRAP : a + b);

/** A state set that is being filled. Only one may be at a time. */
export class StateSetBuilder {
  readonly groups: StateGroup[] = [];
  /** Those with states whose steps are still to be taken. */
  readonly open: StateGroup[] = [];
  readonly alarms = new Map<string, Backtrace | undefined>();
  readonly center: Center;
  readonly logs: Logs;
  readonly isTraced: boolean;

  constructor(center: Center, logs: Logs, isTraced: boolean) {
    this.center = center;
    this.logs = logs;
    this.isTraced = isTraced;
  }

  group(monitored: MonitoredCore, lag: Lag): StateGroup {
    const next = monitored.builder === this ? monitored.group : undefined;
    for (let group = next; group; group = group.next) if (group.lag === lag) return group;
    monitored.builder = this;
    monitored.group = { monitored, lag, syncs: [], backtraces: this.isTraced ? [] : undefined, done: 0, next };
    this.groups.push(monitored.group);
    return monitored.group;
  }

  add(group: StateGroup, syncs: OpenSyncs, backtrace: Backtrace | undefined): void {
    if (group.syncs.includes(syncs)) return;
    if (group.done === group.syncs.length) this.open.push(group);
    group.syncs.push(syncs);
    group.backtraces?.push(backtrace);
  }

  alarm(keys: readonly string[], backtrace: Backtrace | undefined): void {
    for (const key of keys) if (!this.alarms.has(key)) this.alarms.set(key, backtrace);
  }

  /** Forgets the events that every state has seen. */
  finish(): StateSet {
    const { center, groups, alarms } = this;
    const longest = this.logs.map(() => 0);
    let sum = 0;
    let size = 0;
    let deadline = 0;
    groups.sort((a, b) => a.monitored.id - b.monitored.id || a.lag.id - b.lag.id);
    for (const { monitored, lag, syncs } of groups) {
      monitored.builder = monitored.group = undefined;
      size += syncs.length;
      deadline = Math.max(deadline, monitored.core.frame.deadline);
      let inner = 0;
      for (const { hash } of syncs) inner = plus(inner, hash);
      sum = plus(sum, Math.floor(pair(monitored.id * 2 ** 24 + lag.id, inner) / 4));
      for (let place = 0; place < longest.length; place++)
        longest[place] = Math.max(longest[place] as number, lag.counts[place] as number);
    }
    const logs = this.logs.map((log, place) => log.slice(log.length - (longest[place] as number)));
    let hash = pair(sum, center.id);
    for (const key of alarms.keys()) hash = mixText(hash, key);
    for (const log of logs) for (const event of log) hash = pair(hash, event.hash);
    return { hash, center, logs, groups, size, alarms, deadline, moves: undefined, next: new Map() };
  }
}
