// A DeschedulerPolicy (descheduler/v1alpha2), reduced to what the model runs. The loader fills in the defaults.
import type { TopologySpreadConstraint } from '../objects/pod.ts';
import type { LabelSelector } from '../objects/selectors.ts';

export const DESCHEDULER = 'descheduler';
export const DUPLICATES = 'RemoveDuplicates';
export const SPREAD = 'RemovePodsViolatingTopologySpreadConstraint';

export const DEFAULT_PROTECTIONS = [
  'PodsWithLocalStorage',
  'DaemonSetPods',
  'SystemCriticalPods',
  'FailedBarePods',
] as const;
export const EXTRA_PROTECTIONS = ['PodsWithPVC', 'PodsWithoutPDB', 'PodsWithResourceClaims'] as const;
export type Protection = (typeof DEFAULT_PROTECTIONS)[number] | (typeof EXTRA_PROTECTIONS)[number];

export type EvictorArgs = Readonly<{
  protections: readonly Protection[];
  nodeFit?: boolean;
  /** The nodes that `nodeFit` looks at. */
  nodeSelector?: LabelSelector;
  labelSelector?: LabelSelector;
  namespaceLabelSelector?: LabelSelector;
  priorityThreshold?: Readonly<{ value?: number; name?: string }>;
  minReplicas?: number;
  /** In milliseconds. */
  minPodAge?: number;
  noEvictionPolicy?: string;
}>;

export type Namespaces = Readonly<{ include?: readonly string[]; exclude?: readonly string[] }>;

export type DuplicatesArgs = Readonly<{
  name: typeof DUPLICATES;
  namespaces?: Namespaces;
  excludeOwnerKinds?: readonly string[];
}>;

export type SpreadArgs = Readonly<{
  name: typeof SPREAD;
  namespaces?: Namespaces;
  labelSelector?: LabelSelector;
  constraints: readonly TopologySpreadConstraint['whenUnsatisfiable'][];
  topologyBalanceNodeFit: boolean;
}>;

export type Plugin = DuplicatesArgs | SpreadArgs;

export type DeschedulerPolicy = Readonly<{
  profiles: readonly Readonly<{ evictor: EvictorArgs; plugins: readonly Plugin[] }>[];
  nodeSelector?: LabelSelector;
  maxNoOfPodsToEvictPerNode?: number;
  maxNoOfPodsToEvictPerNamespace?: number;
  maxNoOfPodsToEvictTotal?: number;
  gracePeriodSeconds?: number;
}>;
