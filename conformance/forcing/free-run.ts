// Lets the real cluster run with nothing held back. It has no idle signal, so rest is a stretch of silence.
import { hasDeadline } from '../../model/client/wind-down.ts';
import { SECOND } from '../../model/objects/time.ts';
import { ADVANCE, nextDeadline, SETTLE_HORIZON } from '../../model/transitions.ts';
import { census } from './outline.ts';
import type { Stage } from './stage.ts';

export type Observed = 'as-modelled' | 'rest' | 'loop' | 'restless';

/** The silence that counts as rest: when the cluster is as the model's, and when a verdict hangs on it. */
const BRIEF = 0.3 * SECOND;
export const CONCLUSIVE = 3 * SECOND;
const LONGEST = 60 * SECOND;
/** As in a run of the model, a loop must outlast some generations of timers. Here each gets real time too. */
const GENERATIONS = 3;
const LAPS = 3;
const GENERATION_TIME = 2 * SECOND;

/** The stand-ins' clock may jump. That of the real components cannot. */
export function advanceStandIns({ live }: Stage, to: number): void {
  while (to < Infinity && nextDeadline(live.world) <= to) live.apply(ADVANCE);
}

/** Gives a check that comes true once a suspected loop has held. */
function loopConfirmation(stage: Stage): () => boolean {
  let generation = 0;
  let since = Date.now();
  return () => {
    const { loops } = stage.judge;
    if (Date.now() - since < GENERATION_TIME || !loops.some((loop) => loop.quietLaps >= LAPS)) return false;
    if (generation++ === GENERATIONS) {
      stage.judge.confirmLoops();
      return true;
    }
    advanceStandIns(stage, stage.live.world.timers[0]?.at ?? Infinity);
    for (const loop of loops) loop.quietLaps = 0;
    since = Date.now();
    return false;
  };
}

export interface FreeRun {
  /** The census at which the model rested. */
  readonly expected?: string;
  /** How long a real timer may take to bring that about. */
  readonly patience?: number;
  /** How far ahead the stand-ins' timers are fired. */
  readonly horizon?: number;
}

export async function runFreely(
  stage: Stage,
  { expected, patience = 0, horizon = SETTLE_HORIZON }: FreeRun,
): Promise<Observed> {
  const { live, judge } = stage;
  const { world } = live;
  const patientUntil = Date.now() + patience;
  const loops = loopConfirmation(stage);
  let outcome: Observed = 'restless';
  judge.watchAfresh();
  await stage.open();
  await stage.within(patience + LONGEST, () => {
    live.work();
    const { quietFor } = stage;
    if (judge.found) outcome = 'rest';
    else if (loops()) outcome = 'loop';
    else if (quietFor < BRIEF) return false;
    else if (census(world.store) === expected) outcome = 'as-modelled';
    else if (Date.now() < patientUntil) return false;
    else if (hasDeadline(world) && nextDeadline(world) - world.now <= horizon) {
      live.apply(ADVANCE);
      stage.stir();
    } else if (quietFor >= CONCLUSIVE) outcome = 'rest';
    return outcome !== 'restless';
  });
  return outcome;
}
