// How the scheduler of older releases differs. Their messages and their order of filters are not modelled.
import { SECOND } from '../objects/time.ts';
import type { SchedulerPolicies } from '../scheduler/policies.ts';
import {
  balancedAllocation,
  balancedByDifference,
  interPodAffinity,
  leastAllocated,
  nodeAffinity,
  taintToleration,
} from '../scheduler/scores.ts';
import { topologySpread } from '../scheduler/spread-score.ts';

export const scheduler125: Partial<SchedulerPolicies> = {
  queueingHints: false,
  popsFromBackoff: false,
  marksVictims: false,
  scores: [
    [taintToleration, 3],
    [nodeAffinity, 2],
    [leastAllocated, 1],
    [topologySpread({ round: Math.round, defaultsNeedAllKeys: false }), 2],
    [interPodAffinity({ fromZero: false }), 2],
    [balancedAllocation({ skipsBestEffort: false }), 1],
  ],
};

export const scheduler120: Partial<SchedulerPolicies> = {
  ...scheduler125,
  assumedPodTtl: 30 * SECOND,
  scores: [
    [taintToleration, 1],
    [nodeAffinity, 1],
    [leastAllocated, 1],
    [topologySpread({ round: Math.floor, defaultsNeedAllKeys: true }), 2],
    [interPodAffinity({ fromZero: true }), 1],
    [balancedByDifference, 1],
  ],
};

export const schedulerSettings120 = { 'pod-max-in-unschedulable-pods-duration': '60s' };
