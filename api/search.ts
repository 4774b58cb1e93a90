// Spreads a check's runs over this thread and a pool, and adds them up in order.
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import type { Piscina } from 'piscina';
import { runBatch, type RunSummary, sampler } from '../explorer/sampler.ts';
import type { Tally } from '../explorer/tally.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import type { Launcher } from '../traces/run.ts';
import type { WorkerData } from './worker.ts';

export interface SearchSettings {
  readonly seed: number;
  /** Threads in all, this one included. */
  readonly workers: number | undefined;
  /** In milliseconds. */
  readonly time: number | undefined;
  readonly signal: AbortSignal | undefined;
  /** `spent` runs from 0 to 1. */
  onProgress(spent: number): void;
  /** Its runs are done again on this thread, so the result is the same. */
  onWorkerLost(error: unknown): void;
}

/** Short enough for Ctrl-C to feel immediate, long enough to hide the cost of a message. */
const BATCH_STEPS = 4000;
/** A worker takes about a second to load and warm up, so it pays only when more than this is left. */
const WORTH_A_POOL_MS = 2500;
const LOOK_AFTER_MS = 300;
const MOST_DEFAULT_WORKERS = 8;
const BATCHES_IN_FLIGHT = 3;

async function startPool(threads: number, workerData: WorkerData): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  const filename = new URL('worker.js', import.meta.url).href;
  return new Piscina({
    filename,
    workerData,
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: BATCHES_IN_FLIGHT,
  });
}

export async function search(
  launcher: Launcher,
  scenario: Scenario,
  tally: Tally,
  settings: SearchSettings,
): Promise<void> {
  const { seed, signal, time = Infinity } = settings;
  const helpers = (settings.workers ?? Math.min(availableParallelism(), MOST_DEFAULT_WORKERS)) - 1;
  const sample = sampler(launcher, scenario, seed);
  const began = performance.now();
  const elapsed = (): number => performance.now() - began;
  const spent = (): number => Math.max(tally.spent, tally.runs === 0 ? 0 : elapsed() / time);

  const finished = new Map<number, RunSummary[]>();
  const inFlight = new Map<number, { from: number; count: number }>();
  let next = 0;
  const claim = (): { from: number; count: number } | undefined => {
    const count = Math.min(
      tally.runsLeft - (next - tally.runs),
      next === 0 ? 1 : Math.ceil((BATCH_STEPS * tally.runs) / (tally.steps + 10 * tally.runs)),
    );
    return count > 0 ? { from: (next += count) - count, count } : undefined;
  };

  let pool: Piscina | undefined;
  let state: 'none' | 'starting' | 'ready' | 'over' = 'none';
  const lose = (error: unknown): void => {
    if (state !== 'over') settings.onWorkerLost(error);
    state = 'over';
  };
  const dispatch = (): void => {
    for (let batch; state === 'ready' && inFlight.size < helpers * BATCHES_IN_FLIGHT && (batch = claim());) {
      const { from } = batch;
      inFlight.set(from, batch);
      pool?.run(batch).then((summaries: RunSummary[]) => inFlight.delete(from) && finished.set(from, summaries), lose);
    }
  };

  try {
    while (spent() < 1 && !signal?.aborted) {
      const isLong = settings.workers !== undefined || elapsed() * (1 / spent() - 1) > WORTH_A_POOL_MS;
      if (state === 'none' && helpers > 0 && elapsed() > LOOK_AFTER_MS && isLong) {
        state = 'starting';
        pool = await startPool(helpers, { scenario, seed });
        pool.on('error', lose);
        // Runs go to the pool only once it answers, so nothing ever waits for it to start.
        pool.run({ from: 0, count: 0 }).then(() => (state = state === 'starting' ? 'ready' : state), lose);
      }
      dispatch();
      // With nothing new to claim, or with the pool gone, doing a pool's batch here beats waiting for it.
      const batch = ((state as string) === 'over' ? undefined : claim()) ?? inFlight.values().next().value ?? claim();
      if (batch) {
        inFlight.delete(batch.from);
        finished.set(batch.from, await runBatch(sample, batch.from, batch.count));
      }
      await setImmediate();
      for (let summaries; tally.spent < 1 && (summaries = finished.get(tally.runs));) {
        finished.delete(tally.runs);
        for (const summary of summaries) if (tally.spent < 1) tally.add(summary);
      }
      settings.onProgress(Math.min(1, spent()));
    }
  } finally {
    state = 'over';
    await pool?.destroy();
  }
}
