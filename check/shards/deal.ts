// Which of a check's runs a shard does. They are dealt in rounds, one run to each shard.

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}

export const WHOLE: Shard = { index: 1, count: 1 };
/** Kubernetes' limit for an Indexed Job. */
export const MOST_SHARDS = 100_000;

/** Strategies take turns by run number, so a plain stride could give one shard all the slow runs. */
export function runOf({ index, count }: Shard, round: number): number {
  const shift = Math.imul(round, 0x9e3779b1) >>> 12;
  return round * count + ((index - 1 + shift) % count);
}

/** How many of the first `runs` are the shard's. */
export function runsOf(shard: Shard, runs: number): number {
  if (runs === Infinity) return runs;
  const rounds = Math.floor(runs / shard.count);
  return runOf(shard, rounds) < runs ? rounds + 1 : rounds;
}

export function formatShard({ index, count }: Shard): string {
  return `${index}/${count}`;
}
