// Node-pressure eviction: one pod at a time, for as long as a threshold is met. Upstream: pkg/kubelet/eviction.
// Leaves out inodes, a separate image disk, and the reclaim of images that comes before an eviction.
import type { Sync } from '../client/sync.ts';
import { keyOf } from '../objects/meta.ts';
import { PRESSURES } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';
import { formatAmount } from '../objects/quantity.ts';
import { amountsOf } from '../objects/resources.ts';
import { SECOND } from '../objects/time.ts';
import { containerUsage, statedUsage } from '../objects/usage.ts';
import { isCritical } from './admission.ts';
import { compareRanks } from './eviction-rank.ts';
import { activeWorkers, EVICTION, type Kubelet, type KubeletMemory, NODE_STATUS, type PodWorker } from './memory.ts';
import { checkNodeStatus } from './node-status.ts';
import type { KubeletConfig } from './settings.ts';
import { gracePeriodOf, IMMEDIATE, killPod } from './termination.ts';
import { RESOURCES, type Threshold, thresholdsMet } from './thresholds.ts';

/** Between two checks that evict nothing. */
const INTERVAL = 10 * SECOND;
/** From a victim's exit to the next check, which waits for its clean-up. */
const CLEAN_UP = 2 * SECOND;
/** The Node's status is sent by a loop of its own, so the first eviction is ahead of the condition. */
const STATUS_LAG = SECOND;

/** Containers that have just started may have used up a resource, which the next periodic check then finds. */
export function expectOveruse(kubelet: Kubelet, config: KubeletConfig): void {
  const { memory } = kubelet;
  if (memory.machine.hasStatedUsage && thresholdsMet(memory, config).some(({ id }) => !memory.metSince.has(id)))
    kubelet.enqueueAfter(EVICTION, INTERVAL);
}

function candidates(memory: KubeletMemory): PodWorker[] {
  return activeWorkers(memory).filter(({ pod }) => !isCritical(pod));
}

/** When a threshold that is met may evict. */
function graceEndsAt({ metSince }: KubeletMemory, { id, gracePeriod = 0 }: Threshold, now: number): number {
  return (metSince.get(id) ?? now) + gracePeriod;
}

/** The keys of the pods that tie for first place. */
function firstToGo(memory: KubeletMemory, config: KubeletConfig, { pressure }: Threshold): string[] {
  const ranked = candidates(memory)
    .map(({ pod, sandbox }) => ({
      key: keyOf(pod),
      rank: config.evictionRank(pod, RESOURCES[pressure], memory.machine.sandboxes.has(sandbox)),
    }))
    .sort((a, b) => compareRanks(a.rank, b.rank));
  return ranked.filter(({ rank }) => compareRanks(rank, ranked[0]?.rank ?? rank) === 0).map(({ key }) => key);
}

/** A condition rises at once, and clears a transition period after its pressure has gone. Returns whether one rose. */
export function observePressure(kubelet: Kubelet, config: KubeletConfig): boolean {
  const { now, memory } = kubelet;
  const { machine, conditions, metSince } = memory;
  const met = thresholdsMet(memory, config);
  for (const id of metSince.keys()) if (!met.some((each) => each.id === id)) metSince.delete(id);
  for (const { id } of met) if (!metSince.has(id)) metSince.set(id, now);
  let rose = false;
  for (const pressure of PRESSURES) {
    const was = conditions.get(pressure);
    const isShort = met.some((each) => each.pressure === pressure);
    const clearsAt = isShort ? Infinity : Math.min(was ?? now, now + config.eviction.transitionPeriod);
    const on = clearsAt > now;
    if (on) conditions.set(pressure, clearsAt);
    else conditions.delete(pressure);
    if (on === (was !== undefined)) continue;
    kubelet.record({ type: 'pressure-noticed', node: machine.name, pressure, on });
    rose ||= on;
  }
  return rose;
}

