// From one metric to a number of replicas. Upstream: pkg/controller/podautoscaler/replica_calculator.go.
import type { HorizontalPodAutoscaler, MetricValue, ResourceSource, ScalingRules } from '../../objects/autoscaling.ts';
import { findCondition, isTerminating } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { amountOf, formatAmount, parseQuantity } from '../../objects/quantity.ts';
import { fromTimestamp } from '../../objects/time.ts';
import { coolsAt, measuredContainers, METRIC_WINDOW, type Observation, requestOf, samplesOf } from './metrics.ts';
import type { Tuning } from './settings.ts';

export type MetricProblem = Readonly<
  | { cause: 'no-metrics-server' | 'no-samples' }
  | { cause: 'not-measured'; resource: string }
  | { cause: 'no-container'; pod: Pod; container: string }
  | { cause: 'no-request'; pod: Pod; container: string; resource: string }
>;

export interface Proposal {
  readonly replicas: number;
  readonly current: MetricValue;
}

/** Whether a CPU sample may still show the pod's start rather than its work. */
function isStarting({ status }: Pod, now: number, tuning: Tuning): boolean {
  const ready = findCondition(status?.conditions, 'Ready');
  if (!ready || !status?.startTime) return true;
  const start = fromTimestamp(status.startTime);
  const since = fromTimestamp(ready.lastTransitionTime);
  if (now < start + tuning.cpuInitialization) return ready.status === 'False' || now < since + METRIC_WINDOW;
  return ready.status === 'False' && since < start + tuning.readinessDelay;
}

/** The next time at which these same pods could give another proposal. */
export function nextChange({ pods, now }: Observation, tuning: Tuning): number {
  let next = Infinity;
  for (const pod of pods) {
    const ready = findCondition(pod.status?.conditions, 'Ready');
    const counts =
      ready?.status === 'False'
        ? fromTimestamp(pod.status?.startTime) + tuning.cpuInitialization
        : fromTimestamp(ready?.lastTransitionTime) + METRIC_WINDOW;
    const cool = coolsAt(pod);
    for (const time of [counts, cool - METRIC_WINDOW + 1, cool]) if (time > now) next = Math.min(next, time);
  }
  return next;
}

function requestProblem(pods: readonly Pod[], source: ResourceSource): MetricProblem | undefined {
  const pod = pods.find((each) => Number.isNaN(requestOf(each, source))) ?? pods[0];
  if (!pod || (!Number.isNaN(requestOf(pod, source)) && pods.some((each) => requestOf(each, source) > 0))) return;
  const containers = measuredContainers(pod, source.container);
  const bare = containers.find(({ resources }) => resources?.requests?.[source.name] === undefined) ?? containers[0];
  return { cause: 'no-request', pod, container: bare?.name ?? '', resource: source.name };
}

// Upstream works in whole millicores. A pod that is exactly on target must not fall below it by a rounding error.
const whole = (value: number): number => Math.floor(value + 1e-6);

function measure(samples: ReadonlyMap<Pod, number>, source: ResourceSource): { ratio: number; current: MetricValue } {
  const { name, target } = source;
  let used = 0;
  let requested = 0;
  for (const [pod, sample] of samples) {
    used += sample;
    requested += requestOf(pod, source);
  }
  const mean = whole(used / samples.size);
  const averageValue = formatAmount(name, mean);
  if (target.averageValue !== undefined)
    return { ratio: mean / amountOf(name, target.averageValue), current: { averageValue } };
  const averageUtilization = requested > 0 ? whole((used * 100) / requested) : 0;
  return {
    ratio: averageUtilization / (target.averageUtilization ?? 1),
    current: { averageValue, averageUtilization },
  };
}

/** What a pod without a sample is taken to use while the others are below target. */
function busyUsage(pod: Pod, source: ResourceSource): number {
  const { averageValue, averageUtilization = 0 } = source.target;
  if (averageValue !== undefined) return amountOf(source.name, averageValue);
  return (requestOf(pod, source) * Math.max(100, averageUtilization)) / 100;
}

export function propose(
  seen: Observation,
  source: ResourceSource,
  replicas: number,
  tuning: Tuning,
  behavior?: HorizontalPodAutoscaler['spec']['behavior'],
): Proposal | MetricProblem {
  const { name, container } = source;
  if (name !== 'cpu' && name !== 'memory') return { cause: 'not-measured', resource: name };
  const scraped = samplesOf(seen, source);
  if (container !== undefined) {
    const pod = [...scraped.keys()].find((each) => measuredContainers(each, container).length === 0);
    if (pod) return { cause: 'no-container', pod, container };
  }
  const samples = new Map<Pod, number>();
  const unready: Pod[] = [];
  const missing: Pod[] = [];
  for (const pod of seen.pods) {
    const sample = scraped.get(pod);
    if (isTerminating(pod) || pod.status?.phase === 'Failed') continue;
    if (pod.status?.phase === 'Pending') unready.push(pod);
    else if (sample === undefined) missing.push(pod);
    else if (name === 'cpu' && isStarting(pod, seen.now, tuning)) unready.push(pod);
    else samples.set(pod, sample);
  }
  if (samples.size === 0) return { cause: 'no-samples' };
  const problem = source.target.averageValue === undefined ? requestProblem(seen.pods, source) : undefined;
  if (problem) return problem;

  const toleranceOf = ({ tolerance }: Partial<ScalingRules> = {}): number =>
    tolerance === undefined ? tuning.tolerance : Number(parseQuantity(tolerance, 9)) / 1e9;
  const isTolerable = (ratio: number): boolean =>
    ratio >= 1 - toleranceOf(behavior?.scaleDown) && ratio <= 1 + toleranceOf(behavior?.scaleUp);
  const { ratio, current } = measure(samples, source);
  const doubtful = ratio > 1 ? [...missing, ...unready] : missing;
  if (doubtful.length === 0)
    return { replicas: isTolerable(ratio) ? replicas : Math.ceil(ratio * samples.size), current };

  // Pods in doubt count against the change, and may cancel it but never turn it round.
  if (ratio !== 1) for (const pod of doubtful) samples.set(pod, ratio > 1 ? 0 : busyUsage(pod, source));
  const damped = measure(samples, source).ratio;
  const wanted = Math.ceil(damped * samples.size);
  const turns = (damped - 1) * (ratio - 1) < 0 || (damped - 1) * (wanted - replicas) < 0;
  return { replicas: isTolerable(damped) || turns ? replicas : wanted, current };
}
