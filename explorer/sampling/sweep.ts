// Most mistakes in manifests need one plain operation on a healthy cluster. Some runs therefore try each such
// disturbance in turn, so that finding these is no matter of luck.
import type { Action } from '../../model/client/actions.ts';
import { faultOptions } from '../../model/transitions.ts';
import { settle } from '../../run/fair.ts';
import type { Run } from '../../run/run.ts';

/** Drives a fresh run, and gives the schedule that it took. */
export type Drive = (run: Run) => Promise<Action[]>;

const EARLY_RUNS = 120;
const LATER_EVERY = 4;

/** Which disturbance a run tries: every other run at first, then fewer. */
export function sweepTurn(run: number): number | undefined {
  if (run < EARLY_RUNS) return run % 2 === 1 ? run >> 1 : undefined;
  return run % LATER_EVERY === 1 ? EARLY_RUNS / 2 + Math.floor((run - EARLY_RUNS) / LATER_EVERY) : undefined;
}

/** All that could disturb the cluster once it has come up, the faults taking turns. Uses up the run. */
export async function settledDisturbances(run: Run): Promise<Action[]> {
  const { world } = run;
  await settle(run);
  const options = world.config.faults
    .filter(({ strikes }) => strikes === 'cluster')
    .map((fault) => faultOptions(world, fault));
  return inTurns(options);
}

/** The first of each list, then the second of each, and so on. */
export function inTurns<T extends object>(lists: readonly (readonly T[])[]): T[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, turn) => lists.flatMap((list) => list.slice(turn, turn + 1))).flat();
}
