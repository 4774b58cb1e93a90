// The scheduler's rules that a defect or an older release replaces.
import type { Filter } from '../apiserver/requests.ts';
import type { Pod } from '../objects/pod.ts';
import { balancedAllocation, interPodAffinity, leastAllocated, nodeAffinity, taintToleration } from './scores.ts';
import type { WeightedScore } from './scores.ts';
import { topologySpread } from './spread-score.ts';

export interface SchedulerPolicies {
  /** The selector of the pod watch. A pod that leaves it arrives as a delete. */
  readonly podFilter: Filter | undefined;
  /** Whether a bound pod that the watch shows is charged to its node. */
  readonly occupiesNode: (pod: Pod) => boolean;
  /** How long an assumption outlives its bind when the watch does not confirm it, in milliseconds. */
  readonly assumedPodTtl: number | undefined;
  readonly forgetsFailedBind: boolean;
  readonly keepsPodsOfDeletedNode: boolean;
  /** Whether an update that changes the UID is taken as a delete and an add. */
  readonly splitsChangedUid: boolean;
  readonly unwrapsTombstones: boolean;
  /** Whether a tombstone is taken to the cache even if it shows its pod without a node. */
  readonly distrustsTombstones: boolean;
  /** Whether a pod that is deleted during its bind is forgotten at once, and not when the bind fails. From 1.35. */
  readonly forgetsDeletedAtOnce: boolean;
  /** Whether only the filters that rejected a pod decide which events requeue it. */
  readonly queueingHints: boolean;
  /** Whether an idle scheduler retries an unschedulable pod before its back-off ends. */
  readonly popsFromBackoff: boolean;
  /** Whether a victim of preemption gets the DisruptionTarget condition. */
  readonly marksVictims: boolean;
  /** Whether a pod's bind waits until the claims that it is the first to use are bound. */
  readonly waitsForVolumes: boolean;
  readonly scores: readonly WeightedScore[];
}

export const schedulerPolicies: SchedulerPolicies = {
  podFilter: {
    fieldSelector: [
      { field: 'status.phase', operator: '!=', value: 'Succeeded' },
      { field: 'status.phase', operator: '!=', value: 'Failed' },
    ],
  },
  occupiesNode: () => true,
  assumedPodTtl: undefined,
  forgetsFailedBind: true,
  keepsPodsOfDeletedNode: true,
  splitsChangedUid: true,
  unwrapsTombstones: true,
  distrustsTombstones: true,
  forgetsDeletedAtOnce: false,
  queueingHints: true,
  popsFromBackoff: true,
  marksVictims: true,
  waitsForVolumes: true,
  scores: [
    [taintToleration, 3],
    [nodeAffinity, 2],
    [leastAllocated, 1],
    [topologySpread({ round: Math.round, defaultsNeedAllKeys: false }), 2],
    [interPodAffinity({ fromZero: false }), 2],
    [balancedAllocation({ skipsBestEffort: true }), 1],
  ],
};
