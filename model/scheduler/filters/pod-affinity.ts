// Required inter-pod affinity and anti-affinity. Upstream: plugins/interpodaffinity/filtering.go.
import type { Node } from '../../objects/node.ts';
import type { Pod, PodAffinityTerm } from '../../objects/pod.ts';
import type { Snapshot } from '../snapshot.ts';
import { domainOf, type DomainTally, tallyAt, tallyGroup, termGroups, termSelects } from '../topology.ts';
import { type FilterPlugin, rejection } from './filter.ts';

const NAME = 'InterPodAffinity';
const TOO_FAR = rejection(NAME, false, "node(s) didn't match pod affinity rules");
const TOO_NEAR = rejection(NAME, true, "node(s) didn't match pod anti-affinity rules");
const UNWELCOME = rejection(NAME, true, "node(s) didn't satisfy existing pods anti-affinity rules");

type Terms = readonly PodAffinityTerm[];
const NO_TERMS: Terms = [];

export function requiredTerms({ spec }: Pod, kind: 'podAffinity' | 'podAntiAffinity'): Terms {
  return spec.affinity?.[kind]?.requiredDuringSchedulingIgnoredDuringExecution ?? NO_TERMS;
}

function allSelect(terms: Terms, pod: Pod, other: Pod | undefined, snapshot?: Snapshot): boolean {
  return other !== undefined && terms.length > 0 && terms.every((term) => termSelects(term, pod, other, snapshot));
}

/** Required affinity counts only the pods that match all of its terms at once. */
function affinityTest(pod: Pod, terms: Terms, snapshot: Snapshot): (node: Node) => boolean {
  const company: DomainTally = new Map();
  for (const group of terms[0] ? termGroups(snapshot, terms[0], pod) : []) {
    if (!allSelect(terms, pod, group.sample, snapshot)) continue;
    for (const { topologyKey } of terms) tallyGroup(company, snapshot, group, topologyKey);
  }
  // The first of a set of pods that want each other may go anywhere.
  const isFirst = company.size === 0 && allSelect(terms, pod, pod, snapshot);
  return (node) =>
    terms.every(({ topologyKey }) => {
      const domain = domainOf(node, topologyKey);
      return domain !== undefined && (isFirst || company.get(topologyKey)?.has(domain));
    });
}

export const interPodAffinity: FilterPlugin = {
  name: NAME,
  readsPodLabels: true,
  prepare(pod, snapshot) {
    const wanted = requiredTerms(pod, 'podAffinity');
    const unwanted = requiredTerms(pod, 'podAntiAffinity');
    if (wanted.length + unwanted.length + snapshot.groups.withAffinity.size === 0) return undefined;
    const hasCompany = affinityTest(pod, wanted, snapshot);
    const avoided: DomainTally = new Map();
    for (const term of unwanted) {
      for (const group of termGroups(snapshot, term, pod)) tallyGroup(avoided, snapshot, group, term.topologyKey);
    }
    const barred: DomainTally = new Map();
    for (const group of snapshot.groups.withAffinity) {
      for (const term of requiredTerms(group.sample, 'podAntiAffinity')) {
        if (termSelects(term, group.sample, pod, snapshot)) tallyGroup(barred, snapshot, group, term.topologyKey);
      }
    }
    if (wanted.length + avoided.size + barred.size === 0) return undefined;
    return ({ node }) => {
      if (!hasCompany(node)) return TOO_FAR;
      if (tallyAt(avoided, node) > 0) return TOO_NEAR;
      return tallyAt(barred, node) > 0 ? UNWELCOME : undefined;
    };
  },
  afterNodeChange(pod, previous, next) {
    if (!next) return false;
    const leaves = (from: Node | undefined, to: Node | undefined, { topologyKey }: PodAffinityTerm): boolean =>
      domainOf(from, topologyKey) !== undefined && domainOf(from, topologyKey) !== domainOf(to, topologyKey);
    return (
      requiredTerms(pod, 'podAffinity').some((term) => leaves(next, previous, term)) ||
      requiredTerms(pod, 'podAntiAffinity').some((term) => !previous || leaves(previous, next, term))
    );
  },
  // As upstream, this reads only the waiting pod's own terms: one that others kept away waits for the flush.
  afterPodChange(pod, previous, next) {
    const wanted = requiredTerms(pod, 'podAffinity');
    const unwanted = requiredTerms(pod, 'podAntiAffinity');
    return (
      (allSelect(wanted, pod, next) && !allSelect(wanted, pod, previous)) ||
      (allSelect(unwanted, pod, previous) && !allSelect(unwanted, pod, next))
    );
  },
};
