// Numbered runs of one scenario. Run i is the same on any thread or machine.
import type { Scenario } from '../../model/environment/scenario.ts';
import { podsWanted } from '../../model/environment/size.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { findingKey } from '../../run/finding.ts';
import type { Launcher } from '../../run/run.ts';
import type { Counterexample } from '../../traces/trace.ts';
import { delays } from './delays.ts';
import { explore } from './explore.ts';
import { outages } from './outages.ts';
import { type Plan, planner } from './plan.ts';
import { slicesOf } from './slices.ts';
import { endAndSummarize, type Recording, type RunSummary } from './summary.ts';
import { type Drive, inTurns, planSweep, type Sweep, type Turn } from './sweep.ts';
import { dependsOnPlacement, rollOutAtRandom } from './ties.ts';

export type Sampler = (index: number) => Promise<RunSummary>;

/** A guess at what a user's controller will make, which no manifest shows. */
const CONTROLLER_PODS = 2;
/** Up to this run, every other one is planned. After the required ones, one in `LATER_EVERY` is. */
const EARLY_RUNS = 120;
const LATER_EVERY = 4;
/** The random runs that each slice gets at least. */
const SLICE_RUNS = 16;
/** After this many for each slice, the whole gets one. */
const SLICE_RUNS_PER_WHOLE = 8;

/** Which planned run has this number, if one has. */
function turnAt(index: number, required: number): number | undefined {
  if (index < EARLY_RUNS) return index % 2 === 1 ? index >> 1 : undefined;
  const turn = index - EARLY_RUNS / 2;
  const done = Math.max(required, EARLY_RUNS / 2);
  if (turn < done) return turn;
  return (turn - done) % LATER_EVERY === 1 ? done + Math.floor((turn - done) / LATER_EVERY) : undefined;
}

function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}

/** The runs of a scenario as it stands, by their kind. */
class Runs {
  /** A failure that needs no bad luck is shown without any. */
  readonly undisturbed = once(() => this.drive(() => Promise.resolve([])));
  readonly sweep: () => Promise<Sweep>;
  private readonly start: ReturnType<Launcher>;
  private readonly delayed = once(() => delays(this.start));
  private readonly planOf: (index: number) => Plan;
  private readonly pods: number;

  constructor(launcher: Launcher, scenario: Scenario, seed: number) {
    this.start = launcher(scenario);
    const planOf = planner(scenario);
    this.planOf = (index) => planOf(seed, index);
    this.pods = podsWanted(scenario.objects) + (scenario.controller ? CONTROLLER_PODS : 0);
    this.sweep = once(async () => {
      const sweep = await planSweep((each) => (each === scenario ? this.start : launcher(each)), scenario);
      const drives = scenario.controller ? await outages(this.start) : [];
      const ofController = drives.map(
        (drive): Turn =>
          () =>
            this.drive(drive),
      );
      return { ...sweep, required: inTurns([ofController, sweep.required]) };
    });
  }

  random(index: number): Promise<RunSummary> {
    return this.drive((run) => explore(run, this.planOf(index), this.pods));
  }

  rollout(index: number): Promise<RunSummary> {
    return this.drive((run) => rollOutAtRandom(run, this.planOf(index).random, this.pods));
  }

  /** Planned and random runs take turns, so that a short search has some of each. */
  async mixed(index: number): Promise<RunSummary> {
    if (index < EARLY_RUNS && index % 2 === 0) return this.random(index);
    const { required, further } = await this.sweep();
    const turn = turnAt(index, required.length);
    if (turn === undefined) return this.random(index);
    const swept = required[turn] ?? further[turn - required.length];
    if (swept) return swept();
    const drive = (await this.delayed())[turn - required.length - further.length];
    return drive ? this.drive(drive) : this.random(index);
  }

  private async drive(drive: Drive): Promise<RunSummary> {
    const run = await this.start();
    return endAndSummarize(run, await drive(run));
  }
}

const keysOf = ({ failures }: RunSummary): string[] => failures.map(({ finding }) => findingKey(finding));

export function sampler(launcher: Launcher, scenario: Scenario, seed: number): Sampler {
  const whole = new Runs(launcher, scenario, seed);
  const slices = slicesOf(scenario).map((slice) => ({
    scenario: slice,
    hasTies: dependsOnPlacement(slice),
    // One that goes wrong undisturbed where the whole does not has lost something that it needs.
    runs: once(async () => {
      const runs = new Runs(launcher, slice, seed);
      const known = keysOf(await whole.undisturbed());
      return keysOf(await runs.undisturbed()).every((key) => known.includes(key)) ? runs : undefined;
    }),
  }));
  const cycle = SLICE_RUNS_PER_WHOLE * slices.length + 1;

  const sliced = async (index: number): Promise<RunSummary> => {
    const { required } = await whole.sweep();
    const swept = required[index - 1];
    if (swept) return swept();
    const later = index - 1 - required.length;
    const turn = later - Math.floor(later / cycle);
    const slot = turn % slices.length;
    const slice = later % cycle === cycle - 1 ? undefined : slices[slot];
    const runs = await slice?.runs();
    if (!slice || !runs) return whole.random(index);
    const round = Math.floor(turn / slices.length);
    const isRollout = round % 2 === 1 && round < SLICE_RUNS && slice.hasTies;
    const summary = await (isRollout ? runs.rollout(slot + round) : runs.random(slot + round));
    return { ...summary, failures: summary.failures.map((failure) => ({ ...failure, scenario: slice.scenario })) };
  };

  const first = async (): Promise<RunSummary> => {
    const summary = await whole.undisturbed();
    // What does not come to rest by itself would not after a fault.
    if (summary.outcome === 'undecided') return summary;
    const { hits, required } = await whole.sweep();
    const runs =
      slices.length > 0
        ? 1 + required.length + (SLICE_RUNS / SLICE_RUNS_PER_WHOLE) * cycle
        : required.length + Math.min(required.length, EARLY_RUNS / 2);
    return { ...summary, needs: { hits, runs } };
  };
  return (index) => (index === 0 ? first() : slices.length > 0 ? sliced(index) : whole.mixed(index));
}

/** The same failure in the slice of its workload, where it costs far less to shrink. */
export async function inSlice(
  launcher: Launcher,
  { scenario, finding }: Counterexample,
): Promise<Counterexample | undefined> {
  const slice = slicesOf(scenario).find(({ objects }) => objects.some((object) => idOf(object) === finding.object));
  if (!slice) return undefined;
  const runs = new Runs(launcher, slice, 0);
  const isSame = (failure: Recording): boolean => findingKey(failure.finding) === findingKey(finding);
  for (const turn of [runs.undisturbed, ...(await runs.sweep()).required]) {
    const failure = (await turn()).failures.find(isSame);
    if (failure) return { ...failure, scenario: slice };
  }
  return undefined;
}

/** Only the first run of each failure keeps its recording, since only the lowest is shrunk. */
export async function runBatch(sample: Sampler, from: number, count: number): Promise<RunSummary[]> {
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
