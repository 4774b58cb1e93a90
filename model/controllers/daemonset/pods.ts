// What a daemon pod looks like, and on which nodes it belongs. Upstream: pkg/controller/daemon/util/daemonset_util.go.
import { type DaemonSet, TEMPLATE_GENERATION } from '../../objects/apps.ts';
import { memoize } from '../../objects/memo.ts';
import { isTerminating } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import { isTerminal, type Pod, type PodSpec } from '../../objects/pod.ts';
import { matchesNodeAffinity } from '../../objects/selectors.ts';
import { blockingTaint, isTolerated, TaintKey, type Toleration } from '../../objects/taints.ts';
import { byAge, REVISION_LABEL, revisionLabelOf } from '../shared/history.ts';
import { podFromTemplate } from '../shared/pod-control.ts';

const GENERATION_LABEL = 'pod-template-generation';

const ALWAYS_TOLERATED: readonly Toleration[] = [
  { key: TaintKey.notReady, operator: 'Exists', effect: 'NoExecute' },
  { key: TaintKey.unreachable, operator: 'Exists', effect: 'NoExecute' },
  { key: TaintKey.diskPressure, operator: 'Exists', effect: 'NoSchedule' },
  { key: TaintKey.memoryPressure, operator: 'Exists', effect: 'NoSchedule' },
  { key: TaintKey.pidPressure, operator: 'Exists', effect: 'NoSchedule' },
  { key: TaintKey.unschedulable, operator: 'Exists', effect: 'NoSchedule' },
];
const NO_NETWORK: Toleration = { key: TaintKey.networkUnavailable, operator: 'Exists', effect: 'NoSchedule' };

/** One that the template already has is replaced where it stands, and so loses its `tolerationSeconds`. */
const daemonTolerations = memoize((spec: PodSpec): readonly Toleration[] => {
  const tolerations = [...(spec.tolerations ?? [])];
  for (const added of spec.hostNetwork ? [...ALWAYS_TOLERATED, NO_NETWORK] : ALWAYS_TOLERATED) {
    const index = tolerations.findIndex(
      ({ key, operator, effect, value }) =>
        key === added.key && operator === added.operator && effect === added.effect && !value,
    );
    tolerations[index < 0 ? tolerations.length : index] = added;
  }
  return tolerations;
});

/** `stay`: a NoSchedule taint keeps a new pod away, but one that is there may go on. */
export function placementOn(node: Node, daemonSet: DaemonSet): 'run' | 'stay' | 'leave' {
  const { spec } = daemonSet.spec.template;
  if ((spec.nodeName && spec.nodeName !== node.metadata.name) || !matchesNodeAffinity(spec, node)) return 'leave';
  const taints = node.spec?.taints;
  if (!taints || !blockingTaint(taints, daemonTolerations(spec))) return 'run';
  const evicts = taints.some((taint) => taint.effect === 'NoExecute' && !isTolerated(taint, daemonTolerations(spec)));
  return evicts ? 'leave' : 'stay';
}

/** The scheduler binds it: the template's required node affinity gives way to one that names the node. */
export function daemonPod(daemonSet: DaemonSet, hash: string, node: string): Pod {
  const { metadata, spec } = daemonSet.spec.template;
  const generation = daemonSet.metadata.annotations?.[TEMPLATE_GENERATION];
  const labels = { ...metadata?.labels, [REVISION_LABEL]: hash, ...(generation && { [GENERATION_LABEL]: generation }) };
  const nodeAffinity = {
    ...spec.affinity?.nodeAffinity,
    requiredDuringSchedulingIgnoredDuringExecution: {
      nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In' as const, values: [node] }] }],
    },
  };
  return podFromTemplate(daemonSet, {
    metadata: { ...metadata, labels },
    spec: { ...spec, tolerations: daemonTolerations(spec), affinity: { ...spec.affinity, nodeAffinity } },
  });
}

export function isUpdated(pod: Pod, daemonSet: DaemonSet, hash: string | undefined): boolean {
  if (hash !== undefined && revisionLabelOf(pod) === hash) return true;
  const generation = daemonSet.metadata.annotations?.[TEMPLATE_GENERATION];
  return generation !== undefined && pod.metadata.labels?.[GENERATION_LABEL] === generation;
}

/** The node that a daemon pod is on, or is meant for. */
export function targetNode({ spec }: Pod): string | undefined {
  if (spec.nodeName) return spec.nodeName;
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  for (const { matchFields } of required?.nodeSelectorTerms ?? []) {
    const field = matchFields?.find(({ key, operator }) => key === 'metadata.name' && operator === 'In');
    if (field) return field.values?.length === 1 ? field.values[0] : undefined;
  }
  return undefined;
}

function keptFirst(a: Pod, b: Pod): number {
  return Number(!a.spec.nodeName) - Number(!b.spec.nodeName) || byAge(a, b);
}

export type PodsByNode = ReadonlyMap<string, readonly Pod[]>;

/** Each node's pods, bound and oldest first. A terminal pod that is being deleted no longer holds its node. */
export function podsByNode(pods: readonly Pod[]): PodsByNode {
  const byNode = new Map<string, Pod[]>();
  for (const pod of pods) {
    const node = targetNode(pod);
    if (node === undefined || (isTerminal(pod) && isTerminating(pod))) continue;
    const others = byNode.get(node);
    byNode.set(node, others ? [...others, pod].sort(keptFirst) : [pod]);
  }
  return byNode;
}

/** What one pass over a DaemonSet knows. */
export interface View {
  readonly daemonSet: DaemonSet;
  /** Of the revision that holds the template. */
  readonly hash: string;
  readonly nodes: readonly Node[];
  readonly claimed: readonly Pod[];
  readonly pods: PodsByNode;
  readonly now: number;
}

export interface Changes {
  /** The nodes that get a new pod. */
  readonly creates: string[];
  readonly deletes: Pod[];
}
