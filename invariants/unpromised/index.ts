// Plausible invariants that real Kubernetes breaks. All are off by default; docs/known-failures.md shows each failing.
import type { Property } from '../property.ts';
import { budgetBoundsAllDisruption } from './budget-bounds-all-disruption.ts';
import { failedPodsBounded, lostPodsReplaced, terminatingPodsDisappear } from './leftovers.ts';
import { oneActingLeader } from './one-acting-leader.ts';
import {
  forbidNeverOverlaps,
  jobNeverOverlaps,
  jobNeverReruns,
  oneDaemonPodPerNode,
  recreateNeverOverlaps,
} from './overlaps.ts';
import { bindsToExistingNode, bindsToLiveNode, bindsToUntaintedNode, boundWithinAllocatable } from './placement.ts';
import { availableWithinBounds, podsWithinSurge } from './rollout-counts.ts';
import { fittingPodScheduled, nomineeGetsItsNode, schedulerCacheEqualsStore } from './scheduling.ts';

export const unpromisedProperties: readonly Property[] = [
  podsWithinSurge,
  availableWithinBounds,
  boundWithinAllocatable,
  schedulerCacheEqualsStore,
  bindsToLiveNode,
  bindsToUntaintedNode,
  bindsToExistingNode,
  lostPodsReplaced,
  terminatingPodsDisappear,
  oneDaemonPodPerNode,
  recreateNeverOverlaps,
  forbidNeverOverlaps,
  jobNeverOverlaps,
  jobNeverReruns,
  budgetBoundsAllDisruption,
  failedPodsBounded,
  oneActingLeader,
  nomineeGetsItsNode,
  fittingPodScheduled,
];
