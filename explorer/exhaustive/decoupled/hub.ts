// The part of a world that the processes share: the store, the clock and the faults so far. Each of its states exists
// once, and serves each request once.
import type { Property } from '../../../invariants/property.ts';
import type { Reply, Request } from '../../../model/apiserver/requests.ts';
import type { Action, FaultAction } from '../../../model/client/actions.ts';
import { send } from '../../../model/client/cluster.ts';
import type { FactOf } from '../../../model/client/facts.ts';
import { stopProcess } from '../../../model/client/process.ts';
import { TIMED_OUT, UNAVAILABLE } from '../../../model/client/sync.ts';
import type { World } from '../../../model/environment/world.ts';
import { fork } from '../../../model/fork.ts';
import { apply, faultOptions } from '../../../model/transitions.ts';
import { pair } from '../digest.ts';
import { isMirrored, type Twins, twinsAfter } from '../symmetry.ts';
import { Coupled, faultsOn } from './coupled.ts';
import { judgeFacts } from './judging.ts';
import type { Shared } from './shared.ts';
import { entry, type Values } from './values.ts';
import { type Gone, renumber, REVISION } from './versions.ts';
import { judgesStore } from './separable.ts';

export interface Hub {
  readonly id: number;
  /** It has no process and no machine. */
  readonly world: World;
  /** The moves that lead here. No two depths share a state, so a loop cannot pass for a search that has ended. */
  readonly depth: number;
  readonly jumps: number;
  /** The nodes that no bind or fault has named. */
  readonly twins: Twins;
  readonly gone: Gone;
  readonly answers: Map<Call, Answer>;
  /** Those that are known so far. */
  readonly moves: HubMove[];
}

/** What one move wrote. There is one for each distinct list. */
export interface Writes {
  readonly facts: readonly FactOf<'write'>[];
}

export interface HubMove {
  readonly to: Hub;
  readonly writes: Writes;
  /** The keys of the failures that it shows. */
  readonly alarms: readonly string[];
}

export type Fate = 'request-fails' | 'reply-lost';

/** There is one for each distinct request. */
export interface Call {
  readonly actor: string;
  readonly request: Request;
  readonly fate: Fate | undefined;
}

export interface Answer {
  /** One for each distinct reply. */
  readonly reply: Reply;
  /** Absent if it changed nothing, and so is a step of the sender alone. */
  readonly move: HubMove | undefined;
  /** It binds a pod to a node that has an earlier twin. */
  readonly isMirrored: boolean;
}

const HIDDEN: PropertyDescriptor = {
  get() {
    throw new Coupled('a property looks into a process');
  },
};
const NO_PROCESSES = { processes: HIDDEN, workQueues: HIDDEN, machines: HIDDEN, timers: HIDDEN, agenda: HIDDEN };

export class Hubs {
  readonly first: Hub;
  private readonly values: Values;
  private readonly shared: Shared;
  private readonly checked: readonly Property[];
  private readonly hubs = new Map<number, Hub>();
  private readonly writes = new Map<number, Writes>();
  private readonly replies = new Map<number, Reply>();
  private readonly calls = new Map<number, Call>();
  private readonly strikes = new Map<Hub, Map<Action, HubMove>>();

  constructor(shared: Shared, twins: Twins) {
    const { booted, checked, values } = (this.shared = shared);
    this.values = values;
    this.checked = checked.filter(judgesStore);
    const world = fork(booted);
    for (const name of [...world.processes.keys()]) stopProcess(world, name);
    for (const map of [world.machines, world.watchers]) map.clear();
    for (const id of world.monitors.keys()) if (!this.checked.some((each) => each.id === id)) world.monitors.delete(id);
    for (const { objects } of world.store.tables.values()) for (const object of objects.values()) values.adopt(object);
    this.first = this.hubOf(world, { depth: 0, jumps: 0, twins, gone: new Map() });
  }

  call(actor: string, request: Request, fate?: Fate): Call {
    return entry(this.calls, this.values.hash([actor, request, fate]), () => ({ actor, request, fate }));
  }

  answer(hub: Hub, call: Call): Answer {
    return hub.answers.get(call) ?? entry(hub.answers, call, () => this.serve(hub, call));
  }

