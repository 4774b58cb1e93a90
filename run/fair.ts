// Runs a cluster with no lag and no faults until it rests, provably loops, or uses up its steps.
import { LoopWatch } from './loops.ts';
import { churnViolations, type Loop, noChurn } from '../invariants/workloads/no-churn.ts';
import { clusterSize } from '../model/environment/size.ts';
import { ADVANCE, fairAction, nextDeadline, SETTLE_HORIZON } from '../model/transitions.ts';
import type { Run } from './run.ts';

/** Running out of steps is never a violation. */
export type Outcome = 'rest' | 'livelock' | 'undecided';

export interface Pace {
  /** Asked before each step. Ends the run early, as `undecided`. */
  readonly stop?: (run: Run) => boolean;
}

const BASE_STEPS = 20_000;
const STEPS_PER_POD = 400;
/** A timer's sync may set another, so a suspected loop must outlast this many generations of timers. */
const TIMER_GENERATIONS = 3;
const CONFIRMING_LAPS = 3;

/** Fires the timers that a loop which never idles would starve: one deadline every few laps. */
class Confirmation {
  private deadlines: number[] = [];
  private generations = 0;

  /** Called after each lap. Gives the loops once nothing is left that could end them. */
  async lap(run: Run, watch: LoopWatch): Promise<Loop[] | undefined> {
    const { world } = run;
    const loops = [...watch.loops.values()];
    if (!loops.some((loop) => loop.quietLaps >= CONFIRMING_LAPS)) return undefined;
    this.deadlines = this.deadlines.filter((deadline) => deadline > world.now);
    if (this.deadlines.length === 0 && this.generations++ < TIMER_GENERATIONS) {
      this.deadlines = [...new Set(world.timers.map((timer) => timer.at))];
    }
    const deadline = this.deadlines.pop();
    if (deadline === undefined) return loops.filter((loop) => loop.quietLaps > 0);
    while (nextDeadline(world) <= deadline) await run.apply(ADVANCE);
    for (const loop of loops) loop.quietLaps = 0;
    return undefined;
  }
}

async function runFairly(run: Run, horizon: number, pace: Pace, done?: () => boolean): Promise<Outcome> {
  const { world, history } = run;
  let watch = new LoopWatch();
  const confirmation = new Confirmation();
  let begun = history.length;
  let limit = BASE_STEPS;
  for (let action = fairAction(world, horizon); action && !done?.(); action = fairAction(world, horizon)) {
    if (pace.stop?.(run)) return 'undecided';
    if (history.length - begun >= limit) {
      limit = BASE_STEPS + STEPS_PER_POD * clusterSize(world.store);
      if (history.length - begun >= limit) return 'undecided';
    }
    // A wait ends by itself, so only what loops while the clock stands still needs help.
    const waiting = world.waitUntil !== undefined;
    if (waiting && action === ADVANCE) [watch, begun] = [new LoopWatch(), history.length];

    // Awaiting only what is really pending keeps a run of the model alone free of microtasks.
    const pending = run.apply(action);
    if (pending instanceof Promise) await pending;

    if (!watch.observeStep(world, history.length)) continue;
    if (waiting) {
      await run.apply(ADVANCE);
      [watch, begun] = [new LoopWatch(), history.length];
      continue;
    }
    const loops = await confirmation.lap(run, watch);
    if (!loops) continue;
    for (const { violation, loop } of churnViolations(world, loops)) {
      run.report(noChurn.id, violation, { kind: 'livelock', loopsFrom: loop.lap[0], length: loop.lap[1] });
    }
    return 'livelock';
  }
  return 'rest';
}

/** Until nothing is due within 5 s. */
export function settle(run: Run, pace: Pace = {}): Promise<Outcome> {
  return runFairly(run, SETTLE_HORIZON, pace);
}

/** Until every timer has fired, or until `done`. */
export function runOut(run: Run, pace: Pace = {}, done?: () => boolean): Promise<Outcome> {
  return runFairly(run, Infinity, pace, done);
}
