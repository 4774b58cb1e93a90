// The controller manager's controllers and their stock policies. A new controller adds a line to each list.
import type { ControllerDefinition } from './definition.ts';
import { deploymentController } from './deployment/deployment.ts';
import { deploymentPolicies } from './deployment/policies.ts';
import { garbageCollector } from './garbage-collector.ts';
import { replicaSetController, replicaSetPolicies, replicationController } from './replicaset.ts';

export const controllerPolicies = {
  deployment: deploymentPolicies,
  replicaSet: replicaSetPolicies,
};
export type ControllerPolicies = typeof controllerPolicies;

export const controllers: readonly ControllerDefinition<ControllerPolicies>[] = [
  deploymentController,
  replicaSetController,
  replicationController,
  garbageCollector,
];
