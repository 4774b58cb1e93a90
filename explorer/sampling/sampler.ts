// Numbered runs of one scenario. Run i is the same on any thread or machine.
import type { Action } from '../../model/client/actions.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { podsWanted } from '../../model/environment/size.ts';
import { endRun } from '../../run/ending.ts';
import type { Outcome } from '../../run/fair.ts';
import { type Finding, findingKey } from '../../run/finding.ts';
import type { Launcher, Run } from '../../run/run.ts';
import { followLoosely, SETTLE } from '../../run/schedule.ts';
import { delays } from './delays.ts';
import { explore } from './explore.ts';
import { outages } from './outages.ts';
import { planner } from './plan.ts';
import { type Drive, inTurns, settledDisturbances, sweepTurn } from './sweep.ts';

/** A guess at what a user's controller will make, which no manifest shows. */
const CONTROLLER_PODS = 2;

export interface Recording {
  readonly finding: Finding;
  readonly actions: readonly Action[];
}

/** Plain data, so that it can come from a worker. */
export interface RunSummary {
  readonly steps: number;
  readonly outcome: Outcome;
  readonly exercised: readonly string[];
  readonly failures: readonly Recording[];
}

/** A safety failure is recorded step by step, wherever in the run it happened. */
export function recordingOf(run: Run, schedule: readonly Action[], finding: Finding): Recording {
  return { finding, actions: finding.kind === 'safety' ? run.history.slice(0, finding.length) : schedule };
}

export function sampler(launcher: Launcher, scenario: Scenario, seed: number): (index: number) => Promise<RunSummary> {
  const start = launcher(scenario);
  const planOf = planner(scenario);
  const pods = podsWanted(scenario.objects) + (scenario.controller ? CONTROLLER_PODS : 0);
  let sweep: readonly Drive[] | undefined;
  let delayed: readonly Drive[] | undefined;
  const makeSweep = async (): Promise<Drive[]> => {
    const disturbances = await settledDisturbances(await start());
    const drives = disturbances.map((action) => (run: Run) => followLoosely(run, [SETTLE, action]));
    return scenario.controller ? inTurns([await outages(start), drives]) : drives;
  };
  const sweptAt = async (turn: number): Promise<Drive | undefined> =>
    (sweep ??= await makeSweep())[turn] ?? (delayed ??= await delays(start))[turn - sweep.length];
  const drive = async (run: Run, index: number): Promise<Action[]> => {
    // Run 0 is the undisturbed one, so a failure that needs no bad luck is shown without any.
    if (index === 0) return [];
    const turn = sweepTurn(index);
    const swept = turn === undefined ? undefined : await sweptAt(turn);
    return swept ? swept(run) : explore(run, planOf(seed, index), pods);
  };
  return async (index) => {
    const run = await start();
    const schedule = await drive(run, index);
    const outcome = await endRun(run);
    const failures = [...run.findings.values()].map((finding) => recordingOf(run, schedule, finding));
    return { steps: run.history.length, outcome, exercised: [...run.exercised], failures };
  };
}

/** Only the first run of each failure keeps its recording, since only the lowest is shrunk. */
export async function runBatch(sample: ReturnType<typeof sampler>, from: number, count: number): Promise<RunSummary[]> {
  const summaries: RunSummary[] = [];
  const seen = new Set<string>();
  for (let index = from; index < from + count; index++) {
    const summary = await sample(index);
    const failures = summary.failures.filter(({ finding }) => !seen.has(findingKey(finding)));
    for (const { finding } of failures) seen.add(findingKey(finding));
    summaries.push({ ...summary, failures });
  }
  return summaries;
}
