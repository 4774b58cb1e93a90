// The canary strategy. Upstream: rollout/canary.go and utils/replicaset/canary.go. Analyses and experiments pass at once.
import type { Canary, CanaryStep } from '../../objects/addons.ts';
import { type ReplicaSet, scaledValue } from '../../objects/apps.ts';
import { parseDuration, SECOND } from '../../objects/time.ts';
import {
  availableIn,
  isAvailableAt,
  MANUAL_PROMOTION,
  pauseFor,
  type Plan,
  scaleDownDelayOf,
  type Situation,
  sizeOf,
} from './plan.ts';

type Split = Readonly<{ canary: number; stable: number }>;
type Bounds = Readonly<{ surge: number; unavailable: number }>;

export function boundsOf({ maxSurge = '25%', maxUnavailable = '25%' }: Canary, replicas: number): Bounds {
  const surge = scaledValue(maxSurge, replicas, 'up');
  const unavailable = scaledValue(maxUnavailable, replicas, 'down');
  return { surge, unavailable: surge + unavailable === 0 ? 1 : Math.min(unavailable, replicas) };
}

/** Undefined for a duration that cannot be read. */
export function lengthOf({ duration }: NonNullable<CanaryStep['pause']>): number | undefined {
  if (duration === undefined) return MANUAL_PROMOTION;
  return /^\d+$/.test(String(duration)) ? Number(duration) * SECOND : parseDuration(String(duration));
}

/** Without a router the pods' numbers make the weight: the nearest split, with one pod more if that comes nearer. */
export function splitByWeight(replicas: number, weight: number, surge: number): Split {
  if (replicas === 0 || weight <= 0) return { canary: 0, stable: replicas };
  if (weight >= 100) return { canary: replicas, stable: 0 };
  const exact = (replicas * weight) / 100;
  const splits = (surge > 0 ? [replicas, replicas + 1] : [replicas]).flatMap((total) =>
    [Math.ceil(exact), Math.floor(exact)].map((canary) => ({ canary, stable: total - canary })),
  );
  const mixed = splits.filter(({ canary, stable }) => canary > 0 && stable > 0);
  const error = ({ canary, stable }: Split): number => Math.abs((100 * canary) / (canary + stable) - weight);
  return (mixed.length > 0 ? mixed : splits).reduce((best, each) => (error(each) < error(best) ? each : best));
}

function splitAt(reached: readonly CanaryStep[], strategy: Canary, replicas: number): Split {
  const weight = reached.findLast((step) => step.setWeight !== undefined)?.setWeight ?? 0;
  if (!strategy.trafficRouting) return splitByWeight(replicas, weight, boundsOf(strategy, replicas).surge);
  const scale = reached.findLast((step) => step.setCanaryScale)?.setCanaryScale;
  return { canary: scale?.replicas ?? Math.ceil((replicas * (scale?.weight ?? weight)) / 100), stable: replicas };
}

/** One move towards the wanted sizes, within maxSurge and maxUnavailable. Sets that come first are served first. */
function withinBounds(wanted: Plan['sizes'], replicas: number, { surge, unavailable }: Bounds): Plan['sizes'] {
  const sum = (count: (set: ReplicaSet) => number): number => [...wanted.keys()].reduce((n, set) => n + count(set), 0);
  let room = Math.max(0, replicas + surge - sum(sizeOf));
  let spare = Math.max(0, sum(availableIn) - (replicas - unavailable));
  const sizes = new Map<ReplicaSet, number>();
  for (const [set, size] of wanted) {
    const added = Math.min(room, Math.max(0, size - sizeOf(set)));
    const given = Math.min(spare, Math.max(0, availableIn(set) - size));
    room -= added;
    spare -= given;
    sizes.set(set, size > sizeOf(set) ? sizeOf(set) + added : Math.max(size, availableIn(set) - given));
  }
  return sizes;
}

export function planCanary(situation: Situation, strategy: Canary): Plan {
  const { rollout, replicas, latest, stable, older, now } = situation;
  const { steps = [], trafficRouting, canaryService, stableService } = strategy;
  const index = stable ? Math.min(rollout.status?.currentStepIndex ?? 0, steps.length) : steps.length;
  const step = steps[index];
  const split = step
    ? splitAt(steps.slice(0, index + 1), strategy, replicas)
    : { canary: replicas, stable: trafficRouting ? replicas : 0 };

  const wanted = new Map(trafficRouting ? [] : older.map((set) => [set, 0]));
  if (stable) wanted.set(stable, split.stable);
  wanted.set(latest, split.canary);
  const isThere = [...wanted].every(([set, size]) => sizeOf(set) === size) && isAvailableAt(latest, split.canary);

  const services = new Map<string, ReplicaSet>();
  const point = (service: string | undefined, set: ReplicaSet): void => {
    if (service && sizeOf(set) > 0 && isAvailableAt(set, sizeOf(set))) services.set(service, set);
  };
  point(canaryService, latest);
  point(stableService, stable ?? latest);

  const pause = step?.pause && pauseFor(situation, 'CanaryPauseStep', lengthOf(step.pause) ?? 0);
  const scales = step?.setWeight !== undefined || step?.setCanaryScale !== undefined;
  const isDone = step !== undefined && (pause ? pause.endsAt <= now : isThere || !scales);
  return {
    sizes: trafficRouting ? wanted : withinBounds(wanted, replicas, boundsOf(strategy, replicas)),
    services,
    progress: {
      currentStepIndex: index + Number(isDone),
      pauseConditions: isDone ? undefined : pause?.pauseConditions,
    },
    promoted: !stable || (!step && isAvailableAt(latest, replicas)),
    scaleDownDelay: trafficRouting && scaleDownDelayOf(strategy),
    wakeAt: isDone ? undefined : pause?.endsAt,
  };
}
