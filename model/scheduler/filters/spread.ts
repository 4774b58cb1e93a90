// DoNotSchedule topology spread constraints. Upstream: plugins/podtopologyspread/filtering.go.
import { present } from '../../objects/assert.ts';
import { deepEqual } from '../../objects/equality.ts';
import type { Pod, TopologySpreadConstraint } from '../../objects/pod.ts';
import { listNodes, type Snapshot } from '../snapshot.ts';
import { domainOf, hasAllKeys, includesNode, livePodsOn, spreadGroups, spreadSelects } from '../topology.ts';
import { type FilterPlugin, gainedToleration, rejection } from './filter.ts';

const REASON = "node(s) didn't match pod topology spread constraints";
const TOO_SKEWED = rejection('PodTopologySpread', true, REASON);
const NO_DOMAIN = rejection('PodTopologySpread', false, `${REASON} (missing required label)`);

export function hardConstraints({ spec }: Pick<Pod, 'spec'>): TopologySpreadConstraint[] {
  return spec.topologySpreadConstraints?.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule') ?? [];
}

export interface Spread {
  readonly constraint: TopologySpreadConstraint;
  /** The selected pods that are not terminating, in every eligible domain. */
  readonly counts: ReadonlyMap<string, number>;
  /** The fewest matching pods in any domain, from which skew is measured. */
  readonly minimum: number;
}

export function measureSpread(snapshot: Snapshot, pod: Pod): Spread[] {
  const constraints = hardConstraints(pod);
  return constraints.map((constraint) => {
    const groups = spreadGroups(snapshot, constraint, pod);
    const counts = new Map<string, number>();
    for (const { name, node } of listNodes(snapshot)) {
      if (!hasAllKeys(node, constraints) || !includesNode(constraint, pod, node)) continue;
      const domain = present(domainOf(node, constraint.topologyKey), 'a domain on a node with every key');
      counts.set(domain, (counts.get(domain) ?? 0) + livePodsOn(groups, name));
    }
    const minimum = counts.size < (constraint.minDomains ?? 1) ? 0 : Math.min(...counts.values());
    return { constraint, counts, minimum };
  });
}

export const podTopologySpread: FilterPlugin = {
  name: TOO_SKEWED.filter,
  readsPodLabels: true,
  readsTaints: true,
  prepare(pod, snapshot) {
    if (!pod.spec.topologySpreadConstraints) return undefined;
    const limits = measureSpread(snapshot, pod).map(({ constraint, counts, minimum }) => ({
      key: constraint.topologyKey,
      counts,
      most: minimum + constraint.maxSkew - Number(spreadSelects(constraint, pod, pod)),
    }));
    return ({ node }) => {
      for (const { key, counts, most } of limits) {
        const domain = domainOf(node, key);
        if (domain === undefined) return NO_DOMAIN;
        if ((counts.get(domain) ?? 0) > most) return TOO_SKEWED;
      }
      return undefined;
    };
  },
  afterNodeChange(pod, previous, next) {
    const constraints = hardConstraints(pod);
    const [was, is] = [previous, next].map((node) => node !== undefined && hasAllKeys(node, constraints));
    if (!was || !is) return was !== is;
    return (
      constraints.some(({ topologyKey }) => domainOf(previous, topologyKey) !== domainOf(next, topologyKey)) ||
      !deepEqual(previous?.spec?.taints, next?.spec?.taints)
    );
  },
  afterPodChange: (pod, previous, next) =>
    hardConstraints(pod).some((constraint) => {
      const selects = (other: Pod | undefined): boolean => other !== undefined && spreadSelects(constraint, pod, other);
      return selects(previous) !== selects(next);
    }),
  afterOwnChange: (previous, next) =>
    hardConstraints(next).some(
      (constraint) =>
        (constraint.nodeTaintsPolicy === 'Honor' && gainedToleration(previous, next)) ||
        spreadSelects(constraint, next, previous) !== spreadSelects(constraint, next, next),
    ),
};
