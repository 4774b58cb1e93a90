// The steps that lead from one core of a process to another.
import type { Reply } from '../../../model/apiserver/requests.ts';
import { type Action, openChoice } from '../../../model/client/actions.ts';
import type { Fact } from '../../../model/client/facts.ts';
import { type Delta, deliver, type Informer, reconnect } from '../../../model/client/informer.ts';
import { stopProcess } from '../../../model/client/process.ts';
import { advance, isNarrowing } from '../../../model/client/sync.ts';
import { actionOf } from '../../../model/client/tasks.ts';
import { advanceClock } from '../../../model/client/timers.ts';
import { moveTo, type WorkItem } from '../../../model/client/work-queue.ts';
import type { Fault } from '../../../model/environment/faults/fault.ts';
import type { World } from '../../../model/environment/world.ts';
import { fork } from '../../../model/fork.ts';
import { apply } from '../../../model/transitions.ts';
import { type Core, Cores, informersOf } from './cores.ts';
import type { Center, Centers, Writes } from './center.ts';
import type { Notes, ProcessJudge, Tree } from './judging.ts';
import type { Shared } from './shared.ts';
import { type OpenSync, type Served, SyncPool } from './syncs.ts';
import { entry, type Values } from './values.ts';

export interface LocalTransition {
  /** Absent for a step that the process only undergoes. */
  readonly action: Action | undefined;
  readonly to: Core;
  /** The sync that it started or carried on, unless that has ended. */
  readonly sync: OpenSync | undefined;
  /** Those that some property hears. */
  readonly facts: readonly Fact[];
  judged: Judged | undefined;
}

/** A step's judgements so far from some notes, and then from others. */
interface Judged {
  readonly notes: Notes;
  readonly tree: Tree;
  readonly next: Judged | undefined;
}

/** There is one for each distinct event. */
export interface WatchEvent {
  readonly hash: number;
  /** Of its watch in the process. */
  readonly place: number;
  readonly delta: Delta;
}

const NO_FACTS: readonly Fact[] = [];

function stepTo(to: Core, facts: readonly Fact[], action?: Action, sync?: OpenSync): LocalTransition {
  return { action, to, sync, facts, judged: undefined };
}

/** Leaves out the events on their way. */
function isolate(booted: World, name: string): World {
  const world = fork(booted);
  for (const other of [...world.processes.keys()]) if (other !== name) stopProcess(world, other);
  const host = world.processes.get(name)?.host;
  for (const [node, machine] of world.machines) if (machine !== host) world.machines.delete(node);
  for (const map of [world.monitors, world.applied, world.names]) map.clear();
  for (const informer of informersOf(world)) {
    informer.pending.length = 0;
    deliver(world, informer);
  }
  return world;
}

export class Steps {
  readonly first: Core;
  readonly cores: Cores;
  readonly syncs: SyncPool;
  private readonly name: string;
  private readonly centers: Centers;
  private readonly judge: ProcessJudge;
  private readonly values: Values;
  private readonly events = new Map<number, WatchEvent>();
  private readonly published = new Map<Writes, readonly WatchEvent[]>();
  /** The waiting syncs whose reply leads straight to the next request. */
  private readonly goesOn = new Set<OpenSync>();

  constructor(name: string, centers: Centers, judge: ProcessJudge, shared: Shared) {
    this.name = name;
    this.centers = centers;
    this.judge = judge;
    this.values = shared.values;
    this.syncs = new SyncPool(shared.values);
    this.cores = new Cores(shared, ({ type }) => judge.hears(type));
    this.first = this.cores.add(isolate(shared.booted, name));
  }

  event(place: number, delta: Delta): WatchEvent {
    const hash = this.values.hash([place, delta]);
    return entry(this.events, hash, () => ({ hash, place, delta }));
  }

  eventsOf(writes: Writes): readonly WatchEvent[] {
    const { informers, world } = this.first.frame;
    return entry(this.published, writes, () =>
      writes.facts.flatMap(({ change }) => {
        const place = informers.findIndex(({ kind }) => kind === change.kind);
        const event = place >= 0 && world.config.policies.apiServer.eventFor(change, informers[place]?.filter);
        return event ? this.event(place, { type: event.type, key: change.key, object: event.object }) : [];
      }),
    );
  }

  /** Of an event from the watch, or with a place, of the first in that informer's queue. */
  deliver(core: Core, event: WatchEvent | number): readonly LocalTransition[] {
    return (
      core.steps.get(event) ??
      this.learn(core, event, (world) => {
        const informer = informersOf(world)[typeof event === 'number' ? event : event.place] as Informer;
        if (typeof event !== 'number') informer.pending.push(event.delta);
        const action = actionOf(informer.deliverTask);
        deliver(world, informer);
        return action;
      })
    );
  }

