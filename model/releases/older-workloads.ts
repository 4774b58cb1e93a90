// How the workload controllers of older releases differ. 1.20's Job controller, which had no finalizers, is not modelled.
import { plainRanking } from '../controllers/shared/deletion-order.ts';
import type { PolicyChanges } from '../environment/policies.ts';

export const workloads125: PolicyChanges = {
  job: { endsInTwoSteps: false, labelsIndex: false, unreadiesDeleted: false, batchesStatusChanges: false },
  statefulSet: { labelsIndex: false },
  namespace: { podsFirst: false },
};

export const workloads120: PolicyChanges = {
  ...workloads125,
  replicaSet: plainRanking,
  disruption: { toleratesBarePods: false },
  token: { makesTokens: true },
};
