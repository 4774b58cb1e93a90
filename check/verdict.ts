import type { Loaded } from '../manifests/input.ts';
import { holdsWorkloads } from '../model/environment/size.ts';
import type { CheckResult, Inconclusive } from '../report/result.ts';
import type { Counts } from './totals.ts';

export type Totals = Omit<CheckResult, 'verdict' | 'inconclusive'>;

/** What `--strict` holds against a pass. */
export function strictDoubt({ search, unmodelled }: Loaded): Inconclusive | undefined {
  return search.strict && unmodelled.some((each) => each.affectsBehaviour) ? 'unmodelled' : undefined;
}

export function unjudged({ scenario, search }: Loaded, isExercised: (id: string) => boolean): Inconclusive | undefined {
  const idle = scenario.properties.filter((id) => !isExercised(id));
  if (idle.length === scenario.properties.length) return 'nothing-judged';
  return idle.some((id) => search.namedProperties?.includes(id)) ? 'unexercised' : undefined;
}

/** Why a search that found nothing has shown nothing. */
export function vacuity(loaded: Loaded, totals: Counts): Inconclusive | undefined {
  const { search } = loaded;
  if (totals.runs === 0) return 'no-run';
  if (totals.controllerConnected === false) return 'controller-idle';
  if (2 * totals.undecided > totals.runs) return 'no-rest';
  const isCutShort = search.runs !== undefined || search.time !== undefined;
  const isUncovered = totals.undecided > 0 && totals.coverage.some(({ untried }) => untried.length > 0);
  if (isUncovered && !isCutShort) return 'uncovered';
  return unjudged(loaded, (id) => totals.properties.some((each) => each.id === id && each.exercised > 0));
}

export interface Doubts {
  /** The caller's own reason not to pass. */
  readonly doubt?: Inconclusive;
  /** The totals are one part of a check, whose sum is judged later. */
  readonly isPart?: boolean;
}

function whyInconclusive(loaded: Loaded, totals: Totals, { doubt, isPart }: Doubts): Inconclusive | undefined {
  if (doubt ?? totals.interrupted) return doubt ?? 'interrupted';
  if (!holdsWorkloads(loaded.scenario)) return 'nothing-to-check';
  return (isPart ? undefined : vacuity(loaded, totals)) ?? strictDoubt(loaded);
}

export function withVerdict(loaded: Loaded, totals: Totals, doubts: Doubts = {}): CheckResult {
  const failed = totals.traces.some((trace) => !trace.finding.accepted);
  const inconclusive = failed ? undefined : whyInconclusive(loaded, totals, doubts);
  return { ...totals, verdict: failed ? 'violation' : inconclusive ? 'inconclusive' : 'pass', inconclusive };
}
