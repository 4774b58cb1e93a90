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

export interface Center {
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
  readonly moves: CenterMove[];
}

/** What one move wrote. There is one for each distinct list. */
export interface Writes {
  readonly facts: readonly FactOf<'write'>[];
}

export interface CenterMove {
  readonly to: Center;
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
  readonly move: CenterMove | undefined;
  /** It binds a pod to a node that has an earlier twin. */
  readonly isMirrored: boolean;
}

const HIDDEN: PropertyDescriptor = {
  get() {
    throw new Coupled('a property looks into a process');
  },
};
const NO_PROCESSES = { processes: HIDDEN, workQueues: HIDDEN, machines: HIDDEN, timers: HIDDEN, agenda: HIDDEN };

export class Centers {
  readonly first: Center;
  private readonly values: Values;
  private readonly shared: Shared;
  private readonly checked: readonly Property[];
  private readonly centers = new Map<number, Center>();
  private readonly writes = new Map<number, Writes>();
  private readonly replies = new Map<number, Reply>();
  private readonly calls = new Map<number, Call>();
  private readonly strikes = new Map<Center, Map<Action, CenterMove>>();

  constructor(shared: Shared, twins: Twins) {
    const { booted, checked, values } = (this.shared = shared);
    this.values = values;
    this.checked = checked.filter(judgesStore);
    const world = fork(booted);
    for (const name of [...world.processes.keys()]) stopProcess(world, name);
    for (const map of [world.machines, world.watchers]) map.clear();
    for (const id of world.monitors.keys()) if (!this.checked.some((each) => each.id === id)) world.monitors.delete(id);
    for (const { objects } of world.store.tables.values()) for (const object of objects.values()) values.adopt(object);
    this.first = this.centerOf(world, { depth: 0, jumps: 0, twins, gone: new Map() });
  }

  call(actor: string, request: Request, fate?: Fate): Call {
    return entry(this.calls, this.values.hash([actor, request, fate]), () => ({ actor, request, fate }));
  }

  answer(center: Center, call: Call): Answer {
    return center.answers.get(call) ?? entry(center.answers, call, () => this.serve(center, call));
  }

  /** The faults that only send requests. */
  faults(center: Center): ReadonlyMap<Action, CenterMove> {
    return entry(this.strikes, center, () => {
      const faults = faultsOn('store', center.world, this.shared.bounds);
      const actions = faults.flatMap((fault) => faultOptions(center.world, fault));
      return new Map(actions.map((action) => [action, this.move(center, (world) => void apply(world, action))]));
    });
  }

  /** Counts a fault that struck a process. */
  count(center: Center, fault: FaultAction): CenterMove {
    return this.move(center, (world) => void world.injected.push(fault), twinsAfter(center.twins, [fault], []));
  }

  jump(center: Center, to: number): CenterMove {
    const known = center.moves.find((move) => move.to.jumps > center.jumps && move.to.world.now === to);
    return known ?? this.move(center, (world) => void (world.now = to), center.twins, center.jumps + 1);
  }

  private serve(center: Center, { actor, request, fate }: Call): Answer {
    const world = this.open(center);
    if (fate) world.injected.push({ actor, verb: fate });
    if (fate === 'request-fails') world.facts.push({ type: 'request', actor, request, reply: UNAVAILABLE, fate });
    else send(world, actor, request, undefined, fate);
    const gone = renumber(world, center.gone, this.shared);
    const alarms = this.judge(world);
    const served = world.facts.find((fact) => fact.type === 'request')?.reply ?? UNAVAILABLE;
    const told = fate === 'reply-lost' ? TIMED_OUT : served;
    const reply = entry(this.replies, this.values.hash(told), () => told);
    const isQuiet = !fate && alarms.length === 0 && !world.facts.some(({ type }) => type === 'write');
    if (isQuiet && this.hash(world) === this.hash(center.world)) return { reply, move: undefined, isMirrored: false };
    const named = { actor, choice: request.verb === 'bind' ? request.node : undefined };
    const twins = twinsAfter(center.twins, [named], []);
    const move = this.close(center, world, { twins, gone, jumps: center.jumps }, alarms);
    return { reply, move, isMirrored: isMirrored(center.twins, named) };
  }

  private move(center: Center, act: (world: World) => void, twins = center.twins, jumps = center.jumps): CenterMove {
    const world = this.open(center);
    act(world);
    const gone = renumber(world, center.gone, this.shared);
    return this.close(center, world, { twins, gone, jumps }, this.judge(world));
  }

  private open(center: Center): World {
    this.shared.census.steps++;
    return fork(center.world);
  }

  private close(
    center: Center,
    world: World,
    rest: Pick<Center, 'twins' | 'gone' | 'jumps'>,
    alarms: string[],
  ): CenterMove {
    if (world.processes.size + world.machines.size > 0) throw new Coupled('a fault starts a process');
    const facts = world.facts.filter((fact) => fact.type === 'write');
    const writes = entry(this.writes, this.values.hash(facts), () => ({ facts }));
    const to = this.centerOf(world, { ...rest, depth: center.depth + 1 });
    const isSame = (move: CenterMove): boolean =>
      move.to === to && move.writes === writes && move.alarms.join() === alarms.join();
    const known = center.moves.find(isSame);
    if (!known) center.moves.push({ to, writes, alarms });
    return known ?? (center.moves.at(-1) as CenterMove);
  }

  private hash(world: World): number {
    return pair(this.values.hashWorld(world), this.values.hashMonitors(this.checked, world.monitors));
  }

  private centerOf(world: World, rest: Pick<Center, 'depth' | 'twins' | 'gone' | 'jumps'>): Center {
    world.facts = [];
    world.store.history.length = 0;
    world.store.revision = REVISION;
    const { depth, jumps, twins, gone } = rest;
    const hash = pair(this.hash(world), this.values.hash([depth, jumps, twins.join(' '), [...gone].sort().join()]));
    return entry(this.centers, hash, () => ({
      id: this.centers.size,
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
