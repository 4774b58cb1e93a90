// The kubelet's rules that a defect, an older release or a test replaces.
import type { DeleteOptions } from '../apiserver/requests.ts';
import { uidOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import { admissionFailures, SAFE_SYSCTLS } from './admission.ts';
import { evictionRank } from './eviction-rank.ts';

export const kubeletPolicies = {
  /** Why a pod cannot run on a node beside the active pods; nothing if it can. */
  admissionFailures,
  /** Whether admission also refuses a pod that does not tolerate a NoExecute taint. */
  checksTaints: true,
  /** Whether a deleted pod gets a terminal phase even if its restartPolicy would run it again. From 1.27. */
  endsDeletedPods: true,
  /** Whether an evicted or preempted pod is Succeeded if its containers exit with 0. */
  phaseFollowsExitCodes: true,
  /** Whether a kubelet that restarts reports containers as unready until it has probed them again. */
  forgetsReadiness: true,
  /** The sysctls that any pod may set. */
  safeSysctls: SAFE_SYSCTLS,
  /** Among the pods that may be evicted, the lowest goes first. */
  evictionRank,
  /** From 1.26. */
  setsDisruptionTarget: true,
  /** Whether a pod whose containers have exited is torn down before its terminal phase is published. */
  tearsDownFirst: true,
  /** Whether a pod that is terminal when the kubelet first sees it is known at once to hold nothing. */
  recognisesFinished: true,
  /** Whether it reports a pod again when its watch shows a status that differs from its own. */
  reconcilesStatus: true,
  /** For the delete that ends a pod's grace period. */
  deleteOptions: (pod: Pod): DeleteOptions => ({ gracePeriodSeconds: 0, preconditions: { uid: uidOf(pod) } }),
};
export type KubeletPolicies = typeof kubeletPolicies;
