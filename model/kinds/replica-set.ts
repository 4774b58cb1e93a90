// ReplicaSets, and the ReplicationControllers that came before them. Upstream: pkg/apis/apps and pkg/apis/core.
import type { ReplicaSet, ReplicationController } from '../objects/apps.ts';
import { isEmpty, type Json, withFields } from '../objects/edit.ts';
import { AGE, type Columns } from './columns/cells.ts';
import { reportedStatus, statusShape } from './defaults/status.ts';
import { templateLabels, withTemplateLabels, workloadDefaults } from './defaults/workloads.ts';
import { type KindDefinition, specRules } from './kind.ts';
import type { Errors } from './validation/errors.ts';
import { checkCounts, READINESS } from './validation/status.ts';
import { checkReplicaSet, keepsSelector } from './validation/workloads.ts';

const replicaSetSpec = (spec: Json): Json => workloadDefaults(spec, { replicas: 1 });

function replicationControllerSpec(given: Json): Json {
  const spec = replicaSetSpec(given);
  return isEmpty(spec.selector) ? withFields(spec, { selector: templateLabels(spec) }) : spec;
}

function checkReplicationController(spec: ReplicationController['spec']): Errors {
  return checkReplicaSet({ ...spec, selector: { matchLabels: spec.selector } });
}

const replicaColumns: Columns<ReplicaSet | ReplicationController> = {
  DESIRED: ({ spec }) => spec.replicas,
  CURRENT: ({ status }) => status?.replicas,
  READY: ({ status }) => status?.readyReplicas,
  AGE,
};

const common = {
  ...reportedStatus(statusShape('fullyLabeledReplicas readyReplicas availableReplicas', { replicas: 0 })),
  checkStatusUpdate: checkCounts(...READINESS, ['fullyLabeledReplicas', 'replicas']),
  scalable: true,
  columns: replicaColumns,
  gaps: [],
};

export const replicaSetKind: KindDefinition<ReplicaSet> = {
  kind: 'ReplicaSet',
  ...common,
  specDefaults: replicaSetSpec,
  ...specRules<ReplicaSet>(checkReplicaSet, keepsSelector),
};

export const replicationControllerKind: KindDefinition<ReplicationController> = {
  kind: 'ReplicationController',
  selectable: ['status.replicas'],
  ...common,
  specDefaults: replicationControllerSpec,
  defaults: withTemplateLabels,
  ...specRules<ReplicationController>(checkReplicationController),
};
