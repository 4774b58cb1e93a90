// From a recommendation to what may be done now: stabilisation windows, rate limits and the range.
// Upstream: the normalizeDesiredReplicas functions of pkg/controller/podautoscaler/horizontal.go.
import type { HorizontalPodAutoscaler, ScalingRules } from '../../objects/autoscaling.ts';
import { SECOND } from '../../objects/time.ts';

type Spec = HorizontalPodAutoscaler['spec'];

/** A recommendation, at the last time that it was made; or a rescale, as the signed change. */
export type Mark = Readonly<{ replicas: number; at: number }>;

export interface Past {
  readonly recommendations: readonly Mark[];
  readonly rescales: readonly Mark[];
}

export type Limit = 'ScaleUpLimit' | 'ScaleDownLimit' | 'TooManyReplicas' | 'TooFewReplicas';

export interface Allowed {
  readonly replicas: number;
  readonly stabilized: 'ScaleUpStabilized' | 'ScaleDownStabilized' | undefined;
  readonly limit: Limit | undefined;
  /** When something that holds it back runs out. */
  readonly until: number;
}

export interface Question {
  readonly spec: Spec;
  readonly current: number;
  readonly recommended: number;
  readonly past: Past;
  readonly now: number;
  readonly downscaleWindow: number;
}

export function windowsOf({ behavior }: Spec, downscaleWindow: number): { up: number; down: number } {
  const down = behavior?.scaleDown.stabilizationWindowSeconds;
  return {
    up: (behavior?.scaleUp.stabilizationWindowSeconds ?? 0) * SECOND,
    down: down === undefined ? downscaleWindow : down * SECOND,
  };
}

function stabilize({ spec, current, recommended, past, now, downscaleWindow }: Question): [number, until: number] {
  const windows = windowsOf(spec, downscaleWindow);
  let lowest = recommended;
  let highest = recommended;
  let until = Infinity;
  for (const { replicas, at } of past.recommendations) {
    const ends = at + (replicas < recommended ? windows.up : windows.down);
    if (ends <= now || replicas === recommended) continue;
    lowest = Math.min(lowest, replicas);
    highest = Math.max(highest, replicas);
    until = Math.min(until, ends);
  }
  // Without a behavior, the highest recent recommendation counts even when it is above the current size.
  const stable = spec.behavior ? Math.min(Math.max(current, lowest), highest) : highest;
  return [stable, stable === recommended ? Infinity : until];
}

/** The furthest that the policies let it go, upwards if `sign` is 1. */
function reach(rules: ScalingRules, sign: 1 | -1, { current, past, now }: Question): [number, until: number] {
  if (rules.selectPolicy === 'Disabled') return [current, Infinity];
  let until = Infinity;
  const moves = rules.policies.map(({ type, value, periodSeconds }) => {
    let start = current;
    for (const { replicas, at } of past.rescales) {
      const ends = at + periodSeconds * SECOND;
      if (ends <= now) continue;
      start -= replicas;
      until = Math.min(until, ends);
    }
    const scaled = start * (1 + (sign * value) / 100);
    const to = type === 'Pods' ? start + sign * value : sign > 0 ? Math.ceil(scaled) : Math.trunc(scaled);
    return sign * (to - current);
  });
  const move = rules.selectPolicy === 'Min' ? Math.min(...moves) : Math.max(...moves);
  return [current + sign * Math.max(0, move), until];
}

export function allow(question: Question): Allowed {
  const { spec, current, recommended } = question;
  const { behavior, minReplicas, maxReplicas } = spec;
  const [stable, until] = stabilize(question);
  const direction = behavior && recommended >= current ? 'ScaleUpStabilized' : 'ScaleDownStabilized';
  const stabilized = stable === recommended ? undefined : direction;
  const limited = (replicas: number, limit: Limit, freed = Infinity): Allowed => ({
    replicas,
    stabilized,
    limit,
    until: Math.min(until, freed),
  });
  if (stable > current) {
    const [most, freed] = behavior ? reach(behavior.scaleUp, 1, question) : [Math.max(2 * current, 4), Infinity];
    if (most < maxReplicas && stable > most) return limited(most, 'ScaleUpLimit', freed);
    if (stable > maxReplicas) return limited(maxReplicas, 'TooManyReplicas');
  } else if (stable < current) {
    const [least, freed] = behavior ? reach(behavior.scaleDown, -1, question) : [0, Infinity];
    if (least > minReplicas && stable < least) return limited(least, 'ScaleDownLimit', freed);
    if (stable < minReplicas) return limited(minReplicas, 'TooFewReplicas');
  }
  return { replicas: stable, stabilized, limit: undefined, until };
}
