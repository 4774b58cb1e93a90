// Shrinks the schedule, the faults and the cluster together. fast-check drives it: the failure goes in as an example,
// the Arbitrary's `shrink` only edits data, and the predicate replays.
import * as fc from 'fast-check';
import type { Action } from '../model/client/actions.ts';
import { miniatures } from '../model/environment/miniature.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { nodesOf, scenarioSize, withFewerObjects, withSmallerCluster } from '../model/environment/size.ts';
import { endRun } from '../traces/ending.ts';
import { type Finding, findingKey } from '../traces/finding.ts';
import type { Launcher, Run } from '../traces/run.ts';
import { followLoosely, isDisturbance } from '../traces/schedule.ts';
import type { Counterexample } from '../traces/trace.ts';
import { coarseEdits, fineEdits, movedEdits } from './edits.ts';
import { recordingOf, sampler } from './sampler.ts';

interface Candidate {
  readonly scenario: Scenario;
  readonly actions: readonly Action[];
}

/** In steps replayed, for one failure. */
const SHRINK_STEPS = 150_000;
/** A step of a user's controller costs many of the model's. */
const CONTROLLER_SHRINK_STEPS = 40_000;
/** For a failure that needs no bad luck. Its story is that of a plain run, which a shorter schedule hardly improves. */
const PLAIN_SHRINK_STEPS = 10_000;
const FRESH_RUNS = 60;
const SECOND_OPINIONS = 3;
/** A trace of this many steps gets none. */
const SHORT = 10;

function nodeNames(scenario: Scenario): string[] {
  return nodesOf(scenario).map((node) => node.metadata.name);
}

function sizeOf({ scenario, actions, finding }: Counterexample): number[] {
  return [scenarioSize(scenario), actions.filter(isDisturbance).length, actions.length, finding.length];
}

/** Edits get stuck in local minima, so a failure that stays this large is searched for afresh in its shrunk scenario. */
function isLarge({ scenario, finding }: Counterexample): boolean {
  return finding.length > 20 || nodesOf(scenario).length > 2;
}

function faultsIn({ scenario, actions }: Counterexample): string[] {
  return scenario.faults.filter((id) => actions.some(({ verb }) => verb === id));
}

function isSmaller(a: Counterexample, b: Counterexample): boolean {
  const other = sizeOf(b);
  return (
    (sizeOf(a)
      .map((size, index) => size - (other[index] ?? 0))
      .find((difference) => difference !== 0) ?? 0) < 0
  );
}

/** The undisturbed run ends in this loop, and so has judged nothing at rest. */
function isPlainLoop({ scenario, actions, finding }: Counterexample): boolean {
  return finding.kind === 'livelock' && actions.length + scenario.operations.length === 0;
}

function stuckKeys(findings: readonly Finding[]): Set<string> {
  return new Set(findings.filter(({ kind }) => kind === 'stuck').map(findingKey));
}

class Shrinker extends fc.Arbitrary<Candidate> {
  best: Counterexample;
  private readonly launcher: Launcher;
  private readonly key: string;
  private readonly interrupted: () => Promise<boolean>;
  private readonly starts = new WeakMap<Scenario, ReturnType<Launcher>>();
  /** A property that the user wrote may count on anything in the input, and fail for the mere lack of it. */
  private readonly keepsInput: boolean;
  private stepsLeft: number;
  private crash: unknown;
  private undisturbed: ReadonlySet<string> = new Set();

  constructor(launcher: Launcher, failure: Counterexample, interrupted: () => Promise<boolean>, share: number) {
    super();
    this.launcher = launcher;
    this.best = failure;
    this.key = findingKey(failure.finding);
    this.interrupted = interrupted;
    this.keepsInput = failure.scenario.ownProperties?.includes(failure.finding.property) ?? false;
    // A long run's first few reductions are worth having, whatever they cost.
    this.stepsLeft =
      share * (failure.scenario.controller ? CONTROLLER_SHRINK_STEPS : SHRINK_STEPS) +
      (failure.scenario.controller ? 30 : 100) * failure.finding.length;
  }

