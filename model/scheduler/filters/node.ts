// The filters that read only the Node. Upstream: pkg/scheduler/framework/plugins, a folder each.
import type { Node } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import { matchesNodeAffinity } from '../../objects/selectors.ts';
import { blockingTaint, isTolerated, type Taint, TaintKey } from '../../objects/taints.ts';
import { type FilterPlugin, gainedToleration, rejection } from './filter.ts';

const CORDON: Taint = { key: TaintKey.unschedulable, effect: 'NoSchedule' };
const CORDONED = rejection('NodeUnschedulable', false, 'node(s) were unschedulable');
const OTHER_NAME = rejection('NodeName', false, "node(s) didn't match the requested node name");
const TAINTED = rejection('TaintToleration', false, 'node(s) had untolerated taint(s)');
const OTHER_LABELS = rejection('NodeAffinity', false, "node(s) didn't match Pod's node affinity/selector");

/** The hint of a filter that only asks whether the node itself is acceptable. */
function becameAcceptable(accepts: (pod: Pod, node: Node) => boolean): FilterPlugin['afterNodeChange'] {
  return (pod, previous, next) => next !== undefined && accepts(pod, next) && !(previous && accepts(pod, previous));
}

export const nodeUnschedulable: FilterPlugin = {
  name: CORDONED.filter,
  readsTaints: true,
  prepare:
    ({ spec }) =>
    ({ node }) =>
      node.spec?.unschedulable && !isTolerated(CORDON, spec.tolerations) ? CORDONED : undefined,
  afterNodeChange: becameAcceptable((_pod, node) => !node.spec?.unschedulable),
  afterOwnChange: (previous, next) => gainedToleration(previous, next) && isTolerated(CORDON, next.spec.tolerations),
};

export const nodeName: FilterPlugin = {
  name: OTHER_NAME.filter,
  prepare: ({ spec }) => (spec.nodeName ? ({ name }) => (name === spec.nodeName ? undefined : OTHER_NAME) : undefined),
  afterNodeChange: (_pod, previous) => previous === undefined,
};

export const taintToleration: FilterPlugin = {
  name: TAINTED.filter,
  readsTaints: true,
  prepare:
    ({ spec }) =>
    ({ node }) =>
      blockingTaint(node.spec?.taints, spec.tolerations) ? TAINTED : undefined,
  afterNodeChange: becameAcceptable((pod, node) => !blockingTaint(node.spec?.taints, pod.spec.tolerations)),
  afterOwnChange: gainedToleration,
};

export const nodeAffinity: FilterPlugin = {
  name: OTHER_LABELS.filter,
  prepare({ spec }) {
    if (!spec.nodeSelector && !spec.affinity?.nodeAffinity) return undefined;
    return ({ node }) => (matchesNodeAffinity(spec, node) ? undefined : OTHER_LABELS);
  },
  afterNodeChange: becameAcceptable((pod, node) => matchesNodeAffinity(pod.spec, node)),
};

/** The only nodes worth a look, if every term of the pod's node affinity names some, as a DaemonSet's pod does. */
export function namedNodes(pod: Pod): string[] | undefined {
  const terms = pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  if (!terms?.length) return undefined;
  const names = new Set<string>();
  for (const { matchFields = [] } of terms) {
    const lists = matchFields.filter(({ operator }) => operator === 'In').map(({ values = [] }) => values);
    if (!lists[0]) return undefined;
    for (const name of lists[0]) if (lists.every((list) => list.includes(name))) names.add(name);
  }
  return [...names].sort();
}
