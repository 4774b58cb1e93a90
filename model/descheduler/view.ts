// The descheduler's caches as one plugin reads them, and its own idea of where a pod fits, which is not the scheduler's.
// Upstream: kubernetes-sigs/descheduler, pkg/descheduler/node/node.go.
import type { Context } from '../client/context.ts';
import { memoize } from '../objects/memo.ts';
import { findCondition } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import { isTerminal, type Pod } from '../objects/pod.ts';
import { addAmounts, allocatableOf, insufficientResources, podRequests } from '../objects/resources.ts';
import { type LabelSelector, matchesNodeAffinity, matchesSelector } from '../objects/selectors.ts';
import { blockingTaint } from '../objects/taints.ts';
import { domainOf, termSelects } from '../scheduler/topology.ts';
import type { Namespaces } from './policy.ts';

export interface View {
  readonly context: Context<unknown>;
  readyNodes(selector: LabelSelector | undefined): Node[];
  /** Those that have not finished. */
  podsOn(node: Node): readonly Pod[];
  fitsElsewhere(pod: Pod, nodes: readonly Node[]): boolean;
}

export function mayRunOn({ spec }: Pod, node: Node): boolean {
  return !blockingTaint(node.spec?.taints, spec.tolerations) && matchesNodeAffinity(spec, node);
}

export function inNamespaces({ metadata: { namespace = '' } }: Pod, { include, exclude }: Namespaces = {}): boolean {
  return !exclude?.includes(namespace) && (!include?.length || include.includes(namespace));
}

/** Only the pod's own terms count, and only against the node's own pods, whatever the topology key. */
function isRepelled(pod: Pod, node: Node, others: readonly Pod[]): boolean {
  const terms = pod.spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
  return terms.some(
    (term) =>
      domainOf(node, term.topologyKey) !== undefined &&
      others.some((other) => termSelects(term, pod, other, undefined)),
  );
}

export function viewOf(context: Context<unknown>): View {
  const podsOn = memoize((node: Node) =>
    context.list('Pod', { node: node.metadata.name }).filter((pod) => !isTerminal(pod)),
  );
  const requestedOn = memoize((node: Node) => {
    const total: Record<string, number> = {};
    for (const { spec } of podsOn(node)) addAmounts(total, podRequests(spec));
    return total;
  });
  const fits = (pod: Pod, node: Node): boolean =>
    node.metadata.name !== pod.spec.nodeName &&
    !node.spec?.unschedulable &&
    mayRunOn(pod, node) &&
    !isRepelled(pod, node, podsOn(node)) &&
    insufficientResources(podRequests(pod.spec), requestedOn(node), podsOn(node).length, allocatableOf(node)).length ===
      0;
  return {
    context,
    readyNodes: (selector = {}) =>
      context
        .list('Node')
        .filter(({ status }) => (findCondition(status?.conditions, 'Ready')?.status ?? 'True') === 'True')
        .filter(({ metadata }) => matchesSelector(selector, metadata.labels)),
    podsOn,
    fitsElsewhere: (pod, nodes) => nodes.some((node) => fits(pod, node)),
  };
}
