// Which eviction thresholds a node has crossed. Upstream: thresholdsMet in pkg/kubelet/eviction/helpers.go.
// Pressure is the machine's state, which no eviction relieves, or comes from what its pods say that they use.
import { Annotation } from '../objects/annotations.ts';
import { present } from '../objects/assert.ts';
import { behavioursOf } from '../objects/behaviour.ts';
import { type Pressure, PRESSURES } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';
import { amountOf } from '../objects/quantity.ts';
import { allocatableOf, amountsOf, podRequests } from '../objects/resources.ts';
import { parseDuration } from '../objects/time.ts';
import { statedUsage } from '../objects/usage.ts';
import { isCritical } from './admission.ts';
import { isUnder, type Machine, runningPods } from './machine.ts';
import type { KubeletMemory } from './memory.ts';
import type { KubeletConfig, Pairs } from './settings.ts';

export const RESOURCES: Readonly<Record<Pressure, string>> = {
  memory: 'memory',
  disk: 'ephemeral-storage',
  pid: 'pids',
};
export const SIGNALS: Pairs = {
  memory: 'memory.available',
  'ephemeral-storage': 'nodefs.available',
  pids: 'pid.available',
};

export type Threshold = Readonly<{
  id: string;
  pressure: Pressure;
  quantity: number;
  available: number;
  /** For how long a soft one must be met. Undefined for a hard one. */
  gracePeriod: number | undefined;
}>;

/** `text` is a quantity, or a percentage of `capacity`. */
export function thresholdAmount(text: string | undefined, capacity: number): number {
  return text?.endsWith('%') ? Math.floor((capacity * parseFloat(text)) / 100) : amountOf('memory', text);
}

function usedBy(pod: Pod, resource: string): number {
  const isKilled = resource === 'memory' && behavioursOf(pod).some(({ outOfMemory }) => outOfMemory);
  return (isKilled ? undefined : statedUsage(pod, resource)) ?? podRequests(pod.spec)[resource] ?? 0;
}

/** What is left of allocatable. Never short on a node that the loader made up: its size must not cause a failure. */
function unused(machine: Machine, resource: string): number {
  if (!machine.hasStatedUsage || machine.node.metadata.annotations?.[Annotation.assumed]) return Infinity;
  const pods = runningPods(machine);
  if (pods.every(isCritical) || pods.every((pod) => statedUsage(pod, resource) === undefined)) return Infinity;
  return pods.reduce((left, pod) => left - usedBy(pod, resource), allocatableOf(machine.node)[resource] ?? Infinity);
}

/** Memory first, and a hard threshold before a soft one. One that was met stays so until its minimum is reclaimed. */
export function thresholdsMet({ machine, metSince }: KubeletMemory, { eviction }: KubeletConfig): Threshold[] {
  const met: Threshold[] = [];
  for (const pressure of PRESSURES) {
    const resource = RESOURCES[pressure];
    const isForced = isUnder(machine, pressure);
    const left = unused(machine, resource);
    if (!isForced && left === Infinity) continue;
    const signal = present(SIGNALS[resource], 'an eviction signal for each pressure');
    const amount = (pairs: Pairs): number =>
      thresholdAmount(pairs[signal], amountsOf(machine.node.status?.capacity)[resource] ?? 0);
    const hard = amount(eviction.hard);
    // The hard threshold has already been taken off allocatable.
    const available = isForced ? Math.floor(hard / 2) : left + hard;
    const isBelow = (id: string, quantity: number): boolean =>
      available < quantity + (metSince.has(id) ? amount(eviction.minimumReclaim) : 0);
    const seen = { pressure, available: Math.max(0, available) };
    if (isForced || isBelow(signal, hard)) met.push({ ...seen, id: signal, quantity: hard, gracePeriod: undefined });
    const id = `soft ${signal}`;
    const quantity = amount(eviction.soft);
    if (quantity > 0 && isBelow(id, quantity))
      met.push({ ...seen, id, quantity, gracePeriod: parseDuration(eviction.softGracePeriod[signal] ?? '0') ?? 0 });
  }
  return met;
}
