// The score plugins of older schedulers. Their messages and their order of filters are not modelled.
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

type Scores = SchedulerPolicies['scores'];

export const scoresBefore133: Scores = [
  [taintToleration, 3],
  [nodeAffinity, 2],
  [leastAllocated, 1],
  [topologySpread({ round: Math.round, defaultsNeedAllKeys: false }), 2],
  [interPodAffinity({ fromZero: false }), 2],
  [balancedAllocation({ skipsBestEffort: false }), 1],
];

export const scoresBefore123: Scores = [
  [taintToleration, 1],
  [nodeAffinity, 1],
  [leastAllocated, 1],
  [topologySpread({ round: Math.floor, defaultsNeedAllKeys: true }), 2],
  [interPodAffinity({ fromZero: true }), 1],
  [balancedByDifference, 1],
];
