// The strategy of each kind.
import { TEMPLATE_GENERATION } from '../../objects/apps.ts';
import { deepEqual } from '../../objects/equality.ts';
import { builtInKinds } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { statusDefaults } from '../defaults/status.ts';
import { type Json, withFields } from '../edit.ts';
import type { ApiServer } from '../server.ts';
import { customStrategy } from './custom.ts';
import { jobStrategy } from './job.ts';
import { namespaceStrategy } from './namespace.ts';
import { podStrategy } from './pod.ts';
import { serviceStrategy } from './service.ts';
import type { Strategy } from './strategy.ts';

const specChanged = (next: ApiObject, previous: ApiObject): boolean => !deepEqual(next.spec, previous.spec);

const sliceChanged = (next: ApiObject, previous: ApiObject): boolean =>
  !deepEqual({ ...next, metadata: next.metadata.labels }, { ...previous, metadata: previous.metadata.labels });

function workload(kind: string, more: Strategy = {}): [string, Strategy] {
  const status = Object.freeze(statusDefaults(kind, {}));
  return [kind, { initialStatus: () => status, isNewGeneration: specChanged, ...more }];
}

/** A DaemonSet counts its templates in an annotation, which clients cannot change. */
function withTemplateGeneration(daemonSet: ApiObject, generation: number): ApiObject {
  const annotations = withFields(daemonSet.metadata.annotations ?? {}, { [TEMPLATE_GENERATION]: String(generation) });
  return withFields(daemonSet, { metadata: withFields(daemonSet.metadata, { annotations }) });
}
const templateGeneration = ({ metadata }: ApiObject): number =>
  Number(metadata.annotations?.[TEMPLATE_GENERATION] ?? 0);

const strategies = new Map<string, Strategy>([
  ['Pod', podStrategy],
  ['Job', jobStrategy],
  // A kubelet registers its Node with a status.
  ['Node', { initialStatus: (node) => node.status ?? {} }],
  workload('Deployment', {
    scalable: true,
    // Its annotations are copied to its ReplicaSets.
    isNewGeneration: (next, previous) =>
      specChanged(next, previous) || !deepEqual(next.metadata.annotations, previous.metadata.annotations),
    prepareForStatusUpdate: (next, { metadata: { labels } }) =>
      withFields(next, { metadata: withFields(next.metadata, { labels }) }),
  }),
  workload('ReplicaSet', { scalable: true }),
  workload('ReplicationController', { scalable: true }),
  workload('StatefulSet', { scalable: true }),
  workload('DaemonSet', {
    prepareForCreate: (daemonSet) => withTemplateGeneration(daemonSet, Math.max(1, templateGeneration(daemonSet))),
    prepareForStatusUpdate: (next, previous) => withTemplateGeneration(next, templateGeneration(previous)),
    prepareForUpdate(next, previous) {
      const same = deepEqual((next.spec as Json | undefined)?.template, (previous.spec as Json).template);
      return withTemplateGeneration(next, templateGeneration(previous) + (same ? 0 : 1));
    },
  }),
  ['HorizontalPodAutoscaler', { initialStatus: () => ({ desiredReplicas: 0 }) }],
  workload('CronJob'),
  workload('PodDisruptionBudget', { needsResourceVersion: true }),
  ['Namespace', namespaceStrategy],
  ['ResourceQuota', { initialStatus: () => ({}) }],
  ['PersistentVolumeClaim', { initialStatus: () => ({ phase: 'Pending' }) }],
  ['PersistentVolume', { initialStatus: () => ({ phase: 'Pending' }) }],
  ['VolumeAttachment', { initialStatus: () => ({ attached: false }) }],
  ['PriorityClass', { isNewGeneration: () => false }],
  ['Lease', { createsOnUpdate: true, needsResourceVersion: true }],
  ['Service', serviceStrategy],
  ['EndpointSlice', { isNewGeneration: sliceChanged }],
  ...['Endpoints', 'Event', 'LimitRange', 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'].map(
    (kind): [string, Strategy] => [kind, { createsOnUpdate: true }],
  ),
]);

const STORED_AS_SENT: Strategy = {};

export function strategyOf({ store }: ApiServer, kind: string): Strategy {
  return strategies.get(kind) ?? (builtInKinds.has(kind) ? STORED_AS_SENT : customStrategy(store, kind));
}
