// Every kind that keeps pods running. A new one adds a line here.
import { argoRolloutRules } from './argo-rollout.ts';
import { daemonSetRules } from './daemonset.ts';
import { deploymentRules } from './deployment.ts';
import { replicaSetRules, replicationControllerRules } from './replicaset.ts';
import type { WorkloadRules } from './rules.ts';
import { statefulSetRules } from './statefulset.ts';

export const workloadRules: readonly WorkloadRules[] = [
  daemonSetRules,
  statefulSetRules,
  deploymentRules,
  argoRolloutRules,
  replicaSetRules,
  replicationControllerRules,
];