  relist(core: Core, place: number, { world: { store } }: Center): readonly LocalTransition[] {
    const { kind } = core.frame.informers[place] as Informer;
    const table = store.tables.get(kind);
    return this.learn(core, `relist ${place} ${table && this.cores.idOf(table)}`, (world) => {
      reconnect(Object.assign(world, { store }), informersOf(world)[place] as Informer);
      return { actor: this.name, verb: 'relist', kind };
    });
  }

  /** The start of each queued sync. */
  starts(core: Core): readonly LocalTransition[] {
    return entry(core.steps, 'starts', () =>
      core.frame.world.agenda.tasks.flatMap((task) => (task.item ? this.run(core, actionOf(task)) : [])),
    );
  }

  /** Hands a sync its reply. */
  resume(core: Core, sync: OpenSync): readonly LocalTransition[] {
    return (
      core.steps.get(sync) ??
      entry(core.steps, sync, () => this.run(core, { actor: sync.call.actor, verb: 'reply', subject: sync.key }, sync))
    );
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
      const action: Action = { actor: sync.call.actor, verb: isPure ? 'send' : 'commit', subject: sync.key };
      return { sync: isPure ? next : waiting, action };
    });
  }

  jump(core: Core, to: number): LocalTransition {
    return this.learn(core, `jump ${to}`, (world) => void advanceClock(world, to))[0] as LocalTransition;
  }

  /** Others' writes change nothing here, but a property may judge them. */
  witness(core: Core, writes: Writes): LocalTransition {
    const facts = this.judge.hears('write') ? writes.facts : NO_FACTS;
    return entry(core.steps, facts, () => [stepTo(core, facts)])[0] as LocalTransition;
  }

  /** Each way in which a fault can strike. One of a watch is given that watch's events, and strikes only it. */
  strike(
    core: Core,
    fault: Fault,
    center: Center,
    place?: number,
    events: readonly WatchEvent[] = [],
  ): readonly LocalTransition[] {
    const cause = `${fault.id} ${place ?? `@${center.id}`} ${events.map(({ hash }) => hash).join()}`;
    const prepare = (world: World): World => {
      informersOf(world)[place ?? -1]?.pending.push(...events.map(({ delta }) => delta));
      return Object.assign(world, { store: center.world.store });
    };
    const options = (world: World): Action[] => {
      const all = fault.options(prepare(world));
      if (place === undefined) return all;
      // Without the events again, looking makes no new core.
      const { kind, pending } = informersOf(world)[place] as Informer;
      pending.length -= events.length;
      return all.filter((action) => action.kind === kind);
    };
    const inject = (action: Action): LocalTransition =>
      this.take(core, cause + JSON.stringify(action), (world) => apply(prepare(world), action));
    return entry(core.steps, cause, () => this.cores.take(core, cause, options).result.map(inject));
  }

  /** Runs a sync up to its next request, once for each way to settle a tie. */
  private run(core: Core, action: Action, sync?: OpenSync): LocalTransition[] {
    const { actor, subject: key = '' } = action;
    const { to, facts, result } = this.cores.take(core, `${sync?.id} ${actor} ${key} ${action.choice}`, (world) => {
      const item = world.workQueues.get(actor)?.items.get(key) as WorkItem;
      const choice = openChoice(action.choice);
      if (sync) Object.assign(item, { log: [...sync.log], request: sync.call.request, reply: sync.reply });
      advance(world, item, choice);
      let next: OpenSync | undefined;
      if (item.stage === 'send' && item.request) {
        next = this.syncs.sync(key, item.log, this.centers.call(actor, item.request));
        if (sync && item.log.slice(sync.log.length + 1).every(isNarrowing)) this.goesOn.add(sync);
        moveTo(world, item, 'running');
        Object.assign(item, { log: [], request: undefined, live: undefined });
      }
      const others = action.choice === undefined ? (choice.options ?? []).filter((each) => each !== choice.made) : [];
      return { taken: { ...action, choice: choice.made }, next, others };
    });
    const others = result.others.flatMap((choice) => this.run(core, { ...action, choice }, sync));
    return [stepTo(to, facts, result.taken, result.next), ...others];
  }

  private learn(core: Core, cause: unknown, act: (world: World) => Action | undefined): readonly LocalTransition[] {
    return entry(core.steps, cause, () => [this.take(core, cause, act)]);
  }

  private take(core: Core, cause: unknown, act: (world: World) => Action | undefined): LocalTransition {
    const { to, facts, result } = this.cores.take(core, cause, act);
    return stepTo(to, facts, result);
  }
}
