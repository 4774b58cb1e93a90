// A check beside its baseline: which findings were there before, and which are gone.
import { describeId, plural } from '../invariants/wording.ts';
import type { KnownFinding } from '../model/environment/scenario.ts';
import { findingKey, isInBaseline } from '../run/finding.ts';
import type { CheckReport } from './check-report.ts';

/** A search that was cut short, or that skipped the property, says nothing about a finding. */
export function goneFindings({ loaded: { scenario, search }, result }: CheckReport): KnownFinding[] {
  if (result.interrupted || (search.failFast && result.verdict === 'violation')) return [];
  const found = new Set(result.traces.map(({ finding }) => findingKey(finding)));
  const isGone = (known: KnownFinding): boolean =>
    scenario.properties.includes(known.property) && !found.has(findingKey(known));
  return (scenario.baseline ?? []).filter(isGone);
}

export function baselineText(report: CheckReport): string[] {
  const { scenario } = report.loaded;
  if (!scenario.baseline) return [];
  const still = report.failures.filter(({ trace }) => isInBaseline(trace.finding, scenario)).length;
  const gone = goneFindings(report);
  return [
    `${plural(scenario.baseline.length, 'finding')}: ${still} found again, ${gone.length} gone`,
    ...gone.map(
      ({ property, cause, object, message }) =>
        `Gone: ${property}  ${message || `${cause} ${object ? describeId(object) : ''}`}`,
    ),
  ];
}
