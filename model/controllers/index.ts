// The controller manager's controllers and their stock policies. A new controller adds a line to each list.
import { serviceAccountController, serviceAccountPolicies } from './accounts/service-account.ts';
import { tokenController, tokenPolicies } from './accounts/token.ts';
import { autoscalerController } from './autoscaler/autoscaler.ts';
import { autoscalerPolicies } from './autoscaler/reconcile.ts';
import { bootstrapSigner, signerPolicies } from './bootstrap/signer.ts';
import { tokenCleaner, tokenCleanerPolicies } from './bootstrap/token-cleaner.ts';
import type { ControllerDefinition } from './definition.ts';
import { loadBalancerController, loadBalancerPolicies } from './cloud/load-balancers.ts';
import { nodeIpamController } from './cloud/node-ipam.ts';
import { routeController, routePolicies } from './cloud/routes.ts';
import { cronJobController, cronJobPolicies } from './cronjob/cronjob.ts';
import { daemonSetController, daemonSetPolicies } from './daemonset/daemonset.ts';
import { deploymentController } from './deployment/deployment.ts';
import { deploymentPolicies } from './deployment/policies.ts';
import { endpointSliceController, endpointSlicePolicies } from './endpoints/endpoint-slices.ts';
import { endpointsController, endpointsPolicies } from './endpoints/endpoints.ts';
import { garbageCollector, garbageCollectorPolicies } from './garbage-collector.ts';
import { jobController, jobPolicies } from './job/job.ts';
import { namespaceController, namespacePolicies } from './namespace.ts';
import { nodeLifecycleController } from './node-lifecycle/node-lifecycle.ts';
import { podGarbageCollector, podGcPolicies } from './pod-garbage-collector.ts';
import { replicaSetController, replicaSetPolicies, replicationController } from './replicaset.ts';
import { quotaPolicies, resourceQuotaController } from './resource-quota.ts';
import { ownWritesPolicies } from './shared/own-writes.ts';
import { statefulSetController, statefulSetPolicies } from './statefulset/statefulset.ts';
import { taintEvictionController, taintEvictionPolicies } from './taint-eviction.ts';
import { ttlAfterFinishedController } from './ttl-after-finished.ts';
import { disruptionController, disruptionPolicies } from './disruption/disruption.ts';
import { ttlController, ttlPolicies } from './ttl.ts';
import { attachDetachController } from './volume/attach-detach.ts';
import { attachDetachPolicies } from './volume/attachments.ts';
import { binderPolicies } from './volume/binder-state.ts';
import { volumeBinder } from './volume/binder.ts';
import {
  claimProtectionController,
  storageProtectionPolicies,
  volumeProtectionController,
} from './volume/protection.ts';

export const controllerPolicies = {
  ownWrites: ownWritesPolicies,
  deployment: deploymentPolicies,
  daemonSet: daemonSetPolicies,
  statefulSet: statefulSetPolicies,
  binder: binderPolicies,
  attachDetach: attachDetachPolicies,
  storageProtection: storageProtectionPolicies,
  job: jobPolicies,
  quota: quotaPolicies,
  namespace: namespacePolicies,
  serviceAccount: serviceAccountPolicies,
  token: tokenPolicies,
  ttl: ttlPolicies,
  signer: signerPolicies,
  tokenCleaner: tokenCleanerPolicies,
  cronJob: cronJobPolicies,
  autoscaler: autoscalerPolicies,
  replicaSet: replicaSetPolicies,
  disruption: disruptionPolicies,
  endpoints: endpointsPolicies,
  endpointSlices: endpointSlicePolicies,
  loadBalancers: loadBalancerPolicies,
  routes: routePolicies,
  taintEviction: taintEvictionPolicies,
  podGc: podGcPolicies,
  garbageCollector: garbageCollectorPolicies,
};
export type ControllerPolicies = typeof controllerPolicies;

export const controllers: readonly ControllerDefinition<ControllerPolicies>[] = [
  deploymentController,
  replicaSetController,
  replicationController,
  daemonSetController,
  statefulSetController,
  jobController,
  cronJobController,
  autoscalerController,
  ttlAfterFinishedController,
  garbageCollector,
  disruptionController,
  namespaceController,
  serviceAccountController,
  tokenController,
  resourceQuotaController,
  ttlController,
  bootstrapSigner,
  tokenCleaner,
  endpointsController,
  endpointSliceController,
  loadBalancerController,
  nodeIpamController,
  routeController,
  nodeLifecycleController,
  taintEvictionController,
  volumeBinder,
  attachDetachController,
  claimProtectionController,
  volumeProtectionController,
  podGarbageCollector,
];
