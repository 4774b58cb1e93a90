// ScheduleAnyway spread constraints, and the default ones of a pod that has none.
// Upstream: plugins/podtopologyspread/scoring.go and plugins/helper/spread.go.
import { controllerOf, type Labels } from '../objects/meta.ts';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../objects/node.ts';
import type { TopologySpreadConstraint } from '../objects/pod.ts';
import { hasLabels } from '../objects/selectors.ts';
import { candidateGroups, type Group, groupsOwnedBy } from './groups.ts';
import { MAX_SCORE, type ScorePlugin, type Scoring } from './scores.ts';
import { type KnownNode, knownNode } from './snapshot.ts';
import { domainOf, hasAllKeys, includesNode, livePodsOn, spreadGroups } from './topology.ts';

const DEFAULT_CONSTRAINTS: readonly TopologySpreadConstraint[] = [
  { topologyKey: HOSTNAME_LABEL, maxSkew: 3, whenUnsatisfiable: 'ScheduleAnyway' },
  { topologyKey: ZONE_LABEL, maxSkew: 5, whenUnsatisfiable: 'ScheduleAnyway' },
];
const SPREADING_OWNERS = new Set(['v1 ReplicationController', 'apps/v1 ReplicaSet', 'apps/v1 StatefulSet']);

function serviceLabels({ pod, services }: Scoring): Labels | undefined {
  let merged: Labels | undefined;
  for (const { metadata, spec } of services()) {
    const selector = (spec as { selector?: Labels } | undefined)?.selector;
    if (!selector || metadata.namespace !== pod.metadata.namespace) continue;
    if (hasLabels(selector, pod.metadata.labels) && Object.keys(selector).length > 0)
      merged = { ...merged, ...selector };
  }
  return merged;
}

/**
 * The pods that share this one's Services and its controller's selector. The controller's own pods stand in for its
 * selector, which spares three watches; the two differ only while selectors overlap or an adoption is pending.
 */
function defaultPeers(scoring: Scoring): Group[] {
  const { pod, snapshot } = scoring;
  const owner = controllerOf(pod);
  const owned = owner && SPREADING_OWNERS.has(`${owner.apiVersion} ${owner.kind}`);
  const siblings = owned ? [...groupsOwnedBy(snapshot.groups, owner.uid)] : undefined;
  // Pods with the very same labels are behind the same Services.
  if (siblings?.every(({ sample }) => sample.metadata.labels === pod.metadata.labels)) return siblings;
  const labels = serviceLabels(scoring);
  return (siblings ?? (labels ? [...candidateGroups(snapshot.groups, labels)] : [])).filter(
    ({ sample: { metadata } }) => metadata.namespace === pod.metadata.namespace && hasLabels(labels, metadata.labels),
  );
}

function isSpreadByDefault(scoring: Scoring): boolean {
  const owner = controllerOf(scoring.pod);
  return (owner && SPREADING_OWNERS.has(`${owner.apiVersion} ${owner.kind}`)) || serviceLabels(scoring) !== undefined;
}

/** Adds to each node's cost the selected pods in its domain, weighted by how many domains there are. */
function addCosts(
  costs: number[],
  nodes: readonly KnownNode[],
  { topologyKey, maxSkew }: TopologySpreadConstraint,
  groups: readonly Group[],
  counted: (name: string) => KnownNode | undefined,
): void {
  const domains = nodes.map(({ node }) => domainOf(node, topologyKey));
  const counts = new Map<string, number>();
  const byNode = topologyKey === HOSTNAME_LABEL;
  if (!byNode) {
    for (const domain of domains) counts.set(domain ?? '', 0);
    for (const group of groups) {
      for (const [name, { live }] of group.counts) {
        const domain = domainOf(counted(name)?.node, topologyKey);
        const count = domain === undefined ? undefined : counts.get(domain);
        if (domain !== undefined && count !== undefined) counts.set(domain, count + live);
      }
    }
  }
  const weight = Math.log((byNode ? nodes.length : counts.size) + 2);
  nodes.forEach(({ name }, at) => {
    const domain = domains[at];
    if (domain === undefined) return;
    const count = byNode ? livePodsOn(groups, name) : (counts.get(domain) ?? 0);
    costs[at] = (costs[at] ?? 0) + (count * weight + (maxSkew - 1));
  });
}

export interface SpreadRules {
  readonly round: (cost: number) => number;
  /** Whether the default constraints too pass over a node that lacks one of their keys. */
  readonly defaultsNeedAllKeys: boolean;
}

export function topologySpread({ round, defaultsNeedAllKeys }: SpreadRules): ScorePlugin {
  return (scoring) => {
    const { pod, feasible, snapshot } = scoring;
    const own = pod.spec.topologySpreadConstraints ?? [];
    const byDefault = own.length === 0;
    if (byDefault && !isSpreadByDefault(scoring)) return undefined;
    const constraints = byDefault ? DEFAULT_CONSTRAINTS : own.filter((c) => c.whenUnsatisfiable === 'ScheduleAnyway');
    if (constraints.length === 0) return undefined;
    const needsAllKeys = !byDefault || defaultsNeedAllKeys;
    const nodes = needsAllKeys ? feasible.filter(({ node }) => hasAllKeys(node, constraints)) : feasible;
    const peers = byDefault ? defaultPeers(scoring) : undefined;

    const raw = nodes.map(() => 0);
    for (const constraint of constraints) {
      addCosts(raw, nodes, constraint, peers ?? spreadGroups(snapshot, constraint, pod), (name) => {
        const info = knownNode(snapshot, name);
        if (!info || (needsAllKeys && !hasAllKeys(info.node, constraints))) return undefined;
        return includesNode(constraint, pod, info.node) ? info : undefined;
      });
    }
    const costs = raw.map((cost) => round(cost));
    const least = Math.min(...costs);
    const most = Math.max(...costs);
    let at = 0;
    return feasible.map((info) => {
      if (info !== nodes[at]) return 0;
      const cost = costs[at++] ?? 0;
      return most === 0 ? MAX_SCORE : Math.floor((MAX_SCORE * (most + least - cost)) / most);
    });
  };
}
