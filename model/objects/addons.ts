// The custom resources of KEDA, Argo Rollouts and Karpenter, as far as the model reads them.
import type { Resource } from './apps.ts';
import type { HorizontalPodAutoscaler } from './autoscaling.ts';
import type { IntOrString, Labels, Timestamp } from './meta.ts';
import type { PodTemplate } from './pod.ts';
import type { ResourceList } from './quantity.ts';
import type { LabelSelector, Requirement } from './selectors.ts';
import type { Taint } from './taints.ts';

export const SCALED_OBJECT = 'ScaledObject.keda.sh';
export const ARGO_ROLLOUT = 'Rollout.argoproj.io';
export const NODE_POOL = 'NodePool.karpenter.sh';

export type Trigger = Readonly<{
  type: string;
  metricType?: string;
  metadata?: Readonly<{ type?: string; value?: IntOrString; containerName?: string }>;
}>;

export type ScaledObject = Resource<
  'ScaledObject',
  {
    scaleTargetRef: Readonly<{ apiVersion?: string; kind?: string; name: string }>;
    minReplicaCount?: number;
    maxReplicaCount?: number;
    triggers?: readonly Trigger[];
    advanced?: Readonly<{
      horizontalPodAutoscalerConfig?: Readonly<{
        name?: string;
        behavior?: HorizontalPodAutoscaler['spec']['behavior'];
      }>;
    }>;
  },
  never
>;

export type CanaryStep = Readonly<{
  setWeight?: number;
  /** A bare number is seconds. */
  pause?: Readonly<{ duration?: IntOrString }>;
  setCanaryScale?: Readonly<{ replicas?: number; weight?: number; matchTrafficWeight?: boolean }>;
}>;

export type Canary = Readonly<{
  steps?: readonly CanaryStep[];
  maxSurge?: IntOrString;
  maxUnavailable?: IntOrString;
  canaryService?: string;
  stableService?: string;
  trafficRouting?: object;
  scaleDownDelaySeconds?: number;
}>;

export type BlueGreen = Readonly<{
  activeService: string;
  previewService?: string;
  previewReplicaCount?: number;
  autoPromotionEnabled?: boolean;
  autoPromotionSeconds?: number;
  scaleDownDelaySeconds?: number;
}>;

export type ArgoRollout = Resource<
  'Rollout',
  {
    replicas?: number;
    selector?: LabelSelector;
    /** Absent if `workloadRef` names a Deployment to take it from. */
    template?: PodTemplate;
    workloadRef?: Readonly<{ kind: string; name: string; scaleDown?: string }>;
    minReadySeconds?: number;
    paused?: boolean;
    strategy: Readonly<{ canary?: Canary; blueGreen?: BlueGreen }>;
  },
  {
    /** Text, unlike that of any built-in kind. */
    observedGeneration: string;
    currentPodHash: string;
    /** The hash of the last template that was rolled out whole. */
    stableRS: string;
    currentStepIndex: number;
    pauseConditions: readonly Readonly<{ reason: string; startTime: Timestamp }>[];
    replicas: number;
    updatedReplicas: number;
    readyReplicas: number;
    availableReplicas: number;
    HPAReplicas: number;
    selector: string;
  }
>;

/** The label that tells a Rollout's ReplicaSets apart, and by which it points a Service at one. */
export const ROLLOUT_HASH = 'rollouts-pod-template-hash';

export type NodePool = Resource<
  'NodePool',
  {
    template: Readonly<{
      metadata?: Readonly<{ labels?: Labels }>;
      spec?: Readonly<{ requirements?: readonly Requirement[]; taints?: readonly Taint[] }>;
    }>;
    limits?: ResourceList;
    weight?: number;
    disruption?: Readonly<{
      consolidationPolicy?: string;
      consolidateAfter?: string;
      budgets?: readonly Readonly<{ nodes?: IntOrString; schedule?: string; reasons?: readonly string[] }>[];
    }>;
  },
  never
>;
