import { podsOf } from '../../model/apiserver/ownership.ts';
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { allObjects } from '../../model/environment/scenario.ts';
import type { World } from '../../model/environment/world.ts';
import { Annotation } from '../../model/objects/annotations.ts';
import { replicasOf } from '../../model/objects/apps.ts';
import {
  AUTOSCALER,
  type HorizontalPodAutoscaler,
  type MetricValue,
  resourceSourceOf,
  scaleTargetOf,
} from '../../model/objects/autoscaling.ts';
import { statedUsage } from '../../model/objects/usage.ts';
import { idOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { findCondition } from '../../model/objects/meta.ts';
import { amountOf } from '../../model/objects/quantity.ts';
import { scalerOf } from '../availability/serving.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { inSpecOf } from '../site.ts';
import { describeId } from '../wording.ts';
import { bringsAutoscaler } from './autoscaler-bounds.ts';

const MEMORY = 'memory';

function compare(current: MetricValue, target: MetricValue): Readonly<{ isAbove: boolean; text: string }> {
  const { averageValue, averageUtilization = 0 } = target;
  return averageValue === undefined
    ? {
        isAbove: (current.averageUtilization ?? 0) > averageUtilization,
        text: `${current.averageUtilization}% of the memory that it requests, against a target of ${averageUtilization}%`,
      }
    : {
        isAbove: amountOf(MEMORY, current.averageValue) > amountOf(MEMORY, averageValue),
        text: `${current.averageValue} of memory, against a target of ${averageValue}`,
      };
}

function judgeAutoscaler(world: World, autoscaler: HorizontalPodAutoscaler, judge: Judge<unknown>): Violation[] {
  const { spec, status } = autoscaler;
  const { kind, key, id } = scaleTargetOf(autoscaler);
  const target = getObject(world.store, kind, key);
  if (!target || !podsOf(world.store, target).some((pod) => statedUsage(pod, MEMORY) !== undefined)) return [];
  const wantsMore = findCondition(status?.conditions, 'ScalingLimited')?.reason === 'TooManyReplicas';
  return spec.metrics.flatMap((metric, index) => {
    const source = resourceSourceOf(metric);
    const measured = status?.currentMetrics?.[index];
    const current = (measured?.resource ?? measured?.containerResource)?.current;
    if (source?.name !== MEMORY || !current) return [];
    judge.exercised();
    const { isAbove, text } = compare(current, source.target);
    if (!isAbove || !wantsMore || replicasOf(target) !== spec.maxReplicas || spec.minReplicas === spec.maxReplicas)
      return [];
    const scaler = scalerOf(world, target)?.scaler ?? autoscaler;
    return {
      cause: MEMORY,
      message: `${describeId(idOf(scaler))} keeps ${describeId(id)} at its maximum of ${spec.maxReplicas} replicas for good: each pod uses ${text}, however many there are.`,
      site: inSpecOf(scaler, scaler === autoscaler ? 'metrics' : 'triggers', index),
      object: id,
      involved: [idOf(autoscaler), id],
    };
  });
}

export const autoscalerNotPinned: Property = {
  id: 'autoscaler-not-pinned',
  summary: 'No autoscaler rests at its maximum on a metric that more pods cannot lower.',
  explanation:
    `Switched on by the memory in the annotation ${Annotation.usage}, which a pod uses however many others there are. ` +
    'CPU is not judged: it stands for a load, which may well need every replica.',
  remedy: 'Scale on CPU or on requests alone, or raise the memory request or the target above what an idle pod uses.',
  applies: (scenario) =>
    bringsAutoscaler?.(scenario) === true &&
    allObjects(scenario).some((object) =>
      Object.entries(podTemplateOf(object)?.metadata?.annotations ?? {}).some(
        ([name, value]) => name.startsWith(Annotation.usage) && value.includes(MEMORY),
      ),
    ),
  atRest: (judge) =>
    listObjects(judge.world.store, AUTOSCALER).flatMap((each) => judgeAutoscaler(judge.world, each, judge)),
};
