// Visits every state within one set of bounds. Over all orders it goes breadth first, so the first failure is a shortest
// one, and a waiting state is only its path. Under a bound on delays it goes depth first, holding one path's worlds.
import type { Action } from '../../model/client/actions.ts';
import type { Run } from '../../run/run.ts';
import { Branch } from './branch.ts';
import { type Census, type Pacing, Recorder, type Start } from './census.ts';
import { mixText, pair } from './digest.ts';
import { fingerprinter } from './fingerprint.ts';
import { awaitsIdle, commutesWith, takeWatched } from './local.ts';
import { type Bounds, type Move, movesFrom, NOTHING_SPENT, type Spent, stillHeld } from './moves.ts';
import { isMirrored, type Twins, twinsAfter, twinsOf, unmirrored } from './symmetry.ts';

export interface VisitOptions extends Pacing {
  /** Looks only for this safety failure, in fewer than so many steps, and runs no ending. */
  readonly shorter?: Readonly<{ key: string; than: number }>;
  /** To test the reductions: `merging` takes every step by itself, and `all` also takes no two states for one. */
  readonly without?: 'merging' | 'all';
}

interface State {
  readonly parent: State | undefined;
  /** From the parent. */
  readonly actions: readonly Action[];
  readonly depth: number;
  /** Steps since the cluster was idle, or an ending showed that it can be. */
  busy: number;
  readonly spent: Spent;
  /** The process whose local step led here. */
  readonly only: string | undefined;
  /** The nodes that are still interchangeable. */
  readonly twins: Twins;
  readonly key: number;
  readonly monitors: number;
  /** The faults whose outcome the parent covers. */
  tried?: (action: Action) => boolean;
  /** Absent while it waits, or once a move has used it up. */
  run: Branch | undefined;
  /** Those left, last first. Absent until the state's turn comes. */
  moves: Move[] | undefined;
}

/** A loop that makes new names never returns to a state, so a long busy stretch is handed to the ending. */
const SUSPECT_AFTER = 300;
const MOVES_PER_PAUSE = 64;

function pathTo(state: State | undefined): Action[] {
  const parts: (readonly Action[])[] = [];
  for (; state; state = state.parent) parts.push(state.actions);
  return parts.reverse().flat();
}

export class Visit {
  /** Breadth first: every run of up to this many steps has been seen. */
  depth = 0;
  private readonly start: Start;
  private readonly recorder: Recorder;
  private readonly bounds: Bounds;
  private readonly census: Census;
  private readonly options: VisitOptions;
  private readonly breadthFirst: boolean;
  /** The fewest delays with which each state was reached. */
  private readonly seen = new Map<number, number>();
  /** Where each busy state's default step leads. */
  private readonly defaultSuccessors = new Map<number, number>();
  /** The actors that have met a tie. */
  private readonly choosers = new Set<string>();
  private root!: Branch;
  private fingerprint!: ReturnType<typeof fingerprinter>;

  constructor(start: Start, bounds: Bounds, census: Census, options: VisitOptions) {
    this.start = start;
    this.recorder = new Recorder(start, census, options, options.shorter?.key);
    this.bounds = bounds;
    this.census = census;
    this.options = options;
    this.breadthFirst = bounds.delays === Infinity;
  }

  /** Returns whether it saw every state. */
  async run(): Promise<boolean> {
    const { options, breadthFirst } = this;
    const booted = await this.start();
    await this.recorder.collect(booted, [], () => []);
    this.root = Branch.from(booted);
    this.fingerprint = fingerprinter(booted.checked);
    const first = this.enter(undefined, this.root.fork(), NOTHING_SPENT, undefined);
    let states = (await this.judge(first, true)) ? [first] : [];
    let waiting = [] as State[];
    for (let count = 1; ; count++) {
      if (options.stop()) return false;
      if (states.length === 0) {
        if (waiting.length === 0) return true;
        states = waiting.reverse();
        waiting = [];
        this.depth++;
      }
      const state = states.at(-1) as State;
      const isFirst = !state.moves;
      state.moves ??= this.movesOf(state);
      const move = state.moves.pop();
      const next = move && (await this.take(state, move, isFirst));
      if (state.moves.length === 0) {
        states.pop();
        state.run = undefined;
      }
      if (next && breadthFirst) next.run = undefined;
      if (next) (breadthFirst ? waiting : states).push(next);
      if (count % MOVES_PER_PAUSE === 0) await options.pause?.();
    }
  }

  private movesOf(state: State): Move[] {
    if (state.depth + 1 >= (this.options.shorter?.than ?? Infinity)) return [];
    const { spent, only, tried, twins } = state;
    const { world } = this.runOf(state);
    const moves = movesFrom(world, this.bounds, spent, only).reverse();
    if (moves.length === 1 || (!tried && twins.length === 0)) return moves;
    const isCovered = (action: Action, held: readonly string[]): boolean =>
      world.config.scenario.faults.includes(action.verb) &&
      (tried?.(action) === true || isMirrored(twinsAfter(twins, [], held), action));
    return moves.filter((move) => !move.actions.some((action) => isCovered(action, move.spent.held)));
  }

  private runOf(state: State): Branch {
    if (state.run) return state.run;
    const run = this.root.fork();
    for (const action of pathTo(state)) run.take(action);
    return (state.run = run.cleared());
  }

