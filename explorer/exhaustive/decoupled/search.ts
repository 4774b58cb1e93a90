// Every interleaving, with the processes decoupled. docs/exhaustive.md has the argument. The words:
//   hub     what the processes share: the store, the clock and the faults so far. A `move` changes it.
//   spoke   one process's part in the search.
//   core    a process without its syncs under way and the events on their way to it: its caches, the time and a `frame`.
//   mind    a core, with the `notes` that the properties keep on it.
//   spot    a mind and its `lag`, with each set of syncs that it may have under way.
//   spread  all the spots that one process can be in after one sequence of moves.
// A state is a hub and one spread for each process, and stands for all their combinations. The search goes breadth
// first over the moves.
import type { Action } from '../../../model/client/actions.ts';
import type { Run } from '../../../run/run.ts';
import { Branch } from '../branch.ts';
import { type Census, type Pacing, Recorder, type Start } from '../census.ts';
import { pair } from '../digest.ts';
import type { Bounds } from '../moves.ts';
import { twinsOf } from '../symmetry.ts';
import { Coupled, requireDecoupled } from './coupled.ts';
import { type Hub, type HubMove, Hubs } from './hub.ts';
import { maySpin } from './spinning.ts';
import { Spoke } from './spoke.ts';
import type { Mind, Spot, Spread } from './spread.ts';
import { widest } from './subsume.ts';
import { anyState, type Path, type Pick, trace } from './trace.ts';
import { entry, Values } from './values.ts';

interface State {
  readonly path: Path | undefined;
  readonly hub: Hub;
  readonly spreads: readonly Spread[];
}

/** Thrown to leave a spread half filled. */
class Stopped extends Error {}

/** A longer run is taken for a loop, which the search over whole worlds can tell. */
const MOST_MOVES = 300;

function isIdle({ mind, lag, syncs }: Spot): boolean {
  return lag.isNone && syncs[0]?.all.length === 0 && mind.core.frame.world.agenda.tasks.length === 0;
}

export class DecoupledSearch {
  private readonly bounds: Bounds;
  private readonly census: Census;
  private readonly pacing: Pacing;
  private readonly recorder: Recorder;
  private readonly booted: Run;
  private readonly root: Branch;
  private readonly hubs: Hubs;
  private readonly spokes: readonly Spoke[];
  private readonly ended = new Set<number>();
  /** Those of the next depth, by hash. */
  private spreads = new Map<number, Spread>();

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
    this.hubs = new Hubs(shared, twinsOf(world.config.scenario));
    this.spokes = [...world.processes.keys()].map((name) => new Spoke(name, this.hubs, shared));
  }

  /** Returns whether it saw every state. Throws `Coupled` if it turns out that it cannot. */
  async run(): Promise<boolean> {
    try {
      await this.recorder.collect(this.booted, [], () => []);
      const outcome = await this.recorder.end(this.root.fork(), () => []);
      if (outcome && outcome !== 'rest' && !this.pacing.stop()) throw new Coupled('a run does not come to rest');
      for (let states = [await this.first()]; states.length > 0;) states = await this.deepen(states);
      if (this.spokes.some(({ steps }) => maySpin(steps.cores.all()))) throw new Coupled('a process may never rest');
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
    const spreads: Spread[] = [];
    for (const spoke of this.spokes) spreads.push(await spoke.first(false));
    return this.confirmAlarms({ path: undefined, hub: this.hubs.first, spreads });
  }

  /** Uses up the states of one depth, and gives those of the next. */
  private async deepen(states: State[]): Promise<State[]> {
    const waiting = new Map<number, State>();
    this.spreads = new Map();
    for (let state = states.pop(); state; state = states.pop()) {
      await this.pause();
      this.census.states++;
      await this.endIdle(state);
      for (const [move, by] of this.movesFrom(state)) {
        const next = await this.successor(state, move, by);
        const hash = next.spreads.reduce((sum, spread) => pair(sum, spread.hash), 0);
        if (!waiting.has(hash)) waiting.set(hash, next);
      }
    }
    const byHub = new Map<Hub, State[]>();
    for (const state of waiting.values()) entry(byHub, state.hub, () => []).push(state);
    const kept: State[][] = [];
    for (const alike of byHub.values()) {
      await this.pause();
      kept.push(widest(alike));
    }
    return kept.flat().reverse();
  }

  /** Each with who makes it. */
  private movesFrom({ hub, spreads }: State): [HubMove, Path['by']][] {
    const moves: [HubMove, Path['by']][] = [];
    const deadline = Math.min(...spreads.map((spread) => spread.deadline));
    for (const [place, spread] of spreads.entries()) {
      spread.moves ??= (this.spokes[place] as Spoke).moves(spread);
      for (const move of spread.moves.keys()) if (move.to.world.now <= deadline) moves.push([move, place]);
    }
    if (hub.world.injected.length < this.bounds.faults)
      for (const [fault, move] of this.hubs.faults(hub)) moves.push([move, fault]);
    return moves;
  }

  private async successor(from: State, move: HubMove, by: Path['by']): Promise<State> {
    const hub = move.to;
    // The ending would have to run from every combination.
    if (hub.world.store.created - this.root.world.store.created > this.bounds.creates || hub.depth > MOST_MOVES)
      throw new Coupled('too many creates or moves');
    const spreads: Spread[] = [];
    for (const [place, spread] of from.spreads.entries()) {
      const seeds = place === by ? spread.moves?.get(move) : undefined;
      let next = spread.next.get(seeds ?? move);
      if (!next) {
        const filled = await (this.spokes[place] as Spoke).next(spread, move, seeds);
        spread.next.set(seeds ?? move, (next = entry(this.spreads, pair(filled.hash, place), () => filled)));
      }
      spreads.push(next);
    }
    return this.confirmAlarms({ path: { before: from.path, move, by }, hub, spreads });
  }

  /** Records its new failures. That must not wait for its turn, since another state may come to stand for it. */
  private async confirmAlarms(state: State): Promise<State> {
    const { path, spreads } = state;
    for (const key of path?.move.alarms ?? []) await this.confirm(key, path, anyState);
    for (const [place, { alarms }] of spreads.entries()) {
      for (const key of alarms.keys())
        await this.confirm(key, path, (spread, at) => (at === place ? spread.alarms.get(key) : anyState(spread, at)));
    }
    return state;
  }

  /** A failure counts only as a run of the whole world shows it. */
  private async confirm(key: string, path: Path | undefined, pick: Pick): Promise<void> {
    if (this.census.failures.has(key)) return;
    const actions = await trace(this.spokes, path, pick);
    await this.recorder.collect(this.replay(actions), actions, () => []);
    if (!this.census.failures.has(key)) throw new Coupled(`a process failed ${key} apart, and not among the others`);
  }

  /** Runs the fair ending from each new combination of idle processes. */
  private async endIdle({ path, hub, spreads }: State): Promise<void> {
    let combinations: Mind[][] = [[]];
    for (const { spots } of spreads) {
      const idle = spots.filter(isIdle);
      if (idle.length === 0) return;
      combinations = combinations.flatMap((minds) => idle.map(({ mind }) => [...minds, mind]));
    }
    for (const minds of combinations) {
      const hash = minds.reduce((sum, { id }) => pair(sum, id), hub.id);
      if (this.ended.has(hash)) continue;
      this.ended.add(hash);
      await this.pause();
      const pick: Pick = ({ spots }, at) => spots.find((spot) => spot.mind === minds[at] && isIdle(spot))?.trails?.[0];
      const actions = await trace(this.spokes, path, pick);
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
