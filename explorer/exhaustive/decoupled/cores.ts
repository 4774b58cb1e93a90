// One process by itself, without its syncs under way and the events on their way to it. Each such core exists once, as
// a world that holds nothing else, and the model takes each of its steps once.
import type { Reply } from '../../../model/apiserver/requests.ts';
import { createStore } from '../../../model/apiserver/store.ts';
import { type Action, openChoice } from '../../../model/client/actions.ts';
import type { Fact } from '../../../model/client/facts.ts';
import { type Delta, deliver, type Informer, reconnect } from '../../../model/client/informer.ts';
import { stopProcess } from '../../../model/client/process.ts';
import { advance, isNarrowing } from '../../../model/client/sync.ts';
import { actionOf } from '../../../model/client/tasks.ts';
import { advanceClock, nextTimer } from '../../../model/client/timers.ts';
import { moveTo, type WorkItem } from '../../../model/client/work-queue.ts';
import type { Fault } from '../../../model/environment/faults/fault.ts';
import type { World } from '../../../model/environment/world.ts';
import { fork } from '../../../model/fork.ts';
import { apply } from '../../../model/transitions.ts';
import type { Census } from '../census.ts';
import { Coupled } from './coupled.ts';
import type { Hub, Hubs, Writes } from './hub.ts';
import type { ProcessJudge, Notes, Tree } from './judging.ts';
import type { Shared } from './shared.ts';
import { type OpenSync, type Served, SyncPool } from './syncs.ts';
import { entry, type Values } from './values.ts';

export interface Core {
  readonly id: number;
  /** A sync under way is an item at the stage `running`, with an empty log. */
  readonly world: World;
  /** The events that one of them holds are those that have reached its queue. */
  readonly informers: readonly Informer[];
  readonly deadline: number;
  /** By what sets them off, or by what else they read. */
  readonly steps: Map<unknown, readonly Step[]>;
}

export interface Step {
  /** Absent for a step that the process only undergoes. */
  readonly action: Action | undefined;
  readonly to: Core;
  /** The sync that it started or carried on, unless that has ended. */
  readonly sync: OpenSync | undefined;
  /** Those that some property hears. */
  readonly facts: readonly Fact[];
  trees: [Notes, Tree][] | undefined;
}

/** There is one for each distinct event. */
export interface WatchEvent {
  readonly hash: number;
  /** Of its watch in the process. */
  readonly place: number;
  readonly delta: Delta;
}

const NO_STORE = createStore();
const NO_FACTS: readonly Fact[] = [];

function itemOf({ workers }: World, actor: string, key = ''): WorkItem {
  return workers.get(actor)?.items.get(key) as WorkItem;
}

export class Cores {
  readonly first: Core;
  readonly syncs: SyncPool;
  private readonly name: string;
  private readonly hubs: Hubs;
  private readonly judge: ProcessJudge;
  private readonly values: Values;
  private readonly census: Census;
  private readonly cores = new Map<number, Core>();
  private readonly events = new Map<number, WatchEvent>();
  private readonly published = new Map<Writes, readonly WatchEvent[]>();
  /** The waiting syncs whose reply leads straight to the next request. */
  private readonly goesOn = new Set<OpenSync>();

  /** Leaves out the events on their way, which `booted` keeps. */
  constructor(name: string, hubs: Hubs, judge: ProcessJudge, { booted, values, census }: Shared) {
    [this.name, this.hubs, this.judge, this.values, this.census] = [name, hubs, judge, values, census];
    this.syncs = new SyncPool(values);
    const world = fork(booted);
    for (const other of [...world.processes.keys()]) if (other !== name) stopProcess(world, other);
    const host = world.processes.get(name)?.host;
    for (const [node, machine] of world.machines) if (machine !== host) world.machines.delete(node);
    for (const map of [world.monitors, world.applied, world.names]) map.clear();
    for (const informer of this.informersOf(world)) {
      informer.pending.length = 0;
      deliver(world, informer);
    }
    this.first = this.coreOf(world);
  }

  /** By `id`. */
  all(): Core[] {
    return [...this.cores.values()];
  }

  event(place: number, delta: Delta): WatchEvent {
    const hash = this.values.hash([place, delta]);
    return entry(this.events, hash, () => ({ hash, place, delta }));
  }

  eventsOf(writes: Writes): readonly WatchEvent[] {
    const { informers, world } = this.first;
    return entry(this.published, writes, () =>
      writes.facts.flatMap(({ change }) => {
        const place = informers.findIndex(({ kind }) => kind === change.kind);
        const event = place >= 0 && world.config.policies.apiServer.eventFor(change, informers[place]?.filter);
        return event ? this.event(place, { type: event.type, key: change.key, object: event.object }) : [];
      }),
    );
  }

  /** Of an event from the watch, or with a place, of the first in that informer's queue. */
  deliver(core: Core, event: WatchEvent | number): readonly Step[] {
    return (
      core.steps.get(event) ??
      this.learn(core, event, (world) => {
        const informer = this.informersOf(world)[typeof event === 'number' ? event : event.place] as Informer;
        if (typeof event !== 'number') informer.pending.push(event.delta);
        const action = actionOf(informer.deliverTask);
        deliver(world, informer);
        return action;
      })
    );
  }