  /** The faults that only send requests. */
  faults(hub: Hub): ReadonlyMap<Action, HubMove> {
    return entry(this.strikes, hub, () => {
      const faults = faultsOn('store', hub.world, this.shared.bounds);
      const actions = faults.flatMap((fault) => faultOptions(hub.world, fault));
      return new Map(actions.map((action) => [action, this.move(hub, (world) => void apply(world, action))]));
    });
  }

  /** Counts a fault that struck a process. */
  count(hub: Hub, fault: FaultAction): HubMove {
    return this.move(hub, (world) => void world.injected.push(fault), twinsAfter(hub.twins, [fault], []));
  }

  jump(hub: Hub, to: number): HubMove {
    const known = hub.moves.find((move) => move.to.jumps > hub.jumps && move.to.world.now === to);
    return known ?? this.move(hub, (world) => void (world.now = to), hub.twins, hub.jumps + 1);
  }

  private serve(hub: Hub, { actor, request, fate }: Call): Answer {
    const world = this.open(hub);
    if (fate) world.injected.push({ actor, verb: fate });
    if (fate === 'request-fails') world.facts.push({ type: 'request', actor, request, reply: UNAVAILABLE, fate });
    else send(world, actor, request, undefined, fate);
    const gone = renumber(world, hub.gone, this.shared);
    const alarms = this.judge(world);
    const served = world.facts.find((fact) => fact.type === 'request')?.reply ?? UNAVAILABLE;
    const told = fate === 'reply-lost' ? TIMED_OUT : served;
    const reply = entry(this.replies, this.values.hash(told), () => told);
    const isQuiet = !fate && alarms.length === 0 && !world.facts.some(({ type }) => type === 'write');
    if (isQuiet && this.hash(world) === this.hash(hub.world)) return { reply, move: undefined, isMirrored: false };
    const named = { actor, choice: request.verb === 'bind' ? request.node : undefined };
    const twins = twinsAfter(hub.twins, [named], []);
    const move = this.close(hub, world, { twins, gone, jumps: hub.jumps }, alarms);
    return { reply, move, isMirrored: isMirrored(hub.twins, named) };
  }

  private move(hub: Hub, act: (world: World) => void, twins = hub.twins, jumps = hub.jumps): HubMove {
    const world = this.open(hub);
    act(world);
    const gone = renumber(world, hub.gone, this.shared);
    return this.close(hub, world, { twins, gone, jumps }, this.judge(world));
  }

  private open(hub: Hub): World {
    this.shared.census.steps++;
    return fork(hub.world);
  }

  private close(hub: Hub, world: World, rest: Pick<Hub, 'twins' | 'gone' | 'jumps'>, alarms: string[]): HubMove {
    if (world.processes.size + world.machines.size > 0) throw new Coupled('a fault starts a process');
    const facts = world.facts.filter((fact) => fact.type === 'write');
    const writes = entry(this.writes, this.values.hash(facts), () => ({ facts }));
    const to = this.hubOf(world, { ...rest, depth: hub.depth + 1 });
    const isSame = (move: HubMove): boolean =>
      move.to === to && move.writes === writes && move.alarms.join() === alarms.join();
    const known = hub.moves.find(isSame);
    if (!known) hub.moves.push({ to, writes, alarms });
    return known ?? (hub.moves.at(-1) as HubMove);
  }

  private hash(world: World): number {
    return pair(this.values.hashWorld(world), this.values.hashMonitors(this.checked, world.monitors));
  }

  private hubOf(world: World, rest: Pick<Hub, 'depth' | 'twins' | 'gone' | 'jumps'>): Hub {
    world.facts = [];
    world.store.history.length = 0;
    world.store.revision = REVISION;
    const { depth, jumps, twins, gone } = rest;
    const hash = pair(this.hash(world), this.values.hash([depth, jumps, twins.join(' '), [...gone].sort().join()]));
    return entry(this.hubs, hash, () => ({
      id: this.hubs.size,
      world,
      depth,
      jumps,
      twins,
      gone,
      answers: new Map(),
      moves: [],
    }));
  }

  private judge(world: World): string[] {
    return judgeFacts(this.checked, Object.create(world, NO_PROCESSES) as World, world.facts, this.shared.census);
  }
}
