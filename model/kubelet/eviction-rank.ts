// The order in which the kubelet evicts pods. Upstream: the rank functions of pkg/kubelet/eviction/helpers.go.
import { type Pod, priorityOf } from '../objects/pod.ts';
import { podRequests } from '../objects/resources.ts';
import { usageOf } from '../objects/usage.ts';

/** Lowest goes first: no statistics yet, then over its request, then lower priority, then further over. Not QoS. */
export function evictionRank(pod: Pod, resource: string, hasStatistics: boolean): number[] {
  const excess = usageOf(pod, resource) - (podRequests(pod.spec)[resource] ?? 0);
  const measured = Number(hasStatistics);
  if (resource === 'pids') return [priorityOf(pod), measured, -excess * measured];
  return [measured, Number(excess <= 0) * measured, priorityOf(pod), -excess * measured];
}

export function compareRanks(a: readonly number[], b: readonly number[]): number {
  return a.reduce((order, value, index) => order || value - (b[index] ?? 0), 0);
}
