// Every interleaving, by decoupled search over a star: the processes are leaves, which meet only at the center.
// explorer/exhaustive/README.md has the argument.
//   center          what the processes share: the store, the clock and the faults so far. A `move` changes it.
//   leaf            one process's part in the search.
//   core            a process's caches, its time and other memory (`frame`), without syncs and events under way.
//   monitored core  a core, with the `notes` that the properties keep on it.
//   group           a monitored core and its `lag`, with each set of syncs that it may have under way.
//   state set       all the groups that one process can be in after one sequence of moves.
// A decoupled state is a center and one state set for each process, and stands for all their combinations. The search
// goes breadth first over the moves.
import type { Action } from '../../../model/client/actions.ts';
import type { Run } from '../../../run/run.ts';
import { Branch } from '../branch.ts';
import { type Census, type Pacing, Recorder, type Start } from '../census.ts';
import { pair } from '../digest.ts';
import type { Bounds } from '../moves.ts';
import { twinsOf } from '../symmetry.ts';
import { Coupled, requireDecoupled } from './coupled.ts';
import { type Center, type CenterMove, Centers } from './center.ts';
import { maySpin } from './spinning.ts';
import { Leaf } from './leaf.ts';
import type { MonitoredCore, StateGroup, StateSet } from './state-set.ts';
import { widest } from './subsume.ts';
import { anyState, type Path, type Pick, trace } from './trace.ts';
import { entry, Values } from './values.ts';

interface State {
  readonly path: Path | undefined;
  readonly center: Center;
  readonly stateSets: readonly StateSet[];
}

/** Thrown to leave a state set half filled. */
class Stopped extends Error {}

/** A longer run is taken for a loop, which the search over whole worlds can tell. */
const MOST_MOVES = 300;

function isIdle({ monitored, lag, syncs }: StateGroup): boolean {
  return lag.isNone && syncs[0]?.all.length === 0 && monitored.core.frame.world.agenda.tasks.length === 0;
}

export class DecoupledSearch {
  private readonly bounds: Bounds;
  private readonly census: Census;
  private readonly pacing: Pacing;
  private readonly recorder: Recorder;
  private readonly booted: Run;
  private readonly root: Branch;
  private readonly centers: Centers;
  private readonly leaves: readonly Leaf[];
  private readonly ended = new Set<number>();
  /** Those of the next depth, by hash. */
  private stateSets = new Map<number, StateSet>();

  constructor(start: Start, booted: Run, bounds: Bounds, census: Census, pacing: Pacing) {
    const { world, checked } = booted;
    requireDecoupled(world, checked, bounds);
    this.booted = booted;
    this.bounds = bounds;
    this.census = census;
    this.pacing = pacing;
    this.recorder = new Recorder(start, census, pacing);
    this.root = Branch.from(booted);
    const shared = { booted: world, checked, bounds, census, values: new Values(), pause: () => this.pause() };
    this.centers = new Centers(shared, twinsOf(world.config.scenario));
    this.leaves = [...world.processes.keys()].map((name) => new Leaf(name, this.centers, shared));
  }

  /** Returns whether it saw every state. Throws `Coupled` if it turns out that it cannot. */
  async run(): Promise<boolean> {
    try {
      await this.recorder.collect(this.booted, [], () => []);
      const outcome = await this.recorder.end(this.root.fork(), () => []);
      if (outcome && outcome !== 'rest' && !this.pacing.stop()) throw new Coupled('a run does not come to rest');
      for (let states = [await this.first()]; states.length > 0;) states = await this.deepen(states);
      if (this.leaves.some(({ steps }) => maySpin(steps.cores.all()))) throw new Coupled('a process may never rest');
      return !this.pacing.stop();
    } catch (thrown) {
      if (thrown instanceof Stopped) return false;
      throw thrown;
    }
  }

  private async pause(): Promise<void> {
    await this.pacing.pause?.();
    if (this.pacing.stop()) throw new Stopped();
  }

  private async first(): Promise<State> {
    const stateSets: StateSet[] = [];
    for (const leaf of this.leaves) stateSets.push(await leaf.first(false));
    return this.confirmAlarms({ path: undefined, center: this.centers.first, stateSets });
  }

