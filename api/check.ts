// A whole check of a loaded scenario: search, shrink each distinct failure, give a verdict.
import { randomInt } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { shrink } from '../explorer/shrink.ts';
import { Tally } from '../explorer/tally.ts';
import type { Loaded } from '../manifests/input.ts';
import { holdsWorkloads, nodesOf, podsWanted } from '../model/environment/size.ts';
import { parseDuration } from '../model/objects/time.ts';
import type { CheckResult, Inconclusive } from '../report/result.ts';
import type { Launcher } from '../traces/run.ts';
import { createTrace, type Trace } from '../traces/trace.ts';
import { launcherFor } from './launcher.ts';
import { search } from './search.ts';

export const DEFAULT_SEED = 1;

export interface Progress {
  readonly stage: 'searching' | 'shrinking';
  /** How much of the stage is done, from 0 to 1. */
  readonly fraction: number;
  readonly runs: number;
  readonly steps: number;
  readonly failures: number;
  /** With `--exhaustive`: the bounds that are being covered, and the states so far. */
  readonly exhaustive?: Readonly<{ faults: number; delays: number; states: number }>;
}

export interface CheckHooks {
  readonly launcher?: Launcher;
  /** Whether `launcher` is the one that a worker gets from the scenario alone. */
  readonly portable?: boolean;
  /** Gives each failure as it was found. */
  readonly unshrunk?: boolean;
  /** Ends the search. What was found is still shrunk a little, and returned. */
  readonly signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  onWarning?(message: string): void;
}

/** After an interrupt, all shrinking together gets this long. */
const INTERRUPTED_SHRINK_MS = 1500;
const BREATHE_EVERY_MS = 50;

function whyInconclusive(
  { scenario, search, unmodelled }: Loaded,
  tally: Tally,
  interrupted: boolean,
): Inconclusive | undefined {
  if (interrupted) return 'interrupted';
  if (tally.undecided === tally.runs) return 'no-rest';
  if (!holdsWorkloads(scenario)) return 'nothing-to-check';
  return search.strict && unmodelled.some((each) => each.affectsBehaviour) ? 'unmodelled' : undefined;
}

/** Lets signals in now and then, and says when an interrupted check must stop shrinking. */
function shrinkClock(signal: AbortSignal | undefined): () => Promise<boolean> {
  let breathed = performance.now();
  let deadline = Infinity;
  return async () => {
    if (performance.now() - breathed > BREATHE_EVERY_MS) breathed = await setImmediate(performance.now());
    if (signal?.aborted) deadline = Math.min(deadline, performance.now() + INTERRUPTED_SHRINK_MS);
    return performance.now() > deadline;
  };
}

export async function checkLoaded(loaded: Loaded, hooks: CheckHooks = {}): Promise<CheckResult> {
  const began = performance.now();
  const { scenario, search: options } = loaded;
  const { launcher = await launcherFor(scenario, hooks), signal } = hooks;
  if (options.exhaustive)
    return (await import('./exhaustive.ts')).checkExhaustively(loaded, launcher, hooks, shrinkClock(signal));
  const seed = options.seed === 'random' ? randomInt(2 ** 31) : (options.seed ?? DEFAULT_SEED);
  const time = options.time === undefined ? undefined : parseDuration(options.time);
  // With no workload, every run is like the first.
  const runs = holdsWorkloads(scenario) ? (options.runs ?? (time === undefined ? undefined : Infinity)) : 1;
  const tally = new Tally({ runs, failFast: options.failFast });
  const progress = (stage: Progress['stage'], fraction: number): void =>
    hooks.onProgress?.({ stage, fraction, runs: tally.runs, steps: tally.steps, failures: tally.failures.size });

  await search(launcher, scenario, tally, {
    seed,
    time,
    signal,
    // A launcher cannot be sent to another thread.
    workers: hooks.launcher && !hooks.portable ? 1 : options.workers,
    onProgress: (spent) => progress('searching', spent),
    onWorkerLost: (error) =>
      hooks.onWarning?.(`a worker thread ended (${String(error)}); the check goes on without the workers`),
  });
  const interrupted = signal?.aborted ?? false;

  const traces: Trace[] = [];
  const mustStop = shrinkClock(signal);
  for (const { run, actions, finding } of tally.failures.values()) {
    progress('shrinking', traces.length / tally.failures.size);
    const { length, message } = finding;
    const origin = { seed, run, length, message, nodes: nodesOf(scenario).length, pods: podsWanted(scenario.objects) };
    const found = { scenario, actions, finding };
    const shrunk = hooks.unshrunk ? found : await shrink(launcher, found, mustStop, tally.failures.size);
    traces.push(createTrace(shrunk, origin));
  }

  const failed = traces.some((trace) => !trace.finding.accepted);
  const inconclusive = failed ? undefined : whyInconclusive(loaded, tally, interrupted);
  return {
    verdict: failed ? 'violation' : inconclusive ? 'inconclusive' : 'pass',
    inconclusive,
    interrupted,
    seed,
    runs: tally.runs,
    undecided: tally.undecided,
    steps: tally.steps,
    elapsedMs: Math.round(performance.now() - began),
    properties: scenario.properties.map((id) => ({ id, exercised: tally.exercised.get(id) ?? 0 })),
    traces,
  };
}
