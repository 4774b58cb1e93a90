// A node's resources as the scheduler counts them, beside what the store holds.
import { schedulerMemory } from '../invariants/scheduler-view.ts';
import { getObject, listObjects } from '../model/apiserver/store.ts';
import type { World } from '../model/environment/world.ts';
import { isTerminal, type Pod } from '../model/objects/pod.ts';
import { formatAmount } from '../model/objects/quantity.ts';
import { allocatableOf, podRequests } from '../model/objects/resources.ts';

/** Of one resource. Amounts are spelt as in a manifest. */
export interface Account {
  readonly node: string;
  readonly unit: string;
  readonly scheduler: string;
  /** The requests of the pods that are bound to the node and not finished. */
  readonly store: string;
  readonly allocatable: string;
}

/** Counts the resource of which `pod` takes the largest share, or pods if it requests none. */
export function accountOf(world: World, node: string, pod: Pod): Account | undefined {
  const memory = schedulerMemory(world);
  const registered =
    getObject(world.store, 'Node', node) ??
    world.config.scenario.objects.find(({ kind, metadata }) => kind === 'Node' && metadata.name === node);
  if (!memory || !registered) return undefined;
  const room = allocatableOf(registered as Parameters<typeof allocatableOf>[0]);
  const requests = podRequests(pod.spec);
  const share = (name: string): number => (requests[name] ?? 0) / (room[name] || 1);
  const [resource = 'pods'] = Object.keys(requests)
    .filter((name) => share(name) > 0)
    .sort((a, b) => share(b) - share(a));
  const total = (pods: readonly Pod[]): number =>
    pods.reduce((sum, { spec }) => sum + (resource === 'pods' ? 1 : (podRequests(spec)[resource] ?? 0)), 0);
  const entry = memory.snapshot.nodes.get(node);
  const counted = resource === 'pods' ? entry?.pods.length : entry?.requested[resource];
  const live = listObjects(world.store, 'Pod', { node }).filter((each) => !isTerminal(each));
  return {
    node,
    unit: resource === 'cpu' ? 'CPU' : resource,
    scheduler: formatAmount(resource, counted ?? 0),
    store: formatAmount(resource, total(live)),
    allocatable: formatAmount(resource, room[resource] ?? 0),
  };
}
