// The controller manager's controllers and their stock policies. A new controller adds a line to each list.
import type { ControllerDefinition } from './definition.ts';
import { daemonSetController, daemonSetPolicies } from './daemonset/daemonset.ts';
import { deploymentController } from './deployment/deployment.ts';
import { deploymentPolicies } from './deployment/policies.ts';
import { garbageCollector } from './garbage-collector.ts';
import { replicaSetController, replicaSetPolicies, replicationController } from './replicaset.ts';
import { statefulSetController, statefulSetPolicies } from './statefulset/statefulset.ts';

export const controllerPolicies = {
  deployment: deploymentPolicies,
  daemonSet: daemonSetPolicies,
  statefulSet: statefulSetPolicies,
  replicaSet: replicaSetPolicies,
};
export type ControllerPolicies = typeof controllerPolicies;

export const controllers: readonly ControllerDefinition<ControllerPolicies>[] = [
  deploymentController,
  replicaSetController,
  replicationController,
  daemonSetController,
  statefulSetController,
  garbageCollector,
];
