// How many nodes, in how many domains, a workload needs so that placement rules never leave one of its pods waiting.
import { memoize } from '../../model/objects/memo.ts';
import { HOSTNAME_LABEL } from '../../model/objects/node.ts';
import type { PodAffinityTerm, PodSpec } from '../../model/objects/pod.ts';
import { matchesSelector } from '../../model/objects/selectors.ts';
import { type Demand, sumOver } from './demands.ts';

export interface Need {
  readonly demand: Demand;
  readonly hosts: number;
  /** By topology key, how many of its values. */
  readonly domains: ReadonlyMap<string, number>;
  /** By topology key, how many nodes in each domain, where a pod can be held to one domain. */
  readonly perDomain: ReadonlyMap<string, number>;
  /** Workloads that cannot share a node with it, of which one is a DaemonSet. Only labels can keep those apart. */
  readonly rivals: ReadonlySet<string>;
}

function requiredTerms(spec: PodSpec, field: 'podAffinity' | 'podAntiAffinity'): readonly PodAffinityTerm[] {
  return spec.affinity?.[field]?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
}

const hostPortsOf = memoize((spec: PodSpec) =>
  [...spec.containers, ...(spec.initContainers ?? [])]
    .flatMap(({ ports = [] }) => ports)
    .flatMap(({ hostPort, protocol }) => (hostPort ? `${hostPort}/${protocol}` : [])),
);

function repelledOn(from: Demand, other: Demand): string[] {
  return requiredTerms(from.spec, 'podAntiAffinity')
    .filter(({ labelSelector, namespaceSelector, namespaces }) => {
      const inScope =
        namespaceSelector ?? (namespaces?.length ? namespaces : [from.namespace]).includes(other.namespace);
      return inScope && matchesSelector(labelSelector, other.labels);
    })
    .map(({ topologyKey }) => topologyKey);
}

/** The topology keys within whose domains pods of the two cannot be together. */
function clashes(a: Demand, b: Demand): string[] {
  const samePort = hostPortsOf(a.spec).some((port) => hostPortsOf(b.spec).includes(port));
  return [...repelledOn(a, b), ...repelledOn(b, a), ...(samePort ? [HOSTNAME_LABEL] : [])];
}

/** Every key that the pod's placement looks at, even as a preference. */
export function topologyKeysOf(spec: PodSpec): string[] {
  const terms = [spec.affinity?.podAffinity, spec.affinity?.podAntiAffinity].flatMap((affinity) => [
    ...(affinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
    ...(affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map((each) => each.podAffinityTerm),
  ]);
  return [...terms, ...(spec.topologySpreadConstraints ?? [])].map(({ topologyKey }) => topologyKey);
}

function needOf(demand: Demand, others: readonly Demand[], all: readonly Demand[], spare: number, least: number): Need {
  const blockers = new Map<string, Demand[]>();
  const rivals = new Set<string>();
  for (const other of others) {
    for (const key of clashes(demand, other)) {
      if (other.perNode || demand.perNode) rivals.add(other.id);
      else if (!blockers.get(key)?.push(other)) blockers.set(key, [other]);
    }
  }
  rivals.delete(demand.id);
  if (demand.perNode) return { demand, hosts: 1, domains: new Map(), perDomain: new Map(), rivals };

  const domains = new Map([[HOSTNAME_LABEL, least + spare]]);
  const atLeast = (key: string, count: number): unknown => domains.set(key, Math.max(domains.get(key) ?? 0, count));
  for (const [key, repelled] of blockers) {
    const itself = repelled.some(({ id }) => id === demand.id);
    atLeast(key, sumOver(repelled, ({ peak }) => peak) + (itself ? 0 : 1) + spare);
  }
  const spread =
    demand.spec.topologySpreadConstraints?.filter((each) => each.whenUnsatisfiable === 'DoNotSchedule') ?? [];
  for (const { topologyKey, minDomains = 1, maxSkew, labelSelector, nodeTaintsPolicy } of spread) {
    if (topologyKey !== HOSTNAME_LABEL) atLeast(topologyKey, minDomains);
    else if (nodeTaintsPolicy === 'Honor') atLeast(topologyKey, minDomains + spare);
    else {
      // A node that is away still counts, with no pods, and so holds every other node to maxSkew.
      const counted = all.filter(
        (other) => other.namespace === demand.namespace && matchesSelector(labelSelector, other.labels),
      );
      const pods = sumOver(counted, ({ peak }) => peak);
      atLeast(topologyKey, Math.max(minDomains, Math.ceil(pods / maxSkew) + spare));
    }
  }

  const hosts = domains.get(HOSTNAME_LABEL) ?? 1;
  const perDomain = new Map<string, number>();
  for (const { topologyKey } of spread) {
    const share = (hosts - spare) / Math.max(3, domains.get(topologyKey) ?? 0);
    perDomain.set(topologyKey, Math.ceil(share) + spare);
  }
  for (const { topologyKey } of requiredTerms(demand.spec, 'podAffinity')) perDomain.set(topologyKey, hosts);
  domains.delete(HOSTNAME_LABEL);
  perDomain.delete(HOSTNAME_LABEL);
  return { demand, hosts, domains, perDomain, rivals };
}

/** `spare` nodes may be away at once, and `least` are needed for room alone. */
export function needsOf(demands: readonly Demand[], spare: number, least: number): Need[] {
  const repelling = new Set(
    demands.filter(({ spec }) => hostPortsOf(spec).length + requiredTerms(spec, 'podAntiAffinity').length > 0),
  );
  const few = [...repelling];
  return demands.map((demand) => needOf(demand, repelling.has(demand) ? demands : few, demands, spare, least));
}
