// One fair run without faults.
import { finishOperations } from './ending.ts';
import { type Outcome, type Pace, settle } from './fair.ts';
import type { Run } from './run.ts';

/** Settles before each of the user's operations and at the end. The outcome is that of the end. */
export async function runSimulation(run: Run, pace: Pace = {}): Promise<Outcome> {
  const operated = await finishOperations(run, pace);
  return operated === 'undecided' ? operated : settle(run, pace);
}
