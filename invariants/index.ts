// Every property. A new one adds a line here.
import { autoscalerActive } from './autoscaler-active.ts';
import { autoscalerBounds } from './autoscaler-bounds.ts';
import { autoscalerSteady } from './autoscaler-steady.ts';
import { loadBalancersMatchServices, routesMatchNodes } from './cloud.ts';
import { drainCompletes } from './drain-completes.ts';
import { endpointsMatchPods } from './endpoints-match-pods.ts';
import { noBacklog } from './no-backlog.ts';
import { noDoubleCount } from './no-double-count.ts';
import { noChurn } from './no-churn.ts';
import { noLostDelete } from './no-lost-delete.ts';
import { noLostWakeup } from './no-lost-wakeup.ts';
import { noOvercommit } from './no-overcommit.ts';
import { jobCompletes } from './job-completes.ts';
import { minAvailable } from './min-available.ts';
import { oneRecordedLeader } from './one-recorded-leader.ts';
import type { Property } from './property.ts';
import { replicasConverge } from './replicas-converge.ts';
import { rolloutBounds } from './rollout-bounds.ts';
import { rolloutCompletes } from './rollout-completes.ts';
import { spreadHolds } from './spread-holds.ts';
import { statefulSetAtMostOne } from './statefulset-at-most-one.ts';
import { tenancyProperties } from './tenancy/index.ts';
import { terminalPodsReleased } from './terminal-pods-released.ts';
import { terminatingPodsHeld } from './terminating-pods-held.ts';
import { deletedPodsReleased } from './deleted-pods-released.ts';
import { deletesHitIntendedUid } from './deletes-hit-intended-uid.ts';
import { unpromisedProperties } from './unpromised/index.ts';
import { deletionsFinish } from './deletions-finish.ts';
import { restartKeepsRunningPods, scheduledPodsAreAdmitted } from './kubelet-admission.ts';
import { liveOwnerKeepsChildren } from './live-owner-keeps-children.ts';
import { noExcessReplicas } from './no-excess-replicas.ts';
import { schedulablePodsGetScheduled } from './schedulable-pods-get-scheduled.ts';
import { statusTracksChildren } from './status-tracks-children.ts';
import { untoleratedPodsLeave } from './untolerated-pods-leave.ts';
import { noCrash, noHang } from './user-controller/process.ts';
import { sameEndState } from './user-controller/same-end-state.ts';
import { volumeAttachedOnce } from './storage/attachment.ts';
import { claimsBind, volumeBoundOnce, volumesReclaimed } from './storage/binding.ts';
import { storageProtected } from './storage/protection.ts';

/** Those that judge Kubernetes and the user's manifests. */
export const clusterProperties: readonly Property[] = [
  noDoubleCount as Property,
  noLostDelete as Property,
  terminalPodsReleased as Property,
  terminatingPodsHeld,
  noOvercommit as Property,
  spreadHolds as Property,
  drainCompletes as Property,
  replicasConverge as Property,
  noChurn,
  rolloutCompletes as Property,
  rolloutBounds,
  minAvailable as Property,
  autoscalerBounds,
  autoscalerActive as Property,
  autoscalerSteady as Property,
  claimsBind,
  volumeBoundOnce,
  volumeAttachedOnce as Property,
  volumesReclaimed,
  storageProtected as Property,
  jobCompletes as Property,
  noBacklog as Property,
  endpointsMatchPods as Property,
  loadBalancersMatchServices as Property,
  routesMatchNodes,
  statefulSetAtMostOne as Property,
  ...tenancyProperties,
  noLostWakeup,
  oneRecordedLeader,
  schedulablePodsGetScheduled,
  deletedPodsReleased,
  scheduledPodsAreAdmitted as Property,
  restartKeepsRunningPods,
  noExcessReplicas as Property,
  statusTracksChildren as Property,
  untoleratedPodsLeave,
  deletesHitIntendedUid,
  ...unpromisedProperties,
];

export const properties: readonly Property[] = [
  ...clusterProperties,
  noCrash,
  noHang,
  sameEndState as Property,
  deletionsFinish as Property,
  liveOwnerKeepsChildren as Property,
];
