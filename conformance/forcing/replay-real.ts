// Confirms a counterexample on real Kubernetes binaries. conformance/README.md says how.
import { InputError } from '../../manifests/input-error.ts';
import { MINUTE } from '../../model/objects/time.ts';
import type { Trace } from '../../traces/trace.ts';
import { asKubeletScenario, replayOnKubelets } from '../kubelet/replay.ts';
import { Driver } from './driver.ts';
import type { RealViolation } from './judge.ts';
import { Obstacle } from './obstacle.ts';
import { type Plan, planReplay } from './plan.ts';
import { writeScript } from './script.ts';
import { type Stage, withStage } from './stage.ts';

export interface RealReplayOptions {
  /** The folder of the binaries. */
  readonly bin?: string;
  /** The longest real timer to wait for, in milliseconds. */
  readonly maxWait?: number;
  /** False leaves out lag, broken watches, failed requests and restarts: does the failure need them? */
  readonly force?: boolean;
  onProgress?(message: string): void;
}

export interface RealReplay {
  readonly verdict: 'reproduced' | 'not-reproduced' | 'cannot-be-forced';
  readonly kubernetes: string;
  readonly property: string;
  /** The failure, as the real objects showed it. */
  readonly violation?: RealViolation;
  /** Other failures of the same property. */
  readonly others: readonly RealViolation[];
  /** Absent if the model's stood in for them. */
  readonly kubelets?: 'real';
  readonly obstacle?: Readonly<{ step: number; reason: string }>;
  /** Absent if nothing was started. */
  readonly forced?: Readonly<Stage['forced']>;
  readonly notWaitedFor: readonly string[];
  readonly notes: readonly string[];
}

const DEFAULT_MAX_WAIT = 2 * MINUTE;
/** For ties that real components break at random. */
const ATTEMPTS = 6;

type Conclusion = Omit<RealReplay, 'verdict' | 'kubernetes' | 'property' | 'obstacle'> & {
  readonly obstacle?: Obstacle;
};

function asObstacle(error: unknown): Obstacle {
  if (error instanceof Obstacle) return error;
  throw error;
}

/** A finding also counts the model's steps, and a real run has none. */
function withoutSteps({ property, cause, message, remedy, object, involved }: RealViolation): RealViolation {
  return { property, cause, message, remedy, object, involved };
}

async function attempt(stage: Stage, plan: Plan, maxWait: number, force: boolean): Promise<Conclusion> {
  const driver = new Driver(stage, plan, { maxWait, force });
  const stopped = await driver.run().then(() => undefined, asObstacle);
  const { judge, deviations, forced } = stage;
  const violation = judge.found && withoutSteps(judge.found);
  const leftLoop =
    stage.isExact && judge.hasLapped
      ? new Obstacle(
          plan.trace.finding.length,
          'the real components entered the loop, and a race among them ended it',
          true,
        )
      : undefined;
  const obstacle = violation
    ? undefined
    : (deviations.find((each) => each.byChance) ?? stopped ?? leftLoop ?? deviations[0]);
  const strayed = deviations
    .filter((each) => each !== obstacle)
    .map(({ step, message }) => `At step ${step}, ${message}.`);
  return {
    violation,
    others: judge.others.map(withoutSteps),
    obstacle,
    forced,
    notWaitedFor: [...driver.unwaited],
    notes: [...plan.notes, ...(force ? [] : ['Forcing was switched off.']), ...strayed],
  };
}

async function follow(plan: Plan, options: RealReplayOptions): Promise<Conclusion> {
  const { bin, maxWait = DEFAULT_MAX_WAIT, force = true, onProgress } = options;
  for (let count = 1; ; count++) {
    onProgress?.(
      `Starting Kubernetes ${plan.trace.scenario.kubernetes}${count > 1 ? ' again, for another draw of a tie or a race' : ''}`,
    );
    const outcome = await withStage(plan.trace, bin, (stage) => {
      onProgress?.(`Following ${plan.replay.steps.length - 1} steps`);
      return attempt(stage, plan, maxWait, force);
    });
    if (outcome.obstacle?.byChance && count < ATTEMPTS) continue;
    return count === 1 ? outcome : { ...outcome, notes: [...outcome.notes, `Ties and races took ${count} attempts.`] };
  }
}

/** Gives notes instead, if real kubelets cannot be had or do not loop. Only with stand-ins can ties be forced. */
async function withRealKubelets(trace: Trace, options: RealReplayOptions): Promise<Conclusion | string[]> {
  const { bin, maxWait = DEFAULT_MAX_WAIT, onProgress } = options;
  // Their timers cannot be cut short.
  const lines = maxWait >= DEFAULT_MAX_WAIT && asKubeletScenario(trace);
  if (!lines) return [];
  onProgress?.(`Starting Kubernetes ${trace.scenario.kubernetes} with real kubelets`);
  try {
    const { loops, message } = await replayOnKubelets(trace, lines, { bin });
    if (!loops) return [message];
    const violation = withoutSteps({ ...trace.finding, message });
    return { violation, kubelets: 'real', others: [], notWaitedFor: [], notes: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [`No real kubelet was started: ${error.message.replace(/ Get the binaries.*/s, '')}`];
  }
}

async function replay(trace: Trace, options: RealReplayOptions): Promise<Conclusion> {
  const plan = await planReplay(trace, options.maxWait ?? DEFAULT_MAX_WAIT).catch(asObstacle);
  if (plan instanceof Obstacle) return { obstacle: plan, others: [], notWaitedFor: [], notes: [] };
  const outcome = await follow(plan, options);
  const missesLoop = plan.replay.finding?.kind === 'livelock' && !outcome.violation && !outcome.obstacle;
  if (!missesLoop || options.force === false) return outcome;
  const notes = [
    ...plan.notes,
    'Left to themselves, the components did not loop. So the steps before the loop were forced too, and a component that writes nothing in its lap was held back.',
  ];
  const exact = { ...plan, ...(await writeScript(plan.trace, true, true)), notes };
  const forced = await follow(exact, options);
  // A race may also end the loop before it is noticed.
  return (forced.violation ?? forced.obstacle) ? forced : follow(exact, options);
}

/** Throws an `InputError` if the binaries are needed and missing. */
export async function replayOnReal(trace: Trace, options: RealReplayOptions = {}): Promise<RealReplay> {
  const real = await withRealKubelets(trace, options);
  const { obstacle, ...outcome } = Array.isArray(real) ? await replay(trace, options) : real;
  return {
    verdict: outcome.violation ? 'reproduced' : obstacle ? 'cannot-be-forced' : 'not-reproduced',
    kubernetes: trace.scenario.kubernetes,
    property: trace.finding.property,
    obstacle: obstacle && { step: obstacle.step, reason: obstacle.message },
    ...outcome,
    notes: Array.isArray(real) ? [...outcome.notes, ...real] : outcome.notes,
  };
}
