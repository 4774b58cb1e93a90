// Every kind that keeps pods running. A new one adds a line here.
import { deploymentRules } from './deployment.ts';
import { replicaSetRules, replicationControllerRules } from './replicaset.ts';
import type { WorkloadRules } from './rules.ts';

export const workloadRules: readonly WorkloadRules[] = [deploymentRules, replicaSetRules, replicationControllerRules];
