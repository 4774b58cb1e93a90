// One shard of a check, from a loaded scenario to its result.
import { InputError } from '../../manifests/input-error.ts';
import type { Loaded } from '../../manifests/input.ts';
import type { CheckResult } from '../../report/result.ts';
import { type CheckHooks, checkLoaded } from '../check.ts';
import { sumOf } from '../totals.ts';
import type { Shard } from './deal.ts';
import { packCheck } from './packed-check.ts';
import { controllerDigest, type ShardResult } from './result.ts';

export interface ShardHooks extends Omit<CheckHooks, 'shard' | 'onInterim' | 'unshrunk'> {
  readonly version: string;
  onInterim?(result: ShardResult): void;
}

export const NO_BUDGET =
  'only doing all the runs tells where the default budget ends, so each shard does that first. Give --runs or --time';

export function refuseExhaustive({ search }: Loaded): void {
  if (search.exhaustive)
    throw new InputError('an exhaustive search needs all its states in one place, and cannot be split into shards');
}

export async function runShard(
  loaded: Loaded,
  shard: Shard,
  hooks: ShardHooks,
): Promise<{ own: CheckResult; result: ShardResult }> {
  const { search, scenario } = loaded;
  refuseExhaustive(loaded);
  if (search.seed === 'random')
    throw new InputError('every shard needs the same seed: pick a number, such as the build\'s, in place of "random"');
  const digest = controllerDigest(scenario);
  const resultOf = (own: CheckResult, shrunk: boolean): ShardResult => {
    const { seed, interrupted, elapsedMs, traces } = own;
    const check = packCheck(loaded, seed, hooks.version);
    return { shard, check, controllerDigest: digest, shrunk, interrupted, elapsedMs, ...sumOf([own]), traces };
  };

  let { runs } = search;
  if (runs === undefined && search.time === undefined) {
    hooks.onWarning?.(NO_BUDGET);
    const whole = await checkLoaded(loaded, { ...hooks, unshrunk: true, onInterim: undefined });
    // Its runs are not this shard's alone, but those of an interrupted shard never count towards a pass.
    if (whole.interrupted) return { own: whole, result: resultOf(whole, false) };
    runs = whole.runs;
  }
  const own = await checkLoaded(
    { ...loaded, search: { ...search, runs } },
    { ...hooks, shard, onInterim: (soFar) => hooks.onInterim?.(resultOf(soFar, false)) },
  );
  return { own, result: resultOf(own, !hooks.signal?.aborted) };
}