  relist(core: Core, place: number, hub: Hub): readonly Step[] {
    const { kind } = core.informers[place] as Informer;
    const cause = hub.world.store.tables.get(kind)?.objects ?? `relist ${kind}`;
    return (
      core.steps.get(cause) ??
      this.learn(core, cause, (world) => {
        Object.assign(world, { store: hub.world.store });
        reconnect(world, this.informersOf(world)[place] as Informer);
        return { actor: this.name, verb: 'relist', kind };
      })
    );
  }

  /** The start of each queued sync. */
  starts(core: Core): readonly Step[] {
    return entry(core.steps, 'starts', () =>
      core.world.agenda.tasks.flatMap((task) => (task.item ? this.run(core, actionOf(task)) : [])),
    );
  }

  /** Hands a sync its reply. */
  resume(core: Core, sync: OpenSync): readonly Step[] {
    const action = { actor: sync.call.actor, verb: 'reply', subject: sync.key };
    return core.steps.get(sync) ?? entry(core.steps, sync, () => this.run(core, action, sync));
  }

  /** The sync with its reply still on the way. */
  awaiting({ key, log, call }: OpenSync, reply: Reply): OpenSync {
    return this.syncs.sync(key, log, call, reply);
  }

  /**
   * A reply that leads straight to the next request, with nothing read, changed or judged, commutes with every other
   * step. So it comes with the commit.
   */
  serve(core: Core, sync: OpenSync, reply: Reply): Served {
    return entry(sync.served, reply, () => {
      const waiting = this.awaiting(sync, reply);
      const next = this.judge.hears('told') ? undefined : this.resume(core, waiting)[0]?.sync;
      const isPure = next !== undefined && this.goesOn.has(waiting);
      const action = { actor: sync.call.actor, verb: isPure ? 'send' : 'commit', subject: sync.key };
      return { sync: isPure ? next : waiting, action };
    });
  }

  jump(core: Core, to: number): readonly Step[] {
    const cause = `jump ${to}`;
    return core.steps.get(cause) ?? this.learn(core, cause, (world) => void advanceClock(world, to));
  }

  /** Others' writes change nothing here, but a property may judge them. */
  witness(core: Core, writes: Writes): readonly Step[] {
    const facts = this.judge.hears('write') ? writes.facts : NO_FACTS;
    const cause = facts.length > 0 ? writes : NO_FACTS;
    return entry(core.steps, cause, () => [{ action: undefined, to: core, sync: undefined, facts, trees: undefined }]);
  }

  /** Each way in which a fault can strike. One of a watch is given that watch's events, and strikes only it. */
  strike(core: Core, fault: Fault, hub: Hub, place?: number, events: readonly WatchEvent[] = []): readonly Step[] {
    const cause = `${fault.id} ${place ?? `@${hub.id}`} ${events.map(({ hash }) => hash)}`;
    const prepare = (world: World): World => {
      this.informersOf(world)[place ?? -1]?.pending.push(...events.map(({ delta }) => delta));
      return Object.assign(world, { store: hub.world.store });
    };
    return entry(core.steps, cause, () =>
      fault
        .options(prepare(fork(core.world)))
        .filter(({ kind }) => place === undefined || kind === core.informers[place]?.kind)
        .map((action) => this.take(core, (world) => apply(prepare(world), action))),
    );
  }

  /** Runs a sync up to its next request, once for each way to settle a tie. */
  private run(core: Core, action: Action, sync?: OpenSync): Step[] {
    const { actor, subject: key = '' } = action;
    const choice = openChoice(action.choice);
    let next: OpenSync | undefined;
    const step = this.take(core, (world) => {
      const item = itemOf(world, actor, key);
      if (sync) Object.assign(item, { log: [...sync.log], request: sync.call.request, reply: sync.reply });
      advance(world, item, choice);
      if (item.stage === 'send' && item.request) {
        next = this.syncs.sync(key, item.log, this.hubs.call(actor, item.request));
        if (sync && item.log.slice(sync.log.length + 1).every(isNarrowing)) this.goesOn.add(sync);
        moveTo(world, item, 'running');
        Object.assign(item, { log: [], request: undefined, live: undefined });
      }
      return { ...action, choice: choice.made };
    });
    const others = action.choice === undefined ? (choice.options ?? []).filter((each) => each !== choice.made) : [];
    return [{ ...step, sync: next }, ...others.flatMap((each) => this.run(core, { ...action, choice: each }, sync))];
  }

  private learn(core: Core, cause: unknown, act: (world: World) => Action | undefined): readonly Step[] {
    return entry(core.steps, cause, () => [this.take(core, act)]);
  }

  private take(core: Core, act: (world: World) => Action | undefined): Step {
    this.census.steps++;
    const world = fork(core.world);
    const action = act(world);
    if (world.facts.some(({ type }) => type === 'request')) throw new Coupled('a request is sent outside a sync');
    const heard = world.facts.filter(({ type }) => this.judge.hears(type));
    const facts = heard.length > 0 ? heard : NO_FACTS;
    return { action, to: this.coreOf(world), sync: undefined, facts, trees: undefined };
  }

  private coreOf(world: World): Core {
    Object.assign(world, { store: NO_STORE, facts: [] }).injected.length = 0;
    return entry(this.cores, this.values.hashWorld(world), () => ({
      id: this.cores.size,
      world,
      informers: this.informersOf(world),
      deadline: nextTimer(world),
      steps: new Map(),
    }));
  }

  private informersOf({ processes }: World): Informer[] {
    return [...(processes.get(this.name)?.informers.values() ?? [])];
  }
}
