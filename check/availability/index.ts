import type { Scenario } from '../../model/environment/scenario.ts';
import type { CheckResult } from '../../report/result.ts';
import type { Launcher } from '../../run/run.ts';
import { describeError } from '../errors.ts';
import { measureAvailability } from './measure.ts';

/** Adds the table to a whole check's result. Whatever goes wrong in measuring it, the verdict stands. */
export async function withAvailability(
  result: CheckResult,
  scenario: Scenario,
  launcher: Launcher,
  { signal, onWarning }: Readonly<{ signal?: AbortSignal; onWarning?: (message: string) => void }>,
): Promise<CheckResult> {
  // Each run with a controller that hangs would wait for it again.
  if (signal?.aborted || result.traces.some(({ finding }) => finding.property === 'no-hang')) return result;
  const began = performance.now();
  try {
    const availability = await measureAvailability(scenario, launcher, signal);
    return { ...result, availability, elapsedMs: result.elapsedMs + Math.round(performance.now() - began) };
  } catch (error) {
    onWarning?.(`the Services' availability is not measured: ${describeError(error)}`);
    return result;
  }
}
