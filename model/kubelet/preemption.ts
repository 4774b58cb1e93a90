// Whom the kubelet kills to admit a critical pod. Upstream: pkg/kubelet/preemption/preemption.go.
import { type Pod, priorityOf } from '../objects/pod.ts';
import { podRequests, type QosClass, qosClassOf } from '../objects/resources.ts';
import { isCritical } from './admission.ts';

type Shortage = Readonly<{ resource: string; amount: number }>;

function requestOf(pod: Pod, resource: string): number {
  return resource === 'pods' ? 1 : (podRequests(pod.spec)[resource] ?? 0);
}

function without(shortages: readonly Shortage[], pods: readonly Pod[]): Shortage[] {
  return shortages
    .map(({ resource, amount }) => ({
      resource,
      amount: pods.reduce((left, pod) => left - requestOf(pod, resource), amount),
    }))
    .filter(({ amount }) => amount > 0);
}

/** Again and again the pod that comes closest to covering what is short, and of those the smallest. */
function fewestCovering(candidates: readonly Pod[], shortages: readonly Shortage[]): Pod[] {
  if (shortages.length === 0) return [];
  const distance = (pod: Pod): number =>
    shortages.reduce((sum, { resource, amount }) => sum + Math.max(0, 1 - requestOf(pod, resource) / amount) ** 2, 0);
  const [best, ...rest] = candidates.toSorted(
    (a, b) =>
      distance(a) - distance(b) ||
      requestOf(a, 'memory') - requestOf(b, 'memory') ||
      requestOf(a, 'cpu') - requestOf(b, 'cpu'),
  );
  return best ? [best, ...fewestCovering(rest, without(shortages, [best]))] : [];
}

/** A better QoS class loses only what the worse ones cannot cover. Undefined if no set of pods is enough. */
export function victimsFor(pod: Pod, others: readonly Pod[], shortages: readonly Shortage[]): Pod[] | undefined {
  const candidates = others.filter((other) => !isCritical(other) || priorityOf(other) < priorityOf(pod));
  if (without(shortages, candidates).length > 0) return undefined;
  const inClass = (qos: QosClass): Pod[] => candidates.filter((other) => qosClassOf(other.spec) === qos);
  const bestEffort = inClass('BestEffort');
  const burstable = inClass('Burstable');
  const last = fewestCovering(inClass('Guaranteed'), without(shortages, [...bestEffort, ...burstable]));
  const next = fewestCovering(burstable, without(shortages, [...bestEffort, ...last]));
  return [...fewestCovering(bestEffort, without(shortages, [...next, ...last])), ...next, ...last];
}
