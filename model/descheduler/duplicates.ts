// RemoveDuplicates: no node keeps more of one owner's pods than an even share, rounded up.
// Upstream: kubernetes-sigs/descheduler, pkg/framework/plugins/removeduplicates. The share ignores whether nodes have room.
import type { Node } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';
import type { Evictor } from './evictor.ts';
import type { DuplicatesArgs } from './policy.ts';
import { inNamespaces, mayRunOn, type View } from './view.ts';

/** Pods are duplicates if they have the same owners and images. */
function familyOf({ metadata, spec }: Pod): string {
  const owners = metadata.ownerReferences?.map(({ kind, name }) => `${kind}/${name}`).sort();
  return `${metadata.namespace} ${owners?.join()} ${spec.containers
    .map(({ image }) => image)
    .sort()
    .join()}`;
}

function countTargets(duplicates: readonly Pod[], nodes: readonly Node[]): number {
  const targets = new Set<Node>();
  for (const pod of duplicates) {
    const matching = nodes.filter((node) => mayRunOn(pod, node));
    if (matching.length > 1) for (const node of matching) targets.add(node);
    if (targets.size === nodes.length) break;
  }
  return targets.size;
}

export function duplicates(view: View, nodes: readonly Node[], evictor: Evictor, args: DuplicatesArgs): Pod[] {
  const families = new Map<string, Map<Node, Pod[]>>();
  for (const node of nodes) {
    for (const pod of view.podsOn(node)) {
      const owners = pod.metadata.ownerReferences ?? [];
      if (owners.length === 0 || owners.some(({ kind }) => args.excludeOwnerKinds?.includes(kind))) continue;
      if (!inNamespaces(pod, args.namespaces) || !evictor.filter(pod) || !evictor.preEvictionFilter(pod)) continue;
      const family = familyOf(pod);
      const byNode = families.get(family) ?? new Map<Node, Pod[]>();
      families.set(family, byNode.set(node, [...(byNode.get(node) ?? []), pod]));
    }
  }
  return [...families.values()].flatMap((byNode) => {
    const groups = [...byNode.values()];
    const targets = countTargets(
      groups.flatMap((pods) => pods.slice(1)),
      nodes,
    );
    if (targets < 2) return [];
    const share = Math.ceil(groups.flat().length / targets);
    return groups.flatMap((pods) => pods.slice(share));
  });
}
