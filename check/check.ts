// A whole check of a loaded scenario: search, shrink each distinct failure, give a verdict.
import { targetOf } from '../explorer/sampling/budget.ts';
import { Tally } from '../explorer/sampling/tally.ts';
import { InputError } from '../manifests/input-error.ts';
import type { Loaded, SearchOptions } from '../manifests/input.ts';
import { holdsWorkloads } from '../model/environment/size.ts';
import { parseDuration } from '../model/objects/time.ts';
import type { CheckResult } from '../report/result.ts';
import type { Launcher } from '../run/run.ts';
import type { Trace } from '../traces/trace.ts';
import { withAvailability } from './availability/index.ts';
import { launcherFor } from './launcher.ts';
import { describeError } from './errors.ts';
import { search } from './search.ts';
import { runOf, runsOf, type Shard, WHOLE } from './shards/deal.ts';
import { shrinkClock, shrunkTrace, unshrunkTrace } from './shrinking.ts';
import { countsOf } from './totals.ts';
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
  /** It is one of several checks whose sum is judged, and may by itself have nothing to judge. */
  readonly isPart?: boolean;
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

/** `--time` is spent on the search. Shrinking then gets a share of it on top, and no less than a least time. */
const SHRINK_SHARE_OF_TIME = 0.25;
const LEAST_SHRINK_MS = 5000;

class Check {
  private readonly loaded: Loaded;
  private readonly launcher: Launcher;
  private readonly hooks: CheckHooks;
  private readonly began = performance.now();
  private readonly shard: Shard;
  private readonly seed: number;
  private readonly time: number | undefined;
  private readonly tally: Tally;
  private interim = { failures: 0, due: this.began + INTERIM_EVERY_MS };

  constructor(loaded: Loaded, launcher: Launcher, hooks: CheckHooks) {
    const { scenario, search: options } = loaded;
    this.loaded = loaded;
    this.launcher = launcher;
    this.hooks = hooks;
    this.shard = hooks.shard ?? WHOLE;
    this.seed = seedOf(options);
    this.time = options.time === undefined ? undefined : parseDuration(options.time);
    // With no workload, every run is like the first.
    const runs = holdsWorkloads(scenario) ? (options.runs ?? (this.time === undefined ? undefined : Infinity)) : 1;
    this.tally = new Tally({
      runs: runs && runsOf(this.shard, runs),
      failFast: options.failFast,
      target: targetOf(scenario),
    });
  }

  /** Gives whether it was cut short. */
  async search(): Promise<boolean> {
    const { loaded, hooks, seed, shard, time } = this;
    const { signal, onWarning } = hooks;
    try {
      await search(this.launcher, loaded.scenario, this.tally, {
        seed,
        shard,
        time,
        signal,
        // A launcher cannot be sent to another thread.
        workers: hooks.launcher && !hooks.portable ? 1 : loaded.search.workers,
        onProgress: (spent) => this.progress('searching', spent),
        onWorkerLost: (error) => {
          const reason = error instanceof Error ? error.message : String(error);
          onWarning?.(
            `a worker thread ended (${reason}); its runs are done again, and the check goes on without workers`,
          );
          // What ended that thread may end this one.
          this.interim.due = 0;
          this.keepFindings();
        },
      });
      return signal?.aborted ?? false;
    } catch (error) {
      if (this.found().every(({ finding }) => finding.accepted)) throw error;
      onWarning?.(`the search ended early, and its findings stand: ${describeError(error)}`);
      return true;
    }
  }

  /** Each distinct failure, as it was found. */
  found(): Trace[] {
    return [...this.tally.failures.values()].map((failure) =>
      unshrunkTrace(this.loaded.scenario, failure, this.seed, runOf(this.shard, failure.run)),
    );
  }

  async shrink(): Promise<Trace[]> {
    const { launcher, time, hooks } = this;
    const found = this.found();
    const limit = time === undefined ? undefined : Math.max(LEAST_SHRINK_MS, SHRINK_SHARE_OF_TIME * time);
    const mustStop = shrinkClock(hooks.signal, () => this.keepFindings(), limit);
    const traces: Trace[] = [];
    for (const trace of found) {
      this.progress('shrinking', traces.length / found.length);
      traces.push(await shrunkTrace(trace, { launcher, among: found.length, mustStop, onWarning: hooks.onWarning }));
    }
    return traces;
  }

  result(traces: readonly Trace[], interrupted: boolean): CheckResult {
    const { loaded, seed, tally, hooks } = this;
    const elapsedMs = Math.round(performance.now() - this.began);
    const totals = { interrupted, seed, elapsedMs, ...countsOf(loaded.scenario, tally), traces };
    return withVerdict(loaded, totals, { isPart: hooks.isPart ?? this.shard.count > 1 });
  }

  private keepFindings(): void {
    const failures = this.tally.failures.size;
    if (failures === this.interim.failures || performance.now() < this.interim.due) return;
    this.interim = { failures, due: performance.now() + INTERIM_EVERY_MS };
    this.hooks.onInterim?.(this.result(this.found(), true));
  }

  private progress(stage: Progress['stage'], fraction: number): void {
    const { runs, steps, failures } = this.tally;
    this.keepFindings();
    this.hooks.onProgress?.({ stage, fraction, runs, steps, failures: failures.size });
  }
}

export async function checkLoaded(loaded: Loaded, hooks: CheckHooks = {}): Promise<CheckResult> {
  const { launcher = await launcherFor(loaded.scenario, hooks), signal, shard = WHOLE } = hooks;
  const isWhole = shard.count === 1 && !hooks.isPart && !hooks.unshrunk;
  const measured = (result: CheckResult): CheckResult | Promise<CheckResult> =>
    isWhole && !result.interrupted ? withAvailability(result, loaded.scenario, launcher, hooks) : result;
  if (loaded.search.exhaustive) {
    if (shard !== WHOLE)
      throw new InputError('--exhaustive keeps its states on one machine, and cannot be split', { file: '--shard' });
    const { checkExhaustively } = await import('./exhaustive.ts');
    return measured(await checkExhaustively(loaded, launcher, hooks, shrinkClock(signal)));
  }
  const check = new Check(loaded, launcher, hooks);
  const interrupted = await check.search();
  return measured(check.result(hooks.unshrunk ? check.found() : await check.shrink(), interrupted));
}
