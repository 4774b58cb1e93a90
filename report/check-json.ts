// A check's result for scripts. docs/cli.md lists the fields; add to them, and never rename one.
import { goneFindings } from './baseline.ts';
import { type CheckReport, type Failure, WHY_INCONCLUSIVE } from './check-report.ts';
import { exhaustionJson } from './exhaustive.ts';
import { locate } from './location.ts';
import { rulesOf } from './role.ts';

export function checkJson({ loaded, result, failures }: CheckReport): object {
  const { verdict, inconclusive, interrupted, seed, runs, undecided, steps, elapsedMs, properties } = result;
  const { kubernetes, faults, maxFaults, bugs } = loaded.scenario;
  const entry = ({ trace, path }: Failure): object => {
    const { finding, origin } = trace;
    const location = locate(loaded, trace);
    const { property, message, length, cause, kind, object, remedy } = finding;
    return {
      property,
      message,
      length,
      trace: path ?? null,
      cause,
      kind,
      object: object ?? null,
      place: location?.place ?? null,
      field: location?.field ?? null,
      remedy: remedy ?? null,
      origin,
      ...(result.exhaustive && { shortest: result.exhaustive.shortest[result.traces.indexOf(trace)] ?? null }),
    };
  };
  return {
    verdict,
    inconclusive: inconclusive ? { reason: inconclusive, message: WHY_INCONCLUSIVE[inconclusive] } : null,
    interrupted,
    seed,
    runs,
    undecided,
    steps,
    elapsedMs,
    kubernetes,
    bugs,
    faults,
    maxFaults,
    properties,
    coverage: result.coverage,
    excused: result.excused,
    rules: rulesOf(result.accesses),
    availability: result.availability ?? [],
    ...exhaustionJson(result),
    violations: failures.filter(({ trace }) => !trace.finding.accepted).map(entry),
    accepted: failures.filter(({ trace }) => trace.finding.accepted).map(entry),
    gone: goneFindings({ loaded, result, failures }).map((known) => ({ ...known, object: known.object ?? null })),
    unmodelled: loaded.unmodelled,
    notices: loaded.notices.map(({ level, message, place }) => ({ level, message, place: place ?? null })),
  };
}
