// A node's resources as the scheduler counts them, beside what the store holds.
import { schedulerMemory } from '../invariants/scheduler/scheduler-view.ts';
import { getObject, listObjects } from '../model/apiserver/store.ts';
import type { World } from '../model/environment/world.ts';
import { keyOf, uidOf } from '../model/objects/meta.ts';
import { isTerminal, type Pod } from '../model/objects/pod.ts';
import { formatAmount } from '../model/objects/quantity.ts';
import { allocatableOf, podRequests } from '../model/objects/resources.ts';
import { heldRequests } from '../model/objects/resize.ts';

/** Of one resource. Amounts are spelt as in a manifest. */
export interface Account {
  readonly node: string;
  readonly unit: string;
  readonly scheduler: string;
  /** The requests of the pods that are bound to the node and not finished. */
  readonly store: string;
  readonly allocatable: string;
  /** The names of the pods that one side counts and the other does not. */
  readonly onlyScheduler: readonly string[];
  readonly onlyStore: readonly string[];
}

/** `age` tells a pod from another of the same name. */
function namesOnlyIn(pods: readonly Pod[], others: readonly Pod[], age: 'old' | 'new'): string[] {
  const uids = new Set(others.map(uidOf));
  const keys = new Set(others.map(keyOf));
  return pods
    .filter((pod) => !uids.has(uidOf(pod)))
    .map((pod) => (keys.has(keyOf(pod)) ? `the ${age} ` : '') + pod.metadata.name);
}

/** Counts the resource of which `pod` takes the largest share, or pods if it requests none. */
export function accountOf(world: World, node: string, pod: Pod): Account | undefined {
  const memory = schedulerMemory(world);
  const registered = getObject(world.store, 'Node', node) ?? world.machines.get(node)?.node;
  if (!memory || !registered) return undefined;
  const room = allocatableOf(registered);
  const requests = podRequests(pod.spec);
  const share = (name: string): number => (requests[name] ?? 0) / (room[name] || 1);
  const [resource = 'pods'] = Object.keys(requests)
    .filter((name) => share(name) > 0)
    .sort((a, b) => share(b) - share(a));
  const total = (pods: readonly Pod[]): number =>
    pods.reduce((sum, each) => sum + (resource === 'pods' ? 1 : (heldRequests(each)[resource] ?? 0)), 0);
  const entry = memory.snapshot.nodes.get(node);
  const counted = resource === 'pods' ? entry?.pods.length : entry?.requested[resource];
  const live = listObjects(world.store, 'Pod', { node }).filter((each) => !isTerminal(each));
  return {
    node,
    unit: resource === 'cpu' ? 'CPU' : resource,
    scheduler: formatAmount(resource, counted ?? 0),
    store: formatAmount(resource, total(live)),
    allocatable: formatAmount(resource, room[resource] ?? 0),
    onlyScheduler: namesOnlyIn(entry?.pods ?? [], live, 'old'),
    onlyStore: namesOnlyIn(live, entry?.pods ?? [], 'new'),
  };
}
