// What a pod requests and a node offers. Upstream: component-helpers/resource/helpers.go.
import { memoize } from './memo.ts';
import type { Node } from './node.ts';
import type { Container, PodSpec } from './pod.ts';
import { type Amounts, amountOf, type ResourceList } from './quantity.ts';

const NONE: Amounts = Object.freeze({});

const parseList = memoize((list: ResourceList): Amounts => {
  return Object.freeze(Object.fromEntries(Object.entries(list).map(([name, value]) => [name, amountOf(name, value)])));
});

export function amountsOf(list: ResourceList | undefined): Amounts {
  return list ? parseList(list) : NONE;
}

export function allocatableOf(node: Node): Amounts {
  return amountsOf(node.status?.allocatable);
}

/** Adds `amounts` to `total` in place, or takes them away when `sign` is -1. */
export function addAmounts(total: Record<string, number>, amounts: Amounts, sign: 1 | -1 = 1): void {
  for (const name in amounts) total[name] = (total[name] ?? 0) + sign * (amounts[name] ?? 0);
}

/** The larger of what the pod needs when running and at each init container, plus overhead. */
export function totalRequests(spec: PodSpec, requestsOf: (container: Container) => Amounts): Amounts {
  const total: Record<string, number> = {};
  const peaks: Amounts[] = [];
  for (const container of spec.initContainers ?? []) {
    if (container.restartPolicy === 'Always') {
      addAmounts(total, requestsOf(container));
    } else {
      const withSidecars = { ...total };
      addAmounts(withSidecars, requestsOf(container));
      peaks.push(withSidecars);
    }
  }
  for (const container of spec.containers) addAmounts(total, requestsOf(container));
  for (const peak of peaks) for (const name in peak) total[name] = Math.max(total[name] ?? 0, peak[name] ?? 0);
  Object.assign(total, amountsOf(spec.resources?.requests));
  addAmounts(total, amountsOf(spec.overhead));
  return Object.freeze(total);
}

/** Remembers a function of a pod's resources across the copies that binding and admission make of its spec. */
export function memoizeByResources<V>(compute: (spec: PodSpec) => V): (spec: PodSpec) => V {
  const results = new WeakMap<readonly Container[], { spec: PodSpec; value: V }>();
  return (spec) => {
    const known = results.get(spec.containers);
    if (
      known !== undefined &&
      known.spec.initContainers === spec.initContainers &&
      known.spec.resources === spec.resources &&
      known.spec.overhead === spec.overhead
    ) {
      return known.value;
    }
    const value = compute(spec);
    results.set(spec.containers, { spec, value });
    return value;
  };
}

export const podRequests = memoizeByResources((spec) => {
  return totalRequests(spec, (container) => amountsOf(container.resources?.requests));
});

/** The resources, `pods` among them, that a node with `podCount` pods and `requested` in use lacks for `requests`. */
export function insufficientResources(
  requests: Amounts,
  requested: Amounts,
  podCount: number,
  allocatable: Amounts,
): string[] {
  const lacking = podCount + 1 > (allocatable.pods ?? 0) ? ['pods'] : [];
  for (const name in requests) {
    const amount = requests[name] ?? 0;
    if (amount > 0 && amount > (allocatable[name] ?? 0) - (requested[name] ?? 0)) lacking.push(name);
  }
  return lacking;
}

export type QosClass = 'Guaranteed' | 'Burstable' | 'BestEffort';

export const qosClassOf = memoizeByResources((spec): QosClass => {
  const parts = spec.resources ? [spec] : [...spec.containers, ...(spec.initContainers ?? [])];
  const pairs = parts.flatMap(({ resources }) =>
    ['cpu', 'memory'].map((name) => ({
      request: amountsOf(resources?.requests)[name] ?? 0,
      limit: amountsOf(resources?.limits)[name] ?? 0,
    })),
  );
  if (pairs.every(({ request, limit }) => request === 0 && limit === 0)) return 'BestEffort';
  return pairs.every(({ request, limit }) => limit > 0 && request === limit) ? 'Guaranteed' : 'Burstable';
});
