// The kubelet's rules that a defect, an older release or a test replaces.
import { admissionFailures } from './admission.ts';

export const kubeletPolicies = {
  /** Why a pod cannot run on a node beside the active pods; nothing if it can. */
  admissionFailures,
  /** Whether admission also refuses a pod that does not tolerate a NoExecute taint. */
  checksTaints: true,
  /** Whether a deleted pod gets a terminal phase even if its restartPolicy would run it again. From 1.27. */
  endsDeletedPods: true,
  /** From 1.26. */
  setsDisruptionTarget: true,
};
export type KubeletPolicies = typeof kubeletPolicies;
