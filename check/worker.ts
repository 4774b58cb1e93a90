// The entry of a worker thread: runs a stretch of a check's runs.
import { workerData } from 'piscina';
import { runBatch, sampler } from '../explorer/sampling/sampler.ts';
import type { RunSummary } from '../explorer/sampling/summary.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { untilHalted } from './halt.ts';
import { launcherFor } from './launcher.ts';
import { runOf, type Shard } from './shards/deal.ts';

export interface WorkerData {
  readonly scenario: Scenario;
  readonly seed: number;
  readonly shard: Shard;
  readonly halt: Int32Array;
}

export interface Batch {
  readonly from: number;
  readonly count: number;
}

const { scenario, seed, shard, halt } = workerData as WorkerData;
const sample = sampler(await launcherFor(scenario), scenario, seed);

let previous: Promise<unknown> = Promise.resolve();

/** One at a time. Interleaved, a thread's batches would all end together, and leave it idle until it gets more. */
export default function work({ from, count }: Batch): Promise<RunSummary[]> {
  const batch = (): Promise<RunSummary[]> => runBatch((round) => sample(runOf(shard, round)), from, count);
  const summaries = previous.then(scenario.controller === undefined ? batch : () => untilHalted(halt, batch));
  previous = summaries;
  return summaries;
}
