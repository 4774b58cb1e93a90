// The pod behind a node's memory pressure. It need not be the one that the kubelet evicts.
import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import type { World } from '../../model/environment/world.ts';
import type { KubeletMemory } from '../../model/kubelet/memory.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { keyOf } from '../../model/objects/meta.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { formatAmount } from '../../model/objects/quantity.ts';
import { podRequests } from '../../model/objects/resources.ts';
import { statedUsage } from '../../model/objects/usage.ts';
import { inPodSpec, type Site } from '../site.ts';
import { describeId } from '../wording.ts';

export interface Overuse {
  /** A clause that names the pod, its use and its request. */
  readonly clause: string;
  readonly remedy: string;
  readonly site: Site;
  readonly pod: string;
}

const requested = (pod: Pod): number => podRequests(pod.spec).memory ?? 0;
const excess = (pod: Pod): number => (statedUsage(pod, 'memory') ?? 0) - requested(pod);

/** A victim stops being ready before its status says why. */
function isEvictedForMemory({ workQueues }: World, pod: Pod): boolean {
  const { reason, message = '' } = pod.status ?? {};
  if (reason === 'Evicted') return /resource: memory|MemoryPressure/.test(message);
  const kubelet = workQueues.get(`kubelet/${pod.spec.nodeName}`)?.memory as KubeletMemory | undefined;
  return kubelet?.victim === keyOf(pod) && kubelet.conditions.has('memory');
}

/** Of the pods that shared a node with one that was evicted for memory, the one that is furthest over its request. */
export function overuseBehind(world: World, evicted: Pod): Overuse | undefined {
  const { store, machines } = world;
  const { nodeName: node } = evicted.spec;
  if (node === undefined || !machines.get(node)?.hasStatedUsage || !isEvictedForMemory(world, evicted))
    return undefined;
  const neighbours = listObjects(store, 'Pod', { node }).filter((pod) => !isTerminal(pod));
  const [pod = evicted] = [evicted, ...neighbours].sort((a, b) => excess(b) - excess(a));
  if (excess(pod) <= 0) return undefined;
  const used = formatAmount('memory', excess(pod) + requested(pod));
  const asked = requested(pod) > 0 ? formatAmount('memory', requested(pod)) : 'none';
  const object = workloadIdOf(store, pod);
  return {
    clause: `${describeId(idOf(pod))} uses ${used} of memory and requests ${asked}`,
    remedy: `Have ${describeId(object)} request the ${used} of memory that each pod uses, and add nodes if they then lack room: the scheduler counts requests, the kubelet use.`,
    site: { object, ...inPodSpec('containers', 0, 'resources') },
    pod: idOf(pod),
  };
}
