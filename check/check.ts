// A whole check of a loaded scenario: search, shrink each distinct failure, give a verdict.
import { Tally } from '../explorer/sampling/tally.ts';
import { InputError } from '../manifests/input-error.ts';
import type { Loaded, SearchOptions } from '../manifests/input.ts';
import { holdsWorkloads } from '../model/environment/size.ts';
import { parseDuration } from '../model/objects/time.ts';
import type { CheckResult } from '../report/result.ts';
import type { Launcher } from '../run/run.ts';
import type { Trace } from '../traces/trace.ts';
import { launcherFor } from './launcher.ts';
import { describeError } from './errors.ts';
import { search } from './search.ts';
import { runOf, runsOf, type Shard, WHOLE } from './shards/deal.ts';
import { shrinkClock, shrunkTrace, unshrunkTrace } from './shrinking.ts';
import { withVerdict } from './verdict.ts';

const DEFAULT_SEED = 1;

export interface Progress {
  readonly stage: 'searching' | 'shrinking';
  /** How much of the stage is done, from 0 to 1. */
  readonly fraction: number;
  readonly runs: number;
  readonly steps: number;
  readonly failures: number;
  /** With `--exhaustive`: the bounds that are being covered, and the states so far. */
  readonly exhaustive?: Readonly<{ faults: number; delays: number; kinds?: readonly string[]; states: number }>;
}

export interface CheckHooks {
  readonly launcher?: Launcher;
  /** Whether `launcher` is the one that a worker gets from the scenario alone. */
  readonly portable?: boolean;
  /** Gives each failure as it was found. */
  readonly unshrunk?: boolean;
  /** Ends the search. What was found is still shrunk a little, and returned. */
  readonly signal?: AbortSignal;
  /** Does only this shard's runs. It needs `runs` or `time`. */
  readonly shard?: Shard;
  onProgress?(progress: Progress): void;
  /** In a long check, the result so far when it has new findings, unshrunk: for the case that the process is killed. */
  onInterim?(result: CheckResult): void;
  onWarning?(message: string): void;
}

/** A shorter check is cheap to do again. */
const INTERIM_EVERY_MS = 10_000;

export function seedOf({ seed }: Pick<SearchOptions, 'seed'>): number {
  return seed === 'random' ? Math.floor(Math.random() * 2 ** 31) : (seed ?? DEFAULT_SEED);
}

export async function checkLoaded(loaded: Loaded, hooks: CheckHooks = {}): Promise<CheckResult> {
  const began = performance.now();
  const { scenario, search: options } = loaded;
  const { launcher = await launcherFor(scenario, hooks), signal, shard = WHOLE, onWarning } = hooks;
  if (options.exhaustive && shard !== WHOLE)
    throw new InputError('--exhaustive keeps its states on one machine, and cannot be split', { file: '--shard' });
  if (options.exhaustive)
    return (await import('./exhaustive.ts')).checkExhaustively(loaded, launcher, hooks, shrinkClock(signal));
  const seed = seedOf(options);
  const time = options.time === undefined ? undefined : parseDuration(options.time);
  // With no workload, every run is like the first.
  const runs = holdsWorkloads(scenario) ? (options.runs ?? (time === undefined ? undefined : Infinity)) : 1;
  const tally = new Tally({ runs: runs && runsOf(shard, runs), failFast: options.failFast });

  const found = (): Trace[] =>
    [...tally.failures.values()].map((failure) => unshrunkTrace(scenario, failure, seed, runOf(shard, failure.run)));
  const resultOf = (traces: readonly Trace[], interrupted: boolean): CheckResult =>
    withVerdict(loaded, {
      ...{ interrupted, seed, runs: tally.runs, undecided: tally.undecided, steps: tally.steps },
      elapsedMs: Math.round(performance.now() - began),
      properties: scenario.properties.map((id) => ({ id, exercised: tally.exercised.get(id) ?? 0 })),
      traces,
    });
  let interim = { failures: 0, due: began + INTERIM_EVERY_MS };
  const keepFindings = (): void => {
    if (tally.failures.size === interim.failures || performance.now() < interim.due) return;
    interim = { failures: tally.failures.size, due: performance.now() + INTERIM_EVERY_MS };
    hooks.onInterim?.(resultOf(found(), true));
  };
  const progress = (stage: Progress['stage'], fraction: number): void => {
    keepFindings();
    hooks.onProgress?.({ stage, fraction, runs: tally.runs, steps: tally.steps, failures: tally.failures.size });
  };

  let cutShort = false;
  await search(launcher, scenario, tally, {
    ...{ seed, shard, time, signal },
    // A launcher cannot be sent to another thread.
    workers: hooks.launcher && !hooks.portable ? 1 : options.workers,
    onProgress: (spent) => progress('searching', spent),
    onWorkerLost(error) {
      const reason = error instanceof Error ? error.message : String(error);
      onWarning?.(`a worker thread ended (${reason}); its runs are done again, and the check goes on without workers`);
      // What ended that thread may end this one.
      interim.due = 0;
      keepFindings();
    },
  }).catch((error: unknown) => {
    if (resultOf(found(), true).verdict !== 'violation') throw error;
    cutShort = true;
    onWarning?.(`the search ended early, and its findings stand: ${describeError(error)}`);
  });
  const interrupted = cutShort || (signal?.aborted ?? false);
  if (hooks.unshrunk) return resultOf(found(), interrupted);

  const traces: Trace[] = [];
  const shrinking = { launcher, among: tally.failures.size, mustStop: shrinkClock(signal, keepFindings), onWarning };
  for (const trace of found()) {
    progress('shrinking', traces.length / tally.failures.size);
    traces.push(await shrunkTrace(trace, shrinking));
  }
  return resultOf(traces, interrupted);
}
