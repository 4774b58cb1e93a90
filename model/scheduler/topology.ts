// Counting pods by topology domain, for spread constraints and inter-pod affinity.
import type { Labels } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import type { Pod, PodAffinityTerm, TopologySpreadConstraint } from '../objects/pod.ts';
import { labelValue, matchesNodeAffinity, matchesSelector } from '../objects/selectors.ts';
import { blockingTaint } from '../objects/taints.ts';
import { candidateGroups, type Group } from './groups.ts';
import type { Snapshot } from './snapshot.ts';

export function domainOf(node: Node | undefined, topologyKey: string): string | undefined {
  return labelValue(node?.metadata.labels, topologyKey);
}

/** Whether `other` has (or, with `same` false, lacks) the values that `pod` has for these keys. */
function compareLabels(keys: readonly string[] | undefined, pod: Pod, other: Pod, same: boolean): boolean {
  for (const key of keys ?? []) {
    const value = labelValue(pod.metadata.labels, key);
    if (value !== undefined && (value === labelValue(other.metadata.labels, key)) !== same) return false;
  }
  return true;
}

/** Whether a constraint of `pod` selects `other`. */
export function spreadSelects(constraint: TopologySpreadConstraint, pod: Pod, other: Pod): boolean {
  return (
    pod.metadata.namespace === other.metadata.namespace &&
    matchesSelector(constraint.labelSelector, other.metadata.labels) &&
    compareLabels(constraint.matchLabelKeys, pod, other, true)
  );
}

function hasRequirement({ labelSelector, matchLabelKeys = [] }: TopologySpreadConstraint, pod: Pod): boolean {
  if (labelSelector?.matchExpressions?.length || Object.keys(labelSelector?.matchLabels ?? {}).length > 0) return true;
  return matchLabelKeys.some((key) => labelValue(pod.metadata.labels, key) !== undefined);
}

/** The pods that a constraint counts. As upstream, an empty selector counts none. */
export function spreadGroups(snapshot: Snapshot, constraint: TopologySpreadConstraint, pod: Pod): Group[] {
  if (!hasRequirement(constraint, pod)) return [];
  const candidates = [...candidateGroups(snapshot.groups, constraint.labelSelector?.matchLabels)];
  return candidates.filter(({ sample }) => spreadSelects(constraint, pod, sample));
}

export function livePodsOn(groups: readonly Group[], node: string): number {
  let total = 0;
  for (const { counts } of groups) total += counts.get(node)?.live ?? 0;
  return total;
}

export function hasAllKeys(node: Node, constraints: readonly TopologySpreadConstraint[]): boolean {
  for (const { topologyKey } of constraints) if (domainOf(node, topologyKey) === undefined) return false;
  return true;
}

/** The constraint's two node inclusion policies. */
export function includesNode(constraint: TopologySpreadConstraint, { spec }: Pod, node: Node): boolean {
  if (constraint.nodeAffinityPolicy !== 'Ignore' && !matchesNodeAffinity(spec, node)) return false;
  return constraint.nodeTaintsPolicy !== 'Honor' || !blockingTaint(node.spec?.taints, spec.tolerations);
}

function namespaceLabels(snapshot: Snapshot | undefined, name: string): Labels | undefined {
  return snapshot && { ...snapshot.namespaces.get(name), 'kubernetes.io/metadata.name': name };
}

/** Whether a term of `pod` selects `other`. Queueing hints pass no snapshot: upstream's see no namespace labels. */
export function termSelects(term: PodAffinityTerm, pod: Pod, other: Pod, snapshot: Snapshot | undefined): boolean {
  if (!matchesSelector(term.labelSelector, other.metadata.labels)) return false;
  if (!compareLabels(term.matchLabelKeys, pod, other, true)) return false;
  if (!compareLabels(term.mismatchLabelKeys, pod, other, false)) return false;
  const { namespace = '' } = other.metadata;
  const { namespaces, namespaceSelector } = term;
  if (!namespaces?.length && !namespaceSelector) return namespace === pod.metadata.namespace;
  return namespaces?.includes(namespace) || matchesSelector(namespaceSelector, namespaceLabels(snapshot, namespace));
}

export function termGroups(snapshot: Snapshot, term: PodAffinityTerm, pod: Pod): Group[] {
  const candidates = [...candidateGroups(snapshot.groups, term.labelSelector?.matchLabels)];
  return candidates.filter(({ sample }) => termSelects(term, pod, sample, snapshot));
}

/** Sums by topology key, then by domain. */
export type DomainTally = Map<string, Map<string, number>>;

/** Adds `weight` for each pod of a group to its domain. Terminating pods count; those on ghost nodes do not. */
export function tallyGroup(tally: DomainTally, snapshot: Snapshot, group: Group, key: string, weight = 1): void {
  for (const [node, { all }] of group.counts) {
    const domain = domainOf(snapshot.nodes.get(node)?.node, key);
    if (domain === undefined) continue;
    let sums = tally.get(key);
    if (!sums) tally.set(key, (sums = new Map()));
    sums.set(domain, (sums.get(domain) ?? 0) + weight * all);
  }
}

/** The sum over the domains that the node lies in. */
export function tallyAt(tally: DomainTally, node: Node): number {
  let total = 0;
  for (const [key, sums] of tally) {
    const domain = domainOf(node, key);
    if (domain !== undefined) total += sums.get(domain) ?? 0;
  }
  return total;
}