  generate(): fc.Value<Candidate> {
    return new fc.Value(this.best, undefined);
  }

  canShrinkWithoutContext(_value: unknown): _value is Candidate {
    return true;
  }

  /** The context is the one lazy sequence of candidates, so that a success does not send it back to the start. */
  shrink(_value: Candidate, context: unknown): fc.Stream<fc.Value<Candidate>> {
    const candidates = (context as Iterator<Candidate> | undefined) ?? this.candidates();
    const values = function* (this: Shrinker): Generator<fc.Value<Candidate>> {
      for (let next = candidates.next(); !next.done && this.stepsLeft > 0; next = candidates.next()) {
        yield new fc.Value(next.value, candidates);
      }
    };
    return fc.stream(values.call(this));
  }

  async minimise(): Promise<void> {
    const plain = isPlainLoop(this.best) ? [this.best.finding] : await this.undisturbedFindings(this.best.scenario);
    this.undisturbed = stuckKeys(plain);
    if (plain.some((finding) => findingKey(finding) === this.key)) {
      // On top, one replay for each object that may turn out to be a bystander.
      const { scenario: whole, finding } = this.best;
      const objects = whole.objects.length - nodesOf(whole).length;
      this.stepsLeft = Math.min(this.stepsLeft, PLAIN_SHRINK_STEPS + objects * finding.length);
      if (!this.keepsInput && !this.undisturbed.has(this.key))
        for (const scenario of miniatures(whole)) if (await this.improves({ scenario, actions: [] })) break;
    }
    await this.edit();
    if (this.best.finding.kind !== 'safety') return;
    for (let seed = 0, last; last !== this.best && isLarge(this.best) && this.stepsLeft > 0; seed++) {
      last = this.best;
      const { scenario } = last;
      // Few faults at a time take far fewer runs: those known to matter, or any one that may be a shorter way.
      const known = faultsIn(last);
      for (const smaller of [...(this.keepsInput ? [] : withSmallerCluster(scenario)), scenario]) {
        if (this.best === last) await this.searchAfresh(smaller, known, seed);
      }
      for (const fault of scenario.faults) if (this.best === last) await this.searchAfresh(scenario, [fault], seed);
    }
    // Even in a short trace, the same fault may do it sooner where it strikes something else.
    for (let seed = 0; seed < SECOND_OPINIONS && !isLarge(this.best) && this.best.finding.length > SHORT; seed++) {
      const known = faultsIn(this.best);
      if (known.length > 0) await this.searchAfresh(this.best.scenario, known, seed);
    }
  }

  private async edit(): Promise<void> {
    const example = this.best;
    const property = fc.asyncProperty(
      this,
      async (candidate) => candidate !== example && !(await this.improves(candidate)),
    );
    await fc.check(property, { examples: [[example]], numRuns: 1, seed: 0 });
    // fast-check takes an exception for a failing case. Here it is a fault in the model, and must not be lost.
    if (this.crash) throw this.crash;
  }

  private *candidates(): Generator<Candidate> {
    // What fails with no fault at all may be a matter of the cluster's size, which must then stay as the user has it.
    const keepsSize = this.best.finding.kind === 'stuck' && this.undisturbed.has(this.key);
    const scenarios = (reduce: (scenario: Scenario) => Iterable<Scenario>) =>
      function* ({ scenario, actions }: Candidate): Generator<Candidate> {
        for (const smaller of reduce(scenario)) {
          const kept = new Set(nodeNames(smaller));
          const removed = nodeNames(scenario).filter((name) => !kept.has(name));
          for (const moved of movedEdits(actions, removed, [...kept])) yield { scenario: smaller, actions: moved };
        }
      };
    const schedules = (edit: (actions: readonly Action[]) => Iterable<readonly Action[]>) =>
      function* ({ scenario, actions }: Candidate): Generator<Candidate> {
        for (const simpler of actions.length > 0 ? edit(actions) : []) yield { scenario, actions: simpler };
      };
    const passes = [
      schedules(coarseEdits),
      ...(this.keepsInput ? [] : [scenarios(withFewerObjects)]),
      ...(keepsSize || this.keepsInput ? [] : [scenarios(withSmallerCluster)]),
      schedules(fineEdits),
    ];
    for (let before; before !== this.best;) {
      before = this.best;
      for (const pass of passes) yield* this.untilStable(pass);
    }
  }

