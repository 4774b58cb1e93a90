// Which pods the descheduler may touch. Upstream: kubernetes-sigs/descheduler, pkg/framework/plugins/defaultevictor.
// Leaves out protection by storage class.
import { builtInPriorityClasses } from '../apiserver/admission/priority.ts';
import { isTerminating } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import { isMirror, type Pod, priorityOf, SYSTEM_CRITICAL_PRIORITY } from '../objects/pod.ts';
import { matchesSelector } from '../objects/selectors.ts';
import { fromTimestamp } from '../objects/time.ts';
import type { EvictorArgs, Protection } from './policy.ts';
import type { View } from './view.ts';

const ALWAYS = 'descheduler.alpha.kubernetes.io/evict';
const RATHER_NOT = 'descheduler.alpha.kubernetes.io/prefer-no-eviction';

export interface Evictor {
  /** Whether a plugin sees the pod at all. */
  filter(pod: Pod): boolean;
  preEvictionFilter(pod: Pod): boolean;
}

function thresholdOf({ context }: View, { priorityThreshold: { name, value } = {} }: EvictorArgs): number {
  const named = name ? (context.get('PriorityClass', name) ?? builtInPriorityClasses.get(name))?.value : undefined;
  return Math.min(value ?? named ?? Infinity, SYSTEM_CRITICAL_PRIORITY);
}

const PROTECTS: Readonly<Record<Protection, (pod: Pod, view: View, args: EvictorArgs) => boolean>> = {
  PodsWithLocalStorage: ({ spec }) => spec.volumes?.some((each) => each.emptyDir ?? 'hostPath' in each) ?? false,
  DaemonSetPods: ({ metadata }) => metadata.ownerReferences?.some(({ kind }) => kind === 'DaemonSet') ?? false,
  SystemCriticalPods: (pod, view, args) => priorityOf(pod) >= thresholdOf(view, args),
  // Neither modelled plugin looks at a failed pod.
  FailedBarePods: () => false,
  PodsWithPVC: ({ spec }) => spec.volumes?.some((volume) => volume.persistentVolumeClaim) ?? false,
  PodsWithoutPDB: ({ metadata }, { context }) =>
    !context
      .list('PodDisruptionBudget')
      .some(
        (budget) =>
          budget.metadata.namespace === metadata.namespace && matchesSelector(budget.spec.selector, metadata.labels),
      ),
  PodsWithResourceClaims: ({ spec }) => 'resourceClaims' in spec,
};

/** When the pod is old enough; NaN before it has started. */
export function minAgeReachedAt({ status }: Pod, minPodAge: number): number {
  return status?.startTime ? fromTimestamp(status.startTime) + minPodAge : NaN;
}

export function evictorOf(view: View, args: EvictorArgs): Evictor {
  const { context } = view;
  const { protections, labelSelector = {}, namespaceLabelSelector, minReplicas = 0, minPodAge } = args;
  let targetNodes: Node[] | undefined;
  return {
    filter(pod) {
      const { annotations, labels, ownerReferences: [owner, ...otherOwners] = [] } = pod.metadata;
      if (annotations?.[ALWAYS] !== undefined) return true;
      if (args.noEvictionPolicy === 'Mandatory' && annotations?.[RATHER_NOT] !== undefined) return false;
      if (!owner || isMirror(pod) || isTerminating(pod) || !matchesSelector(labelSelector, labels)) return false;
      if (minPodAge !== undefined && !(minAgeReachedAt(pod, minPodAge) <= context.now)) return false;
      if (minReplicas > 1 && otherOwners.length === 0 && context.list('Pod', { owner: owner.uid }).length < minReplicas)
        return false;
      return !protections.some((protection) => PROTECTS[protection](pod, view, args));
    },
    preEvictionFilter(pod) {
      if (args.nodeFit && !view.fitsElsewhere(pod, (targetNodes ??= view.readyNodes(args.nodeSelector)))) return false;
      if (!namespaceLabelSelector) return true;
      const { namespace = '' } = pod.metadata;
      const labels = context.get('Namespace', namespace)?.metadata.labels;
      return matchesSelector(namespaceLabelSelector, { ...labels, 'kubernetes.io/metadata.name': namespace });
    },
  };
}
