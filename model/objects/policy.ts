// Disruption budgets, priority classes and leases.
import type { Resource } from './apps.ts';
import type { ApiObject, Condition, IntOrString, Timestamp } from './meta.ts';
import type { LabelSelector } from './selectors.ts';

export type PodDisruptionBudget = Resource<
  'PodDisruptionBudget',
  {
    selector?: LabelSelector;
    minAvailable?: IntOrString;
    maxUnavailable?: IntOrString;
    unhealthyPodEvictionPolicy?: 'IfHealthyBudget' | 'AlwaysAllow';
  },
  {
    observedGeneration: number;
    disruptionsAllowed: number;
    currentHealthy: number;
    desiredHealthy: number;
    expectedPods: number;
    disruptedPods: Readonly<Record<string, Timestamp>>;
    conditions: readonly Condition[];
  }
>;

export type PriorityClass = ApiObject &
  Readonly<{
    kind: 'PriorityClass';
    value: number;
    globalDefault?: boolean;
    preemptionPolicy?: 'PreemptLowerPriority' | 'Never';
  }>;

export type Lease = Resource<
  'Lease',
  { holderIdentity?: string; leaseDurationSeconds?: number; renewTime?: string; leaseTransitions?: number },
  Record<string, never>
>;