  /** After a success, goes on from about the same place in the smaller case's candidates. */
  private *untilStable(pass: (from: Candidate) => Iterable<Candidate>): Generator<Candidate> {
    for (let from, tried = 0; from !== this.best;) {
      from = this.best;
      let index = 0;
      for (const candidate of pass(from)) {
        if (index++ < tried) continue;
        yield candidate;
        if (this.best !== from) break;
        tried++;
      }
    }
  }

  private async start(scenario: Scenario): Promise<Run> {
    const start = this.starts.get(scenario) ?? this.launcher(scenario);
    this.starts.set(scenario, start);
    return start();
  }

  private async undisturbedFindings(scenario: Scenario): Promise<Finding[]> {
    const run = await this.start(scenario);
    await endRun(run);
    this.stepsLeft -= run.history.length;
    return [...run.findings.values()];
  }

  /** A cluster that simply lacks room fails for a reason that the user's does not have. */
  private async isFairCluster(scenario: Scenario): Promise<boolean> {
    if (scenario === this.best.scenario) return true;
    return [...stuckKeys(await this.undisturbedFindings(scenario))].every((key) => this.undisturbed.has(key));
  }

  private async improves({ scenario, actions }: Candidate): Promise<boolean> {
    try {
      if (await this.interrupted()) this.stepsLeft = 0;
      const { finding: best } = this.best;
      // A safety failure that takes more steps in the same scenario is no gain, so its replay can stop there.
      const longest = best.kind === 'safety' && scenario === this.best.scenario ? best.length : Infinity;
      const pace = {
        stop: ({ findings, history }: Run): boolean =>
          findings.has(this.key) || history.length >= Math.min(longest, this.stepsLeft),
      };
      const run = await this.start(scenario);
      const taken = await followLoosely(run, actions, pace);
      if (!pace.stop(run)) await endRun(run, pace);
      this.stepsLeft -= run.history.length + 10;
      const finding = run.findings.get(this.key);
      const shrunk = finding && { scenario, ...recordingOf(run, taken, finding) };
      if (!shrunk || !isSmaller(shrunk, this.best) || !(isPlainLoop(shrunk) || (await this.isFairCluster(scenario))))
        return false;
      this.best = shrunk;
      return true;
    } catch (error) {
      [this.crash, this.stepsLeft] = [error, 0];
      return false;
    }
  }

  private async searchAfresh(scenario: Scenario, faults: readonly string[], seed: number): Promise<void> {
    if (this.stepsLeft <= 0 || !(await this.isFairCluster(scenario))) return;
    const known = this.best;
    const sample = sampler(this.launcher, { ...scenario, faults }, seed);
    for (let index = 0; index < FRESH_RUNS && this.stepsLeft > 0 && !(await this.interrupted()); index++) {
      const { steps, failures } = await sample(index);
      this.stepsLeft -= steps;
      const failure = failures.find(({ finding }) => findingKey(finding) === this.key);
      if (!failure) continue;
      this.best = { scenario, ...failure };
      await this.edit();
      if (!isSmaller(this.best, known)) this.best = known;
      return;
    }
  }
}

/** Of one failure's full budget. The shrunk trace depends on the number of failures only through this. */
export function shrinkShare(failures: number): number {
  return Math.min(1, 2 / failures);
}

/**
 * Keeps a candidate only if the same property fails for the same cause. When `interrupted`, gives the best so far.
 * The `failures` of one check share two budgets, so that many of them do not take minutes.
 */
export async function shrink(
  launcher: Launcher,
  failure: Counterexample,
  interrupted: () => Promise<boolean> = () => Promise.resolve(false),
  failures = 1,
): Promise<Counterexample> {
  const shrinker = new Shrinker(launcher, failure, interrupted, shrinkShare(failures));
  await shrinker.minimise();
  return shrinker.best;
}
