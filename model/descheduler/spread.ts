// RemovePodsViolatingTopologySpreadConstraint: evicts what it would take to even out each constraint, one at a time.
// Upstream: kubernetes-sigs/descheduler, pkg/framework/plugins/removepodsviolatingtopologyspreadconstraint.
import { present } from '../objects/assert.ts';
import { deepEqual } from '../objects/equality.ts';
import { isTerminating } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import { type Pod, priorityOf, type TopologySpreadConstraint } from '../objects/pod.ts';
import { labelValue, matchesSelector } from '../objects/selectors.ts';
import { domainOf, includesNode, spreadSelects } from '../scheduler/topology.ts';
import type { Evictor } from './evictor.ts';
import type { SpreadArgs } from './policy.ts';
import { inNamespaces, type View } from './view.ts';

/** A constraint means what it does for the pod that carries it. */
type Rule = Readonly<{ constraint: TopologySpreadConstraint; bearer: Pod }>;

function distinctRules(pods: readonly Pod[], { constraints }: SpreadArgs): Rule[] {
  const rules: Rule[] = [];
  const known = new Map<string | undefined, unknown[]>();
  for (const bearer of pods) {
    const { metadata, spec } = bearer;
    for (const constraint of spec.topologySpreadConstraints ?? []) {
      if (!constraints.includes(constraint.whenUnsatisfiable)) continue;
      const identity = [
        constraint,
        constraint.matchLabelKeys?.map((key) => labelValue(metadata.labels, key)),
        constraint.nodeAffinityPolicy !== 'Ignore' && [spec.nodeSelector, spec.affinity?.nodeAffinity],
        constraint.nodeTaintsPolicy === 'Honor' && spec.tolerations,
      ];
      const seen = known.get(metadata.namespace) ?? [];
      if (seen.some((other) => deepEqual(other, identity))) continue;
      known.set(metadata.namespace, [...seen, identity]);
      rules.push({ constraint, bearer });
    }
  }
  return rules;
}

const selectsNodes = ({ spec }: Pod): number => Number(Boolean(spec.nodeSelector ?? spec.affinity?.nodeAffinity));

/** The last goes first: free to run anywhere, then of higher priority, which is how upstream's comparison comes out. */
const byEvictionOrder = (a: Pod, b: Pod): number => selectsNodes(b) - selectsNodes(a) || priorityOf(a) - priorityOf(b);

function surplus(view: View, nodes: readonly Node[], pods: readonly Pod[], rule: Rule, needsFit: boolean): Pod[] {
  const { constraint, bearer } = rule;
  const { maxSkew, topologyKey } = constraint;
  const domainOfNode = new Map(nodes.map((node) => [node.metadata.name, domainOf(node, topologyKey)]));
  const eligible = nodes.filter((node) => includesNode(constraint, bearer, node));
  const byDomain = new Map<string | undefined, Pod[]>(eligible.map((node) => [domainOf(node, topologyKey), []]));
  for (const pod of pods) {
    if (isTerminating(pod) || !spreadSelects(constraint, bearer, pod)) continue;
    const domain = pod.spec.nodeName === undefined ? undefined : domainOfNode.get(pod.spec.nodeName);
    if (!byDomain.get(domain)?.push(pod)) byDomain.set(domain, [pod]);
  }
  byDomain.delete(undefined);
  const domains = [...byDomain.values()].map((each) => each.sort(byEvictionOrder)).sort((a, b) => a.length - b.length);
  if ((domains.at(-1)?.length ?? 0) - (domains[0]?.length ?? 0) <= maxSkew) return [];
  const mean = domains.flat().length / domains.length;
  const targetNodes = eligible.filter((node) => (byDomain.get(domainOf(node, topologyKey))?.length ?? mean) < mean);
  const canMove = (pod: Pod): boolean => view.fitsElsewhere(pod, targetNodes);

  // Works inwards from the emptiest and the fullest domain, as if each evicted pod landed where it is wanted.
  const leaving: Pod[] = [];
  for (let low = 0, high = domains.length - 1; low < high;) {
    if ((domains[high]?.length ?? 0) <= mean) high--;
    const empty = present(domains[low], 'the emptiest domain');
    const full = present(domains[high], 'the fullest domain');
    const excess = (full.length - empty.length - maxSkew) / 2;
    const moves = Math.ceil(Math.min(full.length - mean, mean - empty.length, excess));
    if (moves <= 0) {
      low++;
      continue;
    }
    const movable = new Set(full.filter(canMove));
    const moved = full.sort((a, b) => Number(movable.has(a)) - Number(movable.has(b))).splice(-moves);
    leaving.push(...moved.filter((pod) => !needsFit || movable.has(pod)));
    empty.push(...moved);
  }
  return leaving;
}

export function skewed(view: View, nodes: readonly Node[], evictor: Evictor, args: SpreadArgs): Pod[] {
  const { namespaces, labelSelector = {}, topologyBalanceNodeFit } = args;
  const pods = nodes
    .flatMap((node) => view.podsOn(node))
    .filter(
      (pod) =>
        inNamespaces(pod, namespaces) && matchesSelector(labelSelector, pod.metadata.labels) && evictor.filter(pod),
    );
  const leaving = distinctRules(pods, args).flatMap((rule) => surplus(view, nodes, pods, rule, topologyBalanceNodeFit));
  return [...new Set(leaving)].filter((pod) => evictor.preEvictionFilter(pod));
}
