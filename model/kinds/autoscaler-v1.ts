// A HorizontalPodAutoscaler as autoscaling/v1 shows it. Upstream: pkg/apis/autoscaling/v1/conversion.go.
// What v1 has no field for goes in annotations, as upstream does it, but spelt as v2 has it.
import type { HorizontalPodAutoscaler, MetricSpec } from '../objects/autoscaling.ts';
import type { Json } from '../objects/edit.ts';
import type { ApiObject, Labels } from '../objects/meta.ts';
import { decode } from '../objects/schema/decode.ts';
import { typeAt, typeOfKind } from '../objects/schema/types.ts';
import type { Version } from './kind.ts';

const PREFIX = 'autoscaling.alpha.kubernetes.io/';
const KEPT = ['metrics', 'behavior', 'conditions', 'current-metrics'].map((name) => PREFIX + name);

/** Undefined if it is absent or damaged. */
function kept(annotations: Labels | undefined, name: string, part: string, field: string): unknown {
  try {
    const type = typeAt(typeAt(typeOfKind('HorizontalPodAutoscaler'), part), field);
    const { value, mismatches } = decode(JSON.parse(annotations?.[PREFIX + name] ?? ''), type);
    return mismatches.length === 0 ? value : undefined;
  } catch {
    return undefined;
  }
}

const isCpuTarget = ({ resource }: MetricSpec): boolean =>
  resource?.name === 'cpu' && resource.target.averageUtilization !== undefined;

function toStored(object: ApiObject): HorizontalPodAutoscaler {
  const { annotations } = object.metadata;
  const { targetCPUUtilizationPercentage: wanted, ...spec } = (object.spec ?? {}) as Json;
  const { currentCPUUtilizationPercentage: current, ...status } = (object.status ?? {}) as Json;
  const cpu = (amount: unknown, part: Json): Json[] =>
    amount === undefined ? [] : [{ type: 'Resource', resource: { name: 'cpu', ...part } }];
  const metrics = [
    ...((kept(annotations, 'metrics', 'spec', 'metrics') ?? []) as Json[]),
    ...cpu(wanted, { target: { type: 'Utilization', averageUtilization: wanted } }),
  ];
  const others = annotations && Object.fromEntries(Object.entries(annotations).filter(([key]) => !KEPT.includes(key)));
  return {
    ...object,
    apiVersion: 'autoscaling/v2',
    metadata: { ...object.metadata, annotations: others },
    spec: {
      ...spec,
      metrics: metrics.length > 0 ? metrics : undefined,
      behavior: kept(annotations, 'behavior', 'spec', 'behavior'),
    },
    status: object.status && {
      ...status,
      currentMetrics:
        kept(annotations, 'current-metrics', 'status', 'currentMetrics') ??
        cpu(current, { current: { averageUtilization: current } }),
      conditions: kept(annotations, 'conditions', 'status', 'conditions'),
    },
  } as ApiObject as HorizontalPodAutoscaler;
}

function fromStored(autoscaler: HorizontalPodAutoscaler): ApiObject {
  const { metrics, behavior, ...spec } = autoscaler.spec;
  const { currentMetrics, conditions, ...status } = autoscaler.status ?? {};
  const others = metrics.filter((metric) => !isCpuTarget(metric));
  const values = [others.length > 0 ? others : undefined, behavior, conditions, currentMetrics];
  const extra = KEPT.flatMap((key, index) => (values[index] ? [[key, JSON.stringify(values[index])]] : []));
  const current = currentMetrics?.find(({ resource }) => resource?.name === 'cpu')?.resource?.current;
  return {
    ...autoscaler,
    apiVersion: 'autoscaling/v1',
    metadata: {
      ...autoscaler.metadata,
      annotations: { ...autoscaler.metadata.annotations, ...(Object.fromEntries(extra) as Labels) },
    },
    spec: { ...spec, targetCPUUtilizationPercentage: metrics.find(isCpuTarget)?.resource?.target.averageUtilization },
    status: { ...status, currentCPUUtilizationPercentage: current?.averageUtilization },
  };
}

export const autoscalerV1: Version<HorizontalPodAutoscaler> = { toStored, fromStored };
