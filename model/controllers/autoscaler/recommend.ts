// From all of an autoscaler's metrics to one recommendation.
import type { Context } from '../../client/context.ts';
import {
  type HorizontalPodAutoscaler,
  type MetricSpec,
  type MetricStatus,
  resourceSourceOf,
} from '../../objects/autoscaling.ts';
import { deepEqual } from '../../objects/equality.ts';
import { findCondition, keyOf } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import { parseLabelSelector } from '../../objects/selector-syntax.ts';
import { type LabelSelector, matchesSelector } from '../../objects/selectors.ts';
import { type MetricProblem, nextChange, propose } from './calculator.ts';
import { amend, lookAgain, type Memory } from './memory.ts';
import type { Observation } from './metrics.ts';
import type { Tuning } from './settings.ts';

/** Why an autoscaler cannot work out a size. */
export type Obstacle =
  | MetricProblem
  | Readonly<
      { cause: 'no-target' | 'no-selector' | 'zero-replicas' } | { cause: 'ambiguous'; rivals: readonly string[] }
    >;

export type Recommendation = Readonly<
  { metrics?: readonly MetricStatus[]; until: number } & (
    | { replicas: number; metric: MetricSpec }
    /** `reason` is that of the ScalingActive condition. */
    | { obstacle: Obstacle; reason: string }
  )
>;

export function isSilent(node: Node | undefined): boolean {
  return !node || findCondition(node.status?.conditions, 'Ready')?.status === 'Unknown';
}

/** Registers the selector, and gives the other autoscalers that select one of these pods. */
function claim(
  context: Context<Memory>,
  key: string,
  selector: LabelSelector,
  pods: readonly Pod[],
  period: number,
): string[] {
  const before = context.memory.get(key);
  const rivals: string[] = [];
  for (const [other, track] of context.memory) {
    if (other === key || track.namespace !== before?.namespace) continue;
    if (pods.some(({ metadata }) => matchesSelector(track.selector, metadata.labels))) rivals.push(other);
  }
  if (!deepEqual(before?.selector, selector))
    for (const other of [...rivals, ...(before?.rivals ?? [])]) lookAgain(context, other, period);
  amend(context, key, { selector, rivals });
  return rivals;
}

function combine(
  autoscaler: HorizontalPodAutoscaler,
  seen: Observation,
  current: number,
  tuning: Tuning,
): Recommendation {
  const metrics: MetricStatus[] = [];
  let best: { replicas: number; metric: MetricSpec } | undefined;
  let failed: { obstacle: Obstacle; reason: string } | undefined;
  for (const metric of autoscaler.spec.metrics) {
    const source = resourceSourceOf(metric);
    const result = !tuning.hasMetrics
      ? ({ cause: 'no-metrics-server' } as const)
      : source && propose(seen, source, current, tuning, autoscaler.spec.behavior);
    if (result && 'cause' in result) {
      failed ??= { obstacle: result, reason: `FailedGet${metric.type}Metric` };
      metrics.push({ type: '' });
      continue;
    }
    // A metric that the model cannot know is on target.
    const replicas = result?.replicas ?? current;
    if (!best || replicas > best.replicas) best = { replicas, metric };
    const status = source && result && { name: source.name, container: source.container, current: result.current };
    metrics.push({ type: metric.type, [metric.type === 'Resource' ? 'resource' : 'containerResource']: status });
  }
  const until = tuning.hasMetrics ? nextChange(seen, tuning) : Infinity;
  // While one metric is unknown, the others may only add replicas.
  if (best && !(failed && best.replicas < current)) return { ...best, metrics, until };
  return { ...(failed as NonNullable<typeof failed>), metrics, until };
}

export function recommend(
  context: Context<Memory>,
  autoscaler: HorizontalPodAutoscaler,
  current: number,
  selectorText: string | undefined,
  tuning: Tuning,
): Recommendation {
  const key = keyOf(autoscaler);
  const selector = selectorText ? parseLabelSelector(selectorText) : '';
  if (typeof selector === 'string')
    return { obstacle: { cause: 'no-selector' }, reason: 'InvalidSelector', until: Infinity };
  const { namespace } = autoscaler.metadata;
  const pods = context
    .list('Pod')
    .filter(({ metadata }) => metadata.namespace === namespace && matchesSelector(selector, metadata.labels));
  const rivals = claim(context, key, selector, pods, tuning.period);
  if (rivals.length > 0)
    return { obstacle: { cause: 'ambiguous', rivals }, reason: 'AmbiguousSelector', until: Infinity };

  const nodes = pods.flatMap(({ spec }) => spec.nodeName ?? []);
  const silentNodes = new Set(nodes.filter((name) => isSilent(context.get('Node', name))));
  const target = context.memory.get(key)?.target;
  const load = target === undefined ? undefined : context.loadOn(target);
  return combine(autoscaler, { now: context.now, pods, silentNodes, load }, current, tuning);
}