  /** Gives the state that the move leads to, if that is still to be visited. */
  private async take(from: State, move: Move, isDefault: boolean): Promise<State | undefined> {
    const { options, breadthFirst } = this;
    const moves = from.moves ?? [];
    const isBusy = this.runOf(from).world.agenda.tasks.length > 0;
    const usesUp = moves.length === 0 && !this.choosers.has(move.actions.at(-1)?.actor ?? '');
    const run = usesUp ? this.runOf(from) : this.runOf(from).fork();
    if (usesUp) from.run = undefined;

    const mayIdle = !options.shorter || awaitsIdle(run.world);
    let { spent } = move;
    let only: string | undefined;
    for (let next: Move | undefined = move; next; next = this.forced(run, spent)) {
      for (const action of next.actions) {
        const after = next.spent;
        const step = (): void => {
          const others = run.take(action);
          if (others.length === 0) return;
          const before = run.history.slice(0, -1);
          const twins = twinsAfter(from.twins, before, after.held);
          for (const other of unmirrored(twins, run.history.at(-1) as Action, others)) {
            this.choosers.add(action.actor);
            moves.push({ actions: [...before, other], spent: after });
          }
        };
        if (breadthFirst && !options.without) only = takeWatched(run.world, action, step, mayIdle);
        else step();
      }
      spent = stillHeld(run.world, next.spent);
    }
    const actions = [...run.history];
    if (run.findings.size > 0) await this.recorder.collect(run, actions, () => pathTo(from));
    else this.census.count(run);

    const state = this.enter(from, run, spent, only);
    const isPlain = isDefault && move.spent === from.spent && spent.delays === this.bounds.delays && !options.without;
    if (isPlain && actions.length === 1 && state.monitors === from.monitors)
      state.tried = commutesWith(run.world, actions[0] as Action, this.bounds.faults);
    const loops = isDefault && isBusy && !options.shorter && this.closesLoop(from.key, state.key);
    const isNew = this.isNew(state);
    return (isNew || loops) && (await this.judge(state, loops)) && isNew ? state : undefined;
  }

  /** A step with no alternative needs no state of its own. */
  private forced(run: Branch, spent: Spent): Move | undefined {
    const { world, history } = run;
    const { bounds } = this;
    if (spent.delays < bounds.delays || this.options.without || history.length >= SUSPECT_AFTER) return undefined;
    if (world.agenda.tasks.length === 0 || this.isPastBound(run)) return undefined;
    const [move, other] = movesFrom(world, bounds, spent);
    const action = other ? undefined : move?.actions[0];
    if (action?.verb !== 'sync') return action && move;
    // Runs that differ in the order of some events meet again before the next sync, and a tie needs a world to fork.
    return history.at(-1)?.verb !== 'sync' || this.choosers.has(action.actor) ? undefined : move;
  }

  private enter(parent: State | undefined, run: Branch, spent: Spent, local: string | undefined): State {
    const actions = [...run.history];
    const { world, monitors } = this.fingerprint(run.world);
    const key =
      this.options.without === 'all' ? this.census.steps : spent.held.reduce(mixText, pair(world, spent.jumps));
    const depth = (parent?.depth ?? 0) + actions.length;
    const busy = (parent?.busy ?? 0) + actions.length;
    const only = monitors === parent?.monitors ? local : undefined;
    const twins = parent ? twinsAfter(parent.twins, actions, []) : this.firstTwins(run);
    return { parent, actions, depth, busy, spent, only, twins, key, monitors, run: run.cleared(), moves: undefined };
  }

  private firstTwins({ world }: Run): Twins {
    return this.options.without ? [] : twinsOf(world.config.scenario, this.options.shorter?.key);
  }

  /** A state from which every step is tried stands for the same one with fewer. */
  private isNew({ key, only, spent }: State): boolean {
    if (only !== undefined && this.seen.has(key)) return false;
    const id = only === undefined ? key : mixText(key, only);
    const delays = this.seen.get(id);
    if (delays !== undefined && delays <= spent.delays) return false;
    if (delays === undefined) this.census.states++;
    this.seen.set(id, spent.delays);
    return true;
  }

  /** A loop that does return to a state would otherwise pass for one that was seen to its end. */
  private closesLoop(from: number, to: number): boolean {
    for (let key: number | undefined = to; key !== undefined; key = this.defaultSuccessors.get(key))
      if (key === from) return true;
    this.defaultSuccessors.set(from, to);
    return false;
  }

  /** Runs the fair ending from a state that is idle, suspect or past the bounds. Returns whether the search may go on from it. */
  private async judge(state: State, isSuspect: boolean): Promise<boolean> {
    const { census, options } = this;
    const isIdle = this.runOf(state).world.agenda.tasks.length === 0;
    const isInside = !this.isPastBound(this.runOf(state));
    if (options.shorter || (isInside && !isIdle && !isSuspect && state.busy < SUSPECT_AFTER)) return isInside;
    state.busy = 0;
    const outcome = await this.recorder.end(this.runOf(state).fork(), () => pathTo(state));
    if (!outcome) return false;
    const isEndless = outcome !== 'rest' && !isIdle && isInside;
    if (outcome === 'undecided' || isEndless) census.undecided++;
    return isInside && !isEndless;
  }

  private isPastBound({ world }: Run): boolean {
    return world.store.created - this.root.world.store.created > this.bounds.creates;
  }
}
