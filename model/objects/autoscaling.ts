// HorizontalPodAutoscalers, as autoscaling/v2 has them.
import type { Resource } from './apps.ts';
import { kindOf } from './kinds.ts';
import { type Condition, makeKey, type Timestamp } from './meta.ts';
import type { Quantity } from './quantity.ts';

export const AUTOSCALER = 'HorizontalPodAutoscaler';

export type MetricValue = Readonly<{ averageUtilization?: number; averageValue?: Quantity; value?: Quantity }>;
export type MetricTarget = MetricValue & Readonly<{ type: string }>;
export type ResourceSource = Readonly<{ name: string; container?: string; target: MetricTarget }>;
export type OtherSource = Readonly<{ metric?: Readonly<{ name?: string }>; target?: MetricTarget }>;

export type MetricSpec = Readonly<{
  type: string;
  resource?: ResourceSource;
  containerResource?: ResourceSource;
  pods?: OtherSource;
  object?: OtherSource;
  external?: OtherSource;
}>;

type ResourceStatus = Readonly<{ name: string; container?: string; current: MetricValue }>;
/** A metric that could not be read has an empty type. */
export type MetricStatus = Readonly<{ type: string; resource?: ResourceStatus; containerResource?: ResourceStatus }>;

export type ScalingPolicy = Readonly<{ type: 'Pods' | 'Percent'; value: number; periodSeconds: number }>;
export type ScalingRules = Readonly<{
  stabilizationWindowSeconds?: number;
  tolerance?: Quantity;
  selectPolicy: 'Max' | 'Min' | 'Disabled';
  policies: readonly ScalingPolicy[];
}>;

export type HorizontalPodAutoscaler = Resource<
  'HorizontalPodAutoscaler',
  {
    scaleTargetRef: Readonly<{ apiVersion?: string; kind: string; name: string }>;
    minReplicas: number;
    maxReplicas: number;
    metrics: readonly MetricSpec[];
    behavior?: Readonly<{ scaleUp: ScalingRules; scaleDown: ScalingRules }>;
  },
  {
    currentReplicas: number;
    desiredReplicas: number;
    lastScaleTime: Timestamp;
    currentMetrics: readonly MetricStatus[];
    conditions: readonly Condition[];
  }
>;

export function scaleTargetOf({ metadata, spec }: HorizontalPodAutoscaler): { kind: string; key: string; id: string } {
  const { apiVersion = '', kind: written, name } = spec.scaleTargetRef;
  const kind = kindOf({ apiVersion, kind: written });
  const key = makeKey(metadata.namespace, name);
  return { kind, key, id: `${kind}/${key}` };
}

/** Undefined for a metric of the custom or external metrics API. */
export function resourceSourceOf(metric: MetricSpec): ResourceSource | undefined {
  return metric.type === 'Resource'
    ? metric.resource
    : metric.type === 'ContainerResource'
      ? metric.containerResource
      : undefined;
}