/** Sets the one timer, if there is a pod to evict or a condition to clear. */
export function scheduleEviction(kubelet: Kubelet, config: KubeletConfig): void {
  const { memory, now } = kubelet;
  if (memory.conditions.size === 0) return;
  const mayEvict = memory.victim === undefined && candidates(memory).length > 0;
  const graceEnds = mayEvict ? thresholdsMet(memory, config).map((each) => graceEndsAt(memory, each, now)) : [];
  const due = Math.min(Math.max(memory.evictAt, Math.min(...graceEnds)), ...memory.conditions.values());
  if (due < Infinity) kubelet.enqueueAfter(EVICTION, due - now);
}

/** A pod that is admitted under pressure meets the next of the periodic checks. */
export function expectEviction(kubelet: Kubelet, pod: Pod): void {
  const { memory, now } = kubelet;
  if (memory.metSince.size === 0 || memory.victim !== undefined || isCritical(pod)) return;
  kubelet.enqueueAfter(EVICTION, INTERVAL - ((now - memory.evictAt + INTERVAL) % INTERVAL));
}

export function victimHasStopped(kubelet: Kubelet): void {
  const { memory, now } = kubelet;
  memory.victim = undefined;
  memory.evictAt = now + CLEAN_UP;
  kubelet.enqueueAfter(EVICTION, CLEAN_UP);
}

function evictionMessage(pod: Pod, { pressure, quantity, available }: Threshold): string {
  const resource = RESOURCES[pressure];
  const format = (amount: number): string => formatAmount(resource, amount);
  const { containers } = pod.spec;
  const over = containers.map((container) => {
    const used = containers.length === 1 ? statedUsage(pod, resource) : containerUsage(pod, container, resource);
    const request = amountsOf(container.resources?.requests)[resource] ?? 0;
    if (used === undefined || used <= request || pressure === 'pid') return '';
    return `Container ${container.name} was using ${format(used)}, request is ${format(request)}, has larger consumption of ${resource}. `;
  });
  const amounts = quantity > 0 ? `Threshold quantity: ${format(quantity)}, available: ${format(available)}. ` : '';
  return `The node was low on resource: ${resource}. ${amounts}${over.join('')}`;
}

function evict(kubelet: Kubelet, config: KubeletConfig, victim: PodWorker, threshold: Threshold): void {
  const { memory } = kubelet;
  const { pod } = victim;
  const isSoft = threshold.gracePeriod !== undefined;
  kubelet.record({ type: 'pod-evicted', node: memory.machine.name, pod, pressure: threshold.pressure });
  memory.victim = keyOf(pod);
  killPod(kubelet, victim, {
    cause: 'evicted',
    grace: isSoft ? Math.min(config.eviction.maxPodGracePeriod, gracePeriodOf(pod)) : IMMEDIATE,
    reason: 'Evicted',
    message: evictionMessage(pod, threshold),
    disrupted: true,
  });
}

export function syncEviction(sync: Sync<KubeletMemory>, config: KubeletConfig): void {
  const { threshold, tied } = sync.use((kubelet) => {
    const { memory, now } = kubelet;
    kubelet.cancelTimer(EVICTION);
    const rose = observePressure(kubelet, config);
    const mayEvict = memory.victim === undefined && memory.evictAt <= now;
    const due = thresholdsMet(memory, config).find((each) => mayEvict && graceEndsAt(memory, each, now) <= now);
    const first = due ? firstToGo(memory, config, due) : [];
    if (rose && first.length > 0 && config.delays) kubelet.enqueueAfter(NODE_STATUS, STATUS_LAG);
    else checkNodeStatus(kubelet);
    return { threshold: due, tied: first };
  });
  const key = tied.length > 1 ? sync.choose(tied) : tied[0];
  sync.use((kubelet) => {
    const victim = key === undefined ? undefined : kubelet.memory.workers.get(key);
    if (victim && threshold) evict(kubelet, config, victim, threshold);
    scheduleEviction(kubelet, config);
  });
}
