import type { Loaded } from '../manifests/input.ts';
import { holdsWorkloads } from '../model/environment/size.ts';
import type { CheckResult, Inconclusive } from '../report/result.ts';

export type Totals = Omit<CheckResult, 'verdict' | 'inconclusive'>;

/** What `--strict` holds against a pass. */
export function strictDoubt({ search, unmodelled }: Loaded): Inconclusive | undefined {
  return search.strict && unmodelled.some((each) => each.affectsBehaviour) ? 'unmodelled' : undefined;
}

function whyInconclusive(loaded: Loaded, totals: Totals): Inconclusive | undefined {
  if (totals.interrupted) return 'interrupted';
  // A shard may be dealt no run.
  if (totals.runs > 0 && totals.undecided === totals.runs) return 'no-rest';
  if (!holdsWorkloads(loaded.scenario)) return 'nothing-to-check';
  return strictDoubt(loaded);
}

/** `doubt` is the caller's own reason not to pass. */
export function withVerdict(loaded: Loaded, totals: Totals, doubt?: Inconclusive): CheckResult {
  const failed = totals.traces.some((trace) => !trace.finding.accepted);
  const inconclusive = failed ? undefined : (doubt ?? whyInconclusive(loaded, totals));
  return { verdict: failed ? 'violation' : inconclusive ? 'inconclusive' : 'pass', inconclusive, ...totals };
}
