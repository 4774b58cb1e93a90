// Node-pressure eviction. Upstream: pkg/kubelet/eviction. Pressure is the machine's state, which no eviction relieves,
// or comes from pods that say that they use more memory than the node has.
// Leaves out soft thresholds and the limits on a pod's own storage.
import type { Sync } from '../client/sync.ts';
import { Annotation } from '../objects/annotations.ts';
import { statedUsage, usageOf } from '../objects/behaviour.ts';
import { keyOf } from '../objects/meta.ts';
import { type Pressure, PRESSURES } from '../objects/node.ts';
import { type Pod, priorityOf } from '../objects/pod.ts';
import { allocatableOf, podRequests } from '../objects/resources.ts';
import { SECOND } from '../objects/time.ts';
import { isCritical } from './admission.ts';
import { ExitCode, isUnder, type Machine, runningPods } from './machine.ts';
import { activeWorkers, EVICTION, killPod, type Kubelet, type KubeletMemory, type PodWorker } from './memory.ts';
import { checkNodeStatus } from './node-status.ts';
import type { KubeletPolicies } from './policies.ts';

const INTERVAL = 10 * SECOND;
const RESOURCES: Readonly<Record<Pressure, string>> = { memory: 'memory', disk: 'ephemeral-storage', pid: 'pids' };

/** Never on a node that the loader made up: its size must not be the cause of a failure. */
function isOverused(machine: Machine): boolean {
  if (!machine.hasStatedMemory || machine.node.metadata.annotations?.[Annotation.assumed]) return false;
  const pods = runningPods(machine);
  const used = pods.reduce((sum, pod) => sum + (statedUsage(pod, 'memory') ?? podRequests(pod.spec).memory ?? 0), 0);
  return used > (allocatableOf(machine.node).memory ?? Infinity) && !pods.every(isCritical);
}

function isShort(machine: Machine, pressure: Pressure): boolean {
  return isUnder(machine, pressure) || (pressure === 'memory' && isOverused(machine));
}

/** Containers that have just started may have used up the node's memory, which the next periodic check then finds. */
export function expectOveruse(kubelet: Kubelet): void {
  if (isOverused(kubelet.memory.machine)) kubelet.enqueueAfter(EVICTION, INTERVAL);
}

/** Memory is reclaimed first. */
function starved({ machine }: KubeletMemory): Pressure | undefined {
  return PRESSURES.find((pressure) => isShort(machine, pressure));
}

function candidates(memory: KubeletMemory): PodWorker[] {
  return activeWorkers(memory).filter(({ pod }) => !isCritical(pod));
}

/** Lowest goes first: no statistics yet, then over its request, then lower priority, then further over. Not QoS. */
function rankOf({ machine }: KubeletMemory, { pod, sandbox }: PodWorker, pressure: Pressure): number[] {
  const resource = RESOURCES[pressure];
  const excess = usageOf(pod, resource) - (podRequests(pod.spec)[resource] ?? 0);
  const measured = Number(machine.sandboxes.has(sandbox));
  if (pressure === 'pid') return [priorityOf(pod), measured, -excess * measured];
  return [measured, Number(excess <= 0) * measured, priorityOf(pod), -excess * measured];
}

function compare(a: readonly number[], b: readonly number[]): number {
  return a.reduce((order, value, index) => order || value - (b[index] ?? 0), 0);
}

/** The keys of the pods that tie for first place. */
function firstToGo(memory: KubeletMemory, pressure: Pressure): string[] {
  const ranked = candidates(memory)
    .map((worker) => ({ key: keyOf(worker.pod), rank: rankOf(memory, worker, pressure) }))
    .sort((a, b) => compare(a.rank, b.rank));
  return ranked.filter(({ rank }) => compare(rank, ranked[0]?.rank ?? rank) === 0).map(({ key }) => key);
}

/** A condition rises at once, and clears `transition` after its pressure has gone. */
export function observePressure(kubelet: Kubelet, transition: number): void {
  const { now } = kubelet;
  const { machine, conditions } = kubelet.memory;
  for (const pressure of PRESSURES) {
    const was = conditions.get(pressure);
    const clearsAt = isShort(machine, pressure) ? Infinity : Math.min(was ?? now, now + transition);
    const on = clearsAt > now;
    if (on) conditions.set(pressure, clearsAt);
    else conditions.delete(pressure);
    if (on !== (was !== undefined)) kubelet.record({ type: 'pressure-noticed', node: machine.name, pressure, on });
  }
  checkNodeStatus(kubelet);
}

/** Sets the one timer, if there is a pod to evict or a condition to clear. */
export function scheduleEviction(kubelet: Kubelet): void {
  const { memory, now } = kubelet;
  if (memory.conditions.size === 0) return;
  const isRelieved = memory.conditions.get('memory') === Infinity && !isShort(memory.machine, 'memory');
  const evictAt = isRelieved || (starved(memory) && candidates(memory).length > 0) ? memory.evictAt : Infinity;
  const due = Math.min(evictAt, ...memory.conditions.values());
  if (due < Infinity) kubelet.enqueueAfter(EVICTION, due - now);
}

/** A pod that is admitted under pressure meets the next of the periodic checks. */
export function expectEviction(kubelet: Kubelet, pod: Pod): void {
  const { memory, now } = kubelet;
  if (memory.conditions.size === 0 || !starved(memory) || isCritical(pod)) return;
  kubelet.enqueueAfter(EVICTION, INTERVAL - ((now - memory.evictAt + INTERVAL) % INTERVAL));
}

export function syncEviction(sync: Sync<KubeletMemory>, policies: KubeletPolicies, transition: number): void {
  const tied = sync.use((kubelet) => {
    kubelet.cancelTimer(EVICTION);
    observePressure(kubelet, transition);
    const pressure = starved(kubelet.memory);
    return pressure && kubelet.memory.evictAt <= kubelet.now ? firstToGo(kubelet.memory, pressure) : [];
  });
  const key = tied.length > 1 ? sync.choose(tied) : tied[0];
  sync.use((kubelet) => {
    const { memory } = kubelet;
    const [victim, pressure] = [memory.workers.get(key ?? ''), starved(memory)];
    if (victim && pressure) {
      kubelet.record({ type: 'pod-evicted', node: memory.machine.name, pod: victim.pod, pressure });
      killPod(kubelet, victim, 'evicted', ExitCode.killed, {
        phase: 'Failed',
        reason: 'Evicted',
        message: `The node ran short of ${RESOURCES[pressure]}`,
        disrupted: policies.setsDisruptionTarget,
      });
      memory.evictAt = kubelet.now + INTERVAL;
    }
    scheduleEviction(kubelet);
  });
}
