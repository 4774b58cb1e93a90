// The shape in which a status is stored: most counts are left out at zero, and a few never are.
import { fieldSet, fill, isRecord, type Json, omitEmpty, within } from '../edit.ts';
import { canonicalList } from './quantities.ts';

function shape(omitted: string, always: Json = {}): (status: Json) => Json {
  const fields = fieldSet(`conditions observedGeneration ${omitted}`);
  return (status) => fill(omitEmpty(status, fields), always);
}

const replicaCounts = shape('fullyLabeledReplicas readyReplicas availableReplicas', { replicas: 0 });
const nodeShape = shape('capacity allocatable');

const shapes = new Map<string, (status: Json) => Json>([
  ['Pod', shape('phase reason message nominatedNodeName containerStatuses initContainerStatuses')],
  ['ReplicaSet', replicaCounts],
  ['ReplicationController', replicaCounts],
  ['Deployment', shape('replicas updatedReplicas readyReplicas availableReplicas unavailableReplicas')],
  [
    'DaemonSet',
    shape('updatedNumberScheduled numberAvailable numberUnavailable', {
      currentNumberScheduled: 0,
      numberMisscheduled: 0,
      desiredNumberScheduled: 0,
      numberReady: 0,
    }),
  ],
  [
    'StatefulSet',
    shape('readyReplicas currentReplicas updatedReplicas currentRevision updateRevision', {
      replicas: 0,
      availableReplicas: 0,
    }),
  ],
  ['Job', shape('active succeeded failed completedIndexes')],
  ['ResourceQuota', shape('hard used')],
  ['CronJob', shape('active')],
  [
    'PodDisruptionBudget',
    shape('disruptedPods', { disruptionsAllowed: 0, currentHealthy: 0, desiredHealthy: 0, expectedPods: 0 }),
  ],
  [
    'Node',
    (given) => {
      const status = within(within(nodeShape(given), 'capacity', canonicalList), 'allocatable', canonicalList);
      return status.allocatable ? status : fill(status, { allocatable: status.capacity });
    },
  ],
]);

export function statusDefaults(kind: string, status: unknown): unknown {
  return isRecord(status) ? (shapes.get(kind)?.(status) ?? status) : status;
}
