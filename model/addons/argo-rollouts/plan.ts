// What a strategy is given, and what it answers.
import type { ArgoRollout } from '../../objects/addons.ts';
import type { ReplicaSet } from '../../objects/apps.ts';
import { fromTimestamp, HOUR, SECOND, toTimestamp } from '../../objects/time.ts';

export type Progress = Pick<NonNullable<ArgoRollout['status']>, 'currentStepIndex' | 'pauseConditions'>;

export interface Situation {
  readonly rollout: ArgoRollout;
  readonly replicas: number;
  readonly now: number;
  /** The set of the current template. */
  readonly latest: ReplicaSet;
  /** Absent in a first deployment, and once `latest` is promoted. */
  readonly stable: ReplicaSet | undefined;
  readonly older: readonly ReplicaSet[];
  /** The hash that each of the strategy's Services selects now, by name. */
  readonly selected: ReadonlyMap<string, string | undefined>;
}

export interface Plan {
  /** A set that is left out keeps its size. */
  readonly sizes: ReadonlyMap<ReplicaSet, number>;
  /** The set that each Service is to select, by name. */
  readonly services: ReadonlyMap<string, ReplicaSet>;
  readonly progress: Progress;
  /** `latest` is now the stable set. */
  readonly promoted: boolean;
  /** How long the older sets are kept before they go all at once. Absent if `sizes` sees to them. */
  readonly scaleDownDelay?: number;
  readonly wakeAt?: number;
}

/** A pause without an end waits for a person, who is taken to promote the Rollout after this long. */
export const MANUAL_PROMOTION = HOUR;
const DEFAULT_SCALE_DOWN_SECONDS = 30;

export const sizeOf = (set: ReplicaSet): number => set.spec.replicas;
/** A status lags behind a set that has just been scaled down. */
export const availableIn = (set: ReplicaSet): number => Math.min(sizeOf(set), set.status?.availableReplicas ?? 0);

export function isAvailableAt(set: ReplicaSet, size: number): boolean {
  return sizeOf(set) === size && availableIn(set) === size;
}

export function scaleDownDelayOf(strategy: Readonly<{ scaleDownDelaySeconds?: number }>): number {
  return (strategy.scaleDownDelaySeconds ?? DEFAULT_SCALE_DOWN_SECONDS) * SECOND;
}

/** Begins a pause or goes on with it. */
export function pauseFor(
  { rollout, now }: Situation,
  reason: string,
  duration: number,
): Readonly<{ pauseConditions: Progress['pauseConditions']; endsAt: number }> {
  const startTime = rollout.status?.pauseConditions?.[0]?.startTime ?? toTimestamp(now);
  return { pauseConditions: [{ reason, startTime }], endsAt: fromTimestamp(startTime) + duration };
}
