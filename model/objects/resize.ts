// A pod in the middle of an in-place resize: its spec has what is wanted, and its status what the kubelet has granted.
// Upstream: `determineContainerReqs` in component-helpers/resource/helpers.go.
import { mapRecords, withFields } from './edit.ts';
import { memoize } from './memo.ts';
import { findCondition } from './meta.ts';
import type { Container, ContainerStatus, Pod, PodSpec, ResourceRequirements } from './pod.ts';
import type { Amounts } from './quantity.ts';
import { amountsOf, podRequests, totalRequests } from './resources.ts';

export const RESIZE_PENDING = 'PodResizePending';

export type Resizable = 'cpu' | 'memory';
const RESIZABLE: readonly Resizable[] = ['cpu', 'memory'];

export function resizedResources(
  a: ResourceRequirements | undefined,
  b: ResourceRequirements | undefined,
): Resizable[] {
  if (a === b) return [];
  const differs = (part: keyof ResourceRequirements, name: Resizable): boolean =>
    amountsOf(a?.[part])[name] !== amountsOf(b?.[part])[name];
  return RESIZABLE.filter((name) => differs('requests', name) || differs('limits', name));
}

/** The same spec, if `resourcesOf` gives no container another size. */
export function withResources(
  spec: PodSpec,
  resourcesOf: (container: Container) => ResourceRequirements | undefined,
): PodSpec {
  const sized = (container: Container): Container => {
    const resources = resourcesOf(container) ?? container.resources;
    return resizedResources(resources, container.resources).length > 0 ? { ...container, resources } : container;
  };
  const each = <T>(list: T): T => mapRecords(list, (container) => sized(container as Container));
  return withFields(spec, { containers: each(spec.containers), initContainers: each(spec.initContainers) });
}

export function containerNamed({ containers, initContainers }: PodSpec, name: string): Container | undefined {
  return containers.find((each) => each.name === name) ?? initContainers?.find((each) => each.name === name);
}

function statusNamed({ status }: Pod, name: string): ContainerStatus | undefined {
  const named = (each: ContainerStatus): boolean => each.name === name;
  return status?.containerStatuses?.find(named) ?? status?.initContainerStatuses?.find(named);
}

/** A resize raises the generation, which a dump may have been stripped of. */
export const mayBeResized = ({ metadata, status }: Pod): boolean =>
  (metadata.generation ?? 1) > 1 || !!findCondition(status?.conditions, RESIZE_PENDING);

/** The pod with the resources that its containers run with, as far as its status tells. */
export function asGranted(pod: Pod): Pod {
  if (!mayBeResized(pod)) return pod;
  return withFields(pod, { spec: withResources(pod.spec, ({ name }) => statusNamed(pod, name)?.resources) });
}

/** What the scheduler counts for a bound pod: the most of wanted, allocated and in use, unless what is wanted can never fit. */
export const heldRequests = memoize((pod: Pod): Amounts => {
  if (!mayBeResized(pod)) return podRequests(pod.spec);
  const isInfeasible = findCondition(pod.status?.conditions, RESIZE_PENDING)?.reason === 'Infeasible';
  return totalRequests(pod.spec, ({ name, resources }) => {
    const status = statusNamed(pod, name);
    if (!status?.resources) return amountsOf(resources?.requests);
    const most: Record<string, number> = isInfeasible ? {} : { ...amountsOf(resources?.requests) };
    for (const list of [status.resources.requests, status.allocatedResources])
      for (const [resource, amount] of Object.entries(amountsOf(list)))
        most[resource] = Math.max(most[resource] ?? 0, amount);
    return most;
  });
});

export function hasShrunk(previous: Pod, next: Pod): boolean {
  if (!mayBeResized(next)) return false;
  const now = heldRequests(next);
  return Object.entries(heldRequests(previous)).some(([resource, amount]) => (now[resource] ?? 0) < amount);
}
