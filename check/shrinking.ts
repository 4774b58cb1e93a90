// From a failure as it was found to its trace. Whatever goes wrong in shrinking, the failure is kept.
import { setImmediate } from 'node:timers/promises';
import type { Recording } from '../explorer/sampling/sampler.ts';
import { shrink } from '../explorer/shrinking/shrink.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { nodesOf, podsWanted } from '../model/environment/size.ts';
import type { Launcher } from '../run/run.ts';
import { createTrace, type Trace } from '../traces/trace.ts';
import { requireMemory } from './memory.ts';
import { describeError } from './errors.ts';

/** After an interrupt, all shrinking together gets this long. */
const INTERRUPTED_SHRINK_MS = 1500;
const BREATHE_EVERY_MS = 50;
const WATCH_MEMORY_AFTER_MS = 300;

export function unshrunkTrace(scenario: Scenario, { actions, finding }: Recording, seed: number, run: number): Trace {
  const { length, message } = finding;
  const origin = { seed, run, length, message, nodes: nodesOf(scenario).length, pods: podsWanted(scenario.objects) };
  return createTrace({ scenario, actions, finding }, origin);
}

/** Lets signals in now and then, and says when an interrupted check must stop shrinking. */
export function shrinkClock(signal: AbortSignal | undefined, onBreath?: () => void): () => Promise<boolean> {
  const began = performance.now();
  let breathed = began;
  let deadline = Infinity;
  return async () => {
    if (performance.now() - breathed > BREATHE_EVERY_MS) {
      breathed = await setImmediate(performance.now());
      onBreath?.();
      if (breathed - began > WATCH_MEMORY_AFTER_MS) requireMemory();
    }
    if (signal?.aborted) deadline = Math.min(deadline, performance.now() + INTERRUPTED_SHRINK_MS);
    return performance.now() > deadline;
  };
}

export interface Shrinking {
  readonly launcher: Launcher;
  /** How many failures share the budget. */
  readonly among: number;
  mustStop(): Promise<boolean>;
  onWarning?(message: string): void;
}

export async function shrunkTrace(found: Trace, { launcher, among, mustStop, onWarning }: Shrinking): Promise<Trace> {
  try {
    return createTrace(await shrink(launcher, found, mustStop, among), found.origin);
  } catch (error) {
    onWarning?.(`the trace of ${found.finding.property} is not shrunk: ${describeError(error)}`);
    return found;
  }
}
