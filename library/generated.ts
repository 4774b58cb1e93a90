// A check over the cases of a user's Arbitrary. fast-check shrinks the case, and then the usual shrinker the rest.
import * as fc from 'fast-check';
import { recordingOf } from '../explorer/sampling/summary.ts';
import { InputError } from '../manifests/input-error.ts';
import type { Loaded } from '../manifests/input.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { parseDuration } from '../model/objects/time.ts';
import type { CheckResult } from '../report/result.ts';
import { endRun } from '../run/ending.ts';
import type { Finding } from '../run/finding.ts';
import type { Launcher } from '../run/run.ts';
import { followLoosely } from '../run/schedule.ts';
import { type Counterexample, createTrace, type Trace } from '../traces/trace.ts';
import { checkLoaded, seedOf } from '../check/check.ts';
import { hostingOf, load } from './prepare.ts';
import { shrinkClock, shrunkTrace } from '../check/shrinking.ts';
import { sumOf } from '../check/totals.ts';
import { vacuity } from '../check/verdict.ts';
import type { Case, CheckOptions } from './types.ts';

const CASES = 20;
const RUNS_PER_CASE = 30;
const MOST_SHRINKS = 200;

export interface Generated {
  readonly loaded: Loaded;
  readonly launcher: Launcher;
  readonly result: CheckResult;
  readonly failing?: Case;
}

/** A smaller case may name its objects differently. */
const isAlike = (a: Finding, b: Finding): boolean => a.property === b.property && a.cause === b.cause;

/** The schedule that broke another case. The user's lines hold its values, so they are matched by their order. */
async function sameSchedule(
  launcher: Launcher,
  scenario: Scenario,
  known: Counterexample,
): Promise<Counterexample | undefined> {
  const lines = scenario.operations.map(({ line }) => line);
  const actions = known.actions.map((action) =>
    action.verb === 'do' ? { ...action, subject: lines.shift() ?? action.subject } : action,
  );
  const run = await launcher(scenario)();
  const taken = await followLoosely(run, actions);
  await endRun(run);
  const finding = [...run.findings.values()].find((each) => isAlike(each, known.finding));
  return finding && { scenario, ...recordingOf(run, taken, finding) };
}

function joined(sum: CheckResult, next: CheckResult): CheckResult {
  // One case with nothing to check leaves the others' pass standing.
  const deciding =
    next.verdict === 'violation' ||
    sum.inconclusive === 'nothing-to-check' ||
    (sum.verdict === 'pass' && next.inconclusive !== 'nothing-to-check')
      ? next
      : sum;
  return { ...deciding, ...sumOf([sum, next]) };
}

export async function checkGenerated(
  options: CheckOptions,
  arbitrary: fc.Arbitrary<Case>,
  launcherOf: (scenario: Scenario) => Promise<Launcher>,
): Promise<Generated> {
  const began = performance.now();
  const { cases = CASES } = options;
  if (!Number.isInteger(cases) || cases < 1) throw new InputError('expected a whole number above 0', { file: 'cases' });
  const seed = seedOf(options);
  let last: Generated | undefined;
  let found: Trace | undefined;
  let crash: unknown;

  const search = (loaded: Loaded, launcher: Launcher, index: number): Promise<CheckResult> => {
    const { runs, time } = loaded.search;
    const share = time && `${Math.ceil((parseDuration(time) ?? 0) / cases)}ms`;
    const budget = { time: share, runs: runs ? Math.ceil(runs / cases) : share ? undefined : RUNS_PER_CASE };
    return checkLoaded(
      { ...loaded, search: { ...loaded.search, ...budget, seed: seed + index } },
      { launcher, unshrunk: true, isPart: true },
    );
  };
  let tried = 0;
  const fails = async (drawn: Case): Promise<boolean> => {
    const loaded = load(options, drawn);
    const launcher = last?.launcher ?? (await launcherOf(loaded.scenario));
    if (!found || !last) {
      const result = await search(loaded, launcher, tried++);
      found = result.traces.find(({ finding }) => !finding.accepted);
      last = { loaded, launcher, result: last ? joined(last.result, result) : result, failing: found && drawn };
      return found !== undefined;
    }
    const { finding, origin } = found;
    const smaller =
      (await sameSchedule(launcher, loaded.scenario, found)) ??
      (await search(loaded, launcher, tried++)).traces.find((trace) => isAlike(trace.finding, finding));
    if (!smaller) return false;
    found = createTrace(smaller, origin);
    last = { ...last, loaded, failing: drawn };
    return true;
  };

  // fast-check would take an exception for a failing case.
  const property = fc.asyncProperty(arbitrary, async (drawn) => {
    if (crash || tried > cases + MOST_SHRINKS) return true;
    return !(await fails(drawn).catch((error: unknown) => {
      if (!(error instanceof InputError)) crash = error;
      else if (!found) crash = new InputError(`${error.message}\nin the generated case ${fc.stringify(drawn)}`);
    }));
  });
  await fc.check(property, { seed, numRuns: cases });
  if (crash || !last) throw crash;
  const shrinking = { ...hostingOf(options), launcher: last.launcher, among: 1, mustStop: shrinkClock(undefined) };
  const traces = found ? [await shrunkTrace({ ...found, origin: { ...found.origin, seed } }, shrinking)] : [];
  const result = { ...last.result, seed, traces, elapsedMs: Math.round(performance.now() - began) };
  // Each case has only a share of the runs, so only their sum must have judged something.
  const inconclusive = result.verdict === 'pass' ? vacuity(last.loaded, { ...result, coverage: [] }) : undefined;
  return { ...last, result: inconclusive ? { ...result, verdict: 'inconclusive', inconclusive } : result };
}
