// Runs a cluster with no lag and no faults until it rests, provably loops, or uses up its steps.
import { LoopWatch } from './loops.ts';
import { churnViolations, type Loop, noChurn } from '../invariants/workloads/no-churn.ts';
import { workloadIdOf } from '../model/apiserver/ownership.ts';
import type { Action } from '../model/client/actions.ts';
import type { Task } from '../model/client/agenda.ts';
import { USER_CONTROLLER } from '../model/client/user-controller.ts';
import { clusterSize } from '../model/environment/size.ts';
import type { World } from '../model/environment/world.ts';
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
    run.isInLoop = true;
    while (nextDeadline(world) <= deadline) await run.apply(ADVANCE);
    run.isInLoop = false;
    for (const loop of loops) loop.quietLaps = 0;
    return undefined;
  }
}

/** The syncs that keep confirmed loops going. While they get no turn, the rest of the cluster can come to rest. */
class Suspension {
  readonly workloads = new Set<string>();
  private readonly lapping = new Set<string>();
  private readonly suspended = new Set<string>();

  readonly allows = ({ verb, item }: Task): boolean =>
    verb !== 'sync' || !this.suspended.has(`${item?.workQueue.actor} ${item?.key}`);

  lapped({ actor, subject }: Action): void {
    this.lapping.add(`${actor} ${subject}`);
  }

  /** Gives whether that can end the loops. The user's controller works on all its objects in one process. */
  suspend({ store }: World, loops: readonly Loop[]): boolean {
    const before = this.suspended.size;
    for (const sync of this.lapping) this.suspended.add(sync);
    for (const { subject } of loops) this.workloads.add(workloadIdOf(store, subject));
    return this.suspended.size > before && !loops.some(({ writers }) => writers.has(USER_CONTROLLER));
  }
}

interface Until {
  readonly horizon: number;
  readonly done?: () => boolean;
  /** With it, a loop is suspended and the run goes on. */
  readonly suspension?: Suspension;
}

async function runFairly(run: Run, pace: Pace, { horizon, done, suspension }: Until): Promise<Outcome> {
  const { world, history } = run;
  const next = (): Action | undefined =>
    fairAction(world, horizon, suspension?.workloads.size ? suspension.allows : undefined);
  let watch = new LoopWatch();
  let confirmation = new Confirmation();
  let begun = history.length;
  let limit = BASE_STEPS;
  for (let action = next(); action && !done?.(); action = next()) {
    if (pace.stop?.(run)) return 'undecided';
    if (history.length - begun >= limit) {
      limit = BASE_STEPS + STEPS_PER_POD * clusterSize(world.store);
      if (history.length - begun >= limit) return 'undecided';
    }
    // A wait ends by itself, so only what loops while the clock stands still needs help.
    const waiting = world.waitUntil !== undefined;
    if (waiting && action === ADVANCE) {
      watch = new LoopWatch();
      begun = history.length;
    }

    // Awaiting only what is really pending keeps a run of the model alone free of microtasks.
    const pending = run.apply(action);
    if (pending instanceof Promise) await pending;

    if (!watch.observeStep(world, history.length)) continue;
    if (waiting) {
      await run.apply(ADVANCE);
      watch = new LoopWatch();
      begun = history.length;
      continue;
    }
    suspension?.lapped(action);
    const loops = await confirmation.lap(run, watch);
    if (!loops) continue;
    for (const { violation, loop } of churnViolations(world, loops)) {
      run.report(noChurn.id, violation, { kind: 'livelock', loopsFrom: loop.lap[0], length: loop.lap[1] });
    }
    if (!suspension?.suspend(world, [...watch.loops.values()])) return 'livelock';
    watch = new LoopWatch();
    confirmation = new Confirmation();
    begun = history.length;
  }
  return 'rest';
}

/** Until nothing is due within 5 s. */
export function settle(run: Run, pace: Pace = {}): Promise<Outcome> {
  return runFairly(run, pace, { horizon: SETTLE_HORIZON });
}

/** Until every timer has fired, or until `done`. */
export function runOut(run: Run, pace: Pace = {}, done?: () => boolean): Promise<Outcome> {
  return runFairly(run, pace, { horizon: Infinity, done });
}

/** As `runOut`, but one workload's loop does not keep the others from rest. `looping` are those that did not reach it. */
export async function runOutBesideLoops(
  run: Run,
  pace: Pace,
): Promise<{ outcome: Outcome; looping: ReadonlySet<string> }> {
  const suspension = new Suspension();
  return { outcome: await runFairly(run, pace, { horizon: Infinity, suspension }), looping: suspension.workloads };
}
