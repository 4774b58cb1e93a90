// Sorts out the results of one check's shards: one attempt of each, the lowest run of each failure, and what is lacking.
import { InputError } from '../../manifests/input-error.ts';
import { findingKey } from '../../run/finding.ts';
import { damageIn } from '../../traces/read-trace.ts';
import type { Trace } from '../../traces/trace.ts';
import { formatShard } from './deal.ts';
import type { ResultReader } from './lines.ts';
import type { PackedCheck } from './packed-check.ts';
import type { ShardResult } from './result.ts';

export type Attempt = Omit<ShardResult, 'check' | 'traces'>;
export type Lack = 'missing' | 'cut short' | 'interrupted';

export interface Found {
  readonly trace: Trace;
  /** Its place among its shard's failures, which orders those of one run. */
  readonly rank: number;
  /** Among how many failures its shard shrank it; absent if that was not finished. */
  readonly among: number | undefined;
}

export interface Gathered extends Pick<ShardResult, 'check' | 'controllerDigest'> {
  readonly count: number;
  readonly attempts: readonly Attempt[];
  /** In the order in which one check meets them. */
  readonly found: readonly Found[];
  /** By shard's index. */
  readonly lacking: ReadonlyMap<number, Lack>;
}

/** All that decides which runs are done and how they are judged, by its name in a message. */
function identityOf({ shard, check, controllerDigest }: ShardResult): Record<string, string> {
  const { version, modelVersion, search, scenario, unmodelled }: PackedCheck = check;
  return {
    'number of shards': `${shard.count}`,
    'release of kubeweave': `${version} ${modelVersion}`,
    seed: `${search.seed}`,
    budget: `${search.runs} ${search.time}`,
    '--fail-fast or --strict': `${Boolean(search.failFast)} ${Boolean(search.strict)}`,
    'input or its options': JSON.stringify([scenario, unmodelled]),
    "controller's code": controllerDigest ?? '',
  };
}

function isBetter(a: Attempt, b: Attempt): boolean {
  return a.interrupted === b.interrupted ? a.runs > b.runs : b.interrupted;
}

function isEarlier(a: Found, b: Found): boolean {
  return (a.trace.origin.run - b.trace.origin.run || (b.among ?? 0) - (a.among ?? 0)) < 0;
}

/** Absent if no result is whole. */
export function gather(reader: ResultReader): Gathered | undefined {
  let first: Readonly<{ result: ShardResult; file: string; identity: Record<string, string> }> | undefined;
  const attempts = new Map<number, Attempt>();
  const found = new Map<string, Found>();
  for (const { result, file } of reader.results()) {
    const identity = identityOf(result);
    first ??= { result, file, identity };
    const [difference] = Object.entries(first.identity).find(([name, value]) => identity[name] !== value) ?? [];
    if (difference) {
      const other = `shard ${formatShard(first.result.shard)} in ${first.file}`;
      const cause = `shard ${formatShard(result.shard)} is of another check than ${other}: they differ in the ${difference}`;
      throw new InputError(cause, { file });
    }
    const { check, traces, ...attempt } = result;
    const known = attempts.get(attempt.shard.index);
    if (!known || isBetter(attempt, known)) attempts.set(attempt.shard.index, attempt);
    // What any attempt has found is a failure.
    for (const [rank, trace] of traces.entries()) {
      const own = { trace, rank, among: attempt.shrunk ? traces.length : undefined };
      const rival = found.get(findingKey(trace.finding));
      if (!rival || isEarlier(own, rival)) found.set(findingKey(trace.finding), own);
    }
  }
  if (!first) return undefined;

  const { check, controllerDigest, shard } = first.result;
  const damage = damageIn([...check.scenario.objects, ...check.written.map(({ object }) => object)]);
  if (damage)
    throw new InputError(`the result of shard ${formatShard(shard)} is damaged: ${damage}`, { file: first.file });
  const lacking = new Map<number, Lack>();
  for (let index = 1; index <= shard.count; index++) {
    const attempt = attempts.get(index);
    if (!attempt) lacking.set(index, reader.seen.has(formatShard({ ...shard, index })) ? 'cut short' : 'missing');
    else if (attempt.interrupted) lacking.set(index, 'interrupted');
  }
  const inOrder = [...found.values()].sort((a, b) => a.trace.origin.run - b.trace.origin.run || a.rank - b.rank);
  const stop = check.search.failFast ? inOrder.findIndex(({ trace }) => !trace.finding.accepted) : -1;
  return {
    check,
    controllerDigest,
    count: shard.count,
    attempts: [...attempts.values()],
    lacking,
    found: stop < 0 ? inOrder : inOrder.slice(0, stop + 1),
  };
}