  /** Uses up the states of one depth, and gives those of the next. */
  private async deepen(states: State[]): Promise<State[]> {
    const waiting = new Map<number, State>();
    this.stateSets = new Map();
    for (let state = states.pop(); state; state = states.pop()) {
      await this.pause();
      this.census.states++;
      await this.endIdle(state);
      for (const [move, by] of this.movesFrom(state)) {
        const next = await this.successor(state, move, by);
        const hash = next.stateSets.reduce((sum, stateSet) => pair(sum, stateSet.hash), 0);
        if (!waiting.has(hash)) waiting.set(hash, next);
      }
    }
    const byCenter = new Map<Center, State[]>();
    for (const state of waiting.values()) entry(byCenter, state.center, () => []).push(state);
    const kept: State[][] = [];
    for (const alike of byCenter.values()) {
      await this.pause();
      kept.push(widest(alike));
    }
    return kept.flat().reverse();
  }

  /** Each with who makes it. */
  private movesFrom({ center, stateSets }: State): [CenterMove, Path['by']][] {
    const moves: [CenterMove, Path['by']][] = [];
    const deadline = Math.min(...stateSets.map((stateSet) => stateSet.deadline));
    for (const [place, stateSet] of stateSets.entries()) {
      stateSet.moves ??= (this.leaves[place] as Leaf).moves(stateSet);
      for (const move of stateSet.moves.keys()) if (move.to.world.now <= deadline) moves.push([move, place]);
    }
    if (center.world.injected.length < this.bounds.faults)
      for (const [fault, move] of this.centers.faults(center)) moves.push([move, fault]);
    return moves;
  }

  private async successor(from: State, move: CenterMove, by: Path['by']): Promise<State> {
    const center = move.to;
    // The ending would have to run from every combination.
    if (center.world.store.created - this.root.world.store.created > this.bounds.creates || center.depth > MOST_MOVES)
      throw new Coupled('too many creates or moves');
    const stateSets: StateSet[] = [];
    for (const [place, stateSet] of from.stateSets.entries()) {
      const arrivals = place === by ? stateSet.moves?.get(move) : undefined;
      let next = stateSet.next.get(arrivals ?? move);
      if (!next) {
        const filled = await (this.leaves[place] as Leaf).next(stateSet, move, arrivals);
        stateSet.next.set(arrivals ?? move, (next = entry(this.stateSets, pair(filled.hash, place), () => filled)));
      }
      stateSets.push(next);
    }
    return this.confirmAlarms({ path: { before: from.path, move, by }, center, stateSets });
  }

  /** Records its new failures. That must not wait for its turn, since another state may come to stand for it. */
  private async confirmAlarms(state: State): Promise<State> {
    const { path, stateSets } = state;
    for (const key of path?.move.alarms ?? []) await this.confirm(key, path, anyState);
    for (const [place, { alarms }] of stateSets.entries()) {
      for (const key of alarms.keys())
        await this.confirm(key, path, (stateSet, at) =>
          at === place ? stateSet.alarms.get(key) : anyState(stateSet, at),
        );
    }
    return state;
  }

  /** A failure counts only as a run of the whole world shows it. */
  private async confirm(key: string, path: Path | undefined, pick: Pick): Promise<void> {
    if (this.census.failures.has(key)) return;
    const actions = await trace(this.leaves, path, pick);
    await this.recorder.collect(this.replay(actions), actions, () => []);
    if (!this.census.failures.has(key)) throw new Coupled(`a process failed ${key} apart, and not among the others`);
  }

  /** Runs the fair ending from each new combination of idle processes. */
  private async endIdle({ path, center, stateSets }: State): Promise<void> {
    let combinations: MonitoredCore[][] = [[]];
    for (const { groups } of stateSets) {
      const idle = groups.filter(isIdle);
      if (idle.length === 0) return;
      combinations = combinations.flatMap((monitoredCores) =>
        idle.map(({ monitored }) => [...monitoredCores, monitored]),
      );
    }
    for (const monitoredCores of combinations) {
      const hash = monitoredCores.reduce((sum, { id }) => pair(sum, id), center.id);
      if (this.ended.has(hash)) continue;
      this.ended.add(hash);
      await this.pause();
      const pick: Pick = ({ groups }, at) =>
        groups.find((group) => group.monitored === monitoredCores[at] && isIdle(group))?.backtraces?.[0];
      const actions = await trace(this.leaves, path, pick);
      const run = this.replay(actions);
      if (run.world.agenda.tasks.length > 0) throw new Coupled('the processes were idle apart, and are not together');
      await this.recorder.collect(run, actions, () => []);
      if ((await this.recorder.end(run.cleared(), () => actions)) === 'undecided') this.census.undecided++;
    }
  }

  private replay(actions: readonly Action[]): Branch {
    const run = this.root.fork();
    for (const action of actions) run.take(action);
    return run;
  }
}
