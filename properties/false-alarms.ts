// Searches sound clusters. Anything that the search finds in one is a false alarm.
import { checkLoaded } from '../check/check.ts';
import { check, CheckFailure } from '../library/index.ts';
import { loadScenario } from '../manifests/load.ts';
import type { CheckResult } from '../report/result.ts';
import { drawn, soundClusters, toYaml } from './clusters/index.ts';

/** The seed decides both the cluster and its runs. Failures come as they were found. */
export function searchCluster(seed: number, runs: number): Promise<CheckResult> {
  const loaded = loadScenario([{ objects: drawn(soundClusters, seed) }], { seed, runs, workers: 1 });
  return checkLoaded(loaded, { unshrunk: true });
}

export interface FalseAlarm {
  /** The smallest sound cluster that still shows it. */
  readonly yaml: string;
  /** Its story, on the shortest schedule. */
  readonly report: string;
}

/**
 * The same search, but fast-check shrinks the cluster of the first failure, and then the usual shrinker its schedule.
 * `bugs` switches defects on, to show that this works.
 */
export async function shrunkFalseAlarm(
  seed: number,
  runs: number,
  bugs: string[] = [],
): Promise<FalseAlarm | undefined> {
  const generate = soundClusters.map((objects) => ({ objects }));
  const result = await check({ generate, cases: 1, seed, runs, bugs, workers: 1, out: false }).catch(
    (error: unknown) => {
      if (error instanceof CheckFailure) return error.result;
      throw error;
    },
  );
  if (result.verdict !== 'violation') return undefined;
  return { yaml: toYaml(result.case?.objects ?? []), report: result.report.replace(/^Shrunk case: .*$/m, '') };
}
