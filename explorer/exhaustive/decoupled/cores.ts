// One process by itself, without its syncs under way and the events on their way to it. Such a core is kept in parts:
// each cache, the time, and a frame with the rest. The model takes a step once for a frame and the parts that it reads.
import { createStore } from '../../../model/apiserver/store.ts';
import type { Fact } from '../../../model/client/facts.ts';
import type { Informer } from '../../../model/client/informer.ts';
import { nextTimer } from '../../../model/client/timers.ts';
import type { World } from '../../../model/environment/world.ts';
import { fork } from '../../../model/fork.ts';
import { createTable, shareTable, type Table } from '../../../model/objects/table.ts';
import { pair } from '../digest.ts';
import { Coupled } from './coupled.ts';
import type { Shared } from './shared.ts';
import type { MonitoredCore } from './state-set.ts';
import type { LocalTransition } from './steps.ts';
import { entry } from './values.ts';

/** There is one for each distinct frame, cache and core. */
export interface Frame {
  readonly id: number;
  /** It holds only this process. A sync under way is an item at the stage `running`, with an empty log. */
  readonly world: World;
  /** The events that one of them holds are those that have reached its queue. */
  readonly informers: readonly Informer[];
  readonly deadline: number;
  /** By cause, then by the parts that were read as a set of bits, then by a hash of those. */
  readonly outcomes: Map<unknown, Map<number, Map<number, Successor>>>;
}

export interface Core {
  readonly id: number;
  readonly frame: Frame;
  /** The id of each informer's cache, and then the time. */
  readonly parts: readonly number[];
  /** By what sets them off, or by what else they read. */
  readonly steps: Map<unknown, readonly LocalTransition[]>;
  /** The head of the list of monitored cores that have this core. */
  monitored: MonitoredCore | undefined;
}

interface Successor {
  readonly frame: Frame;
  /** Absent for each that the step did not touch. */
  readonly parts: readonly (number | undefined)[];
  readonly facts: readonly Fact[];
  readonly result: unknown;
}

const NO_STORE = createStore();
const NO_CACHE = createTable();
/** A set of parts must fit the bits of an integer. */
const MOST_PARTS = 31;

export function informersOf({ processes }: World): Informer[] {
  return [...processes.values()].flatMap(({ informers }) => [...informers.values()]);
}

/** Has `note` called at each use of a field. */
function watchField<T extends object>(target: T, field: keyof T, note: () => void): void {
  let value = target[field];
  Object.defineProperty(target, field, {
    get: () => (note(), value),
    set: (next: T[keyof T]) => void (note(), (value = next)),
  });
}

export class Cores {
  private readonly shared: Shared;
  private readonly isHeard: (fact: Fact) => boolean;
  private readonly frames = new Map<number, Frame>();
  private readonly cores = new Map<number, Core>();
  private readonly caches: Table[] = [];
  private readonly cacheIds = new Map<number, number>();
  private readonly knownCaches = new WeakMap<Table['objects'], number>();

  constructor(shared: Shared, isHeard: (fact: Fact) => boolean) {
    this.shared = shared;
    this.isHeard = isHeard;
  }

  /** By `id`. */
  all(): Core[] {
    return [...this.cores.values()];
  }

  /** Uses up a world that holds one process. */
  add(world: World): Core {
    const parts = this.partsOf(world);
    if (parts.length > MOST_PARTS) throw new Coupled('too many watches');
    return this.coreOf(this.frameOf(world), parts);
  }

  /** The core as a world, which must not be changed, and is good until the next call. */
  view({ frame, parts }: Core): World {
    frame.informers.forEach((informer, place) => Object.assign(informer, { cache: this.caches[parts[place] ?? 0] }));
    frame.world.now = parts.at(-1) as number;
    return frame.world;
  }

  /** The same for tables of the same contents. */
  idOf(table: Table): number {
    let id = this.knownCaches.get(table.objects);
    if (id === undefined) {
      id = entry(this.cacheIds, this.shared.values.hashTable(table), () => this.caches.push(shareTable(table)) - 1);
      this.knownCaches.set(table.objects, id);
    }
    return id;
  }

  /** What `act` makes of the core. Whatever else it depends on must show in `cause`. */
  take<T>(core: Core, cause: unknown, act: (world: World) => T): { to: Core; facts: readonly Fact[]; result: T } {
    const known = entry(core.frame.outcomes, cause, () => new Map<number, Map<number, Successor>>());
    const hashOf = (read: number): number =>
      core.parts.reduce((sum, part, place) => (read & (1 << place) ? pair(sum, part) : sum), 0);
    let outcome: Successor | undefined;
    for (const [read, outcomes] of known) outcome ??= outcomes.get(hashOf(read));
    if (!outcome) {
      const [read, learnt] = this.learn(core, act);
      entry(known, read, () => new Map<number, Successor>()).set(hashOf(read), (outcome = learnt));
    }
    const { frame, parts, facts, result } = outcome;
    const next = core.parts.map((part, place) => parts[place] ?? part);
    return { to: this.coreOf(frame, next), facts, result: result as T };
  }

  private learn(core: Core, act: (world: World) => unknown): [read: number, Successor] {
    this.shared.census.steps++;
    const world = fork(this.view(core));
    const before = informersOf(world);
    let read = 0;
    before.forEach((informer, place) => watchField(informer, 'cache', () => (read |= 1 << place)));
    watchField(world, 'now', () => (read |= 1 << before.length));
    const result = act(world);
    const used = read;
    if (world.facts.some(({ type }) => type === 'request')) throw new Coupled('a request is sent outside a sync');
    const facts = world.facts.filter(this.isHeard);
    // A restart brings new informers without a look at the old.
    const after = informersOf(world);
    const isTouched = (place: number): boolean => (used & (1 << place)) !== 0 || after[place] !== before[place];
    const parts = this.partsOf(world).map((part, place) => (isTouched(place) ? part : undefined));
    return [used, { frame: this.frameOf(world), parts, facts, result }];
  }

  private partsOf(world: World): number[] {
    return [...informersOf(world).map(({ cache }) => this.idOf(cache)), world.now];
  }

  private frameOf(used: World): Frame {
    for (const informer of informersOf(used)) Object.assign(informer, { cache: NO_CACHE });
    Object.assign(used, { store: NO_STORE, facts: [], now: 0 }).injected.length = 0;
    return entry(this.frames, this.shared.values.hashWorld(used), () => {
      // The copy has plain fields again.
      const world = fork(used);
      const informers = informersOf(world);
      const deadline = nextTimer(world);
      return { id: this.frames.size, world, informers, deadline, outcomes: new Map() };
    });
  }

  private coreOf(frame: Frame, parts: readonly number[]): Core {
    const hash = parts.reduce((sum, part) => pair(sum, part), frame.id);
    return entry(this.cores, hash, () => ({
      id: this.cores.size,
      frame,
      parts,
      steps: new Map(),
      monitored: undefined,
    }));
  }
}
