// Upstream: pkg/registry/apps/statefulset, and pkg/apis/apps.
import type { StatefulSet } from '../objects/apps.ts';
import { fill, type Json, withFields, within, withinEach } from '../objects/edit.ts';
import { memoize } from '../objects/memo.ts';
import type { PodTemplate } from '../objects/pod.ts';
import type { PersistentVolumeClaim } from '../objects/storage.ts';
import { AGE } from './columns/cells.ts';
import { tidyMetadata } from './defaults/metadata.ts';
import { reportedStatus, statusShape } from './defaults/status.ts';
import { workloadDefaults } from './defaults/workloads.ts';
import { type KindDefinition, specRules } from './kind.ts';
import { checkClaim, claimSpec } from './persistent-volume-claim.ts';
import {
  all,
  at,
  cached,
  each,
  type Errors,
  inRange,
  nonNegative,
  oneOf,
  refuse,
  required,
} from './validation/errors.ts';
import { immutableExcept } from './validation/immutable.ts';
import { dnsLabel } from './validation/names.ts';
import { checkCounts, READINESS } from './validation/status.ts';
import { checkLongRunning, checkSelects } from './validation/workloads.ts';

function claimTemplate(given: Json): Json {
  const claim = withFields(fill(given, { status: {} }), { apiVersion: 'v1', kind: 'PersistentVolumeClaim' });
  return within(
    within(within(claim, 'metadata', tidyMetadata), 'status', (status) => fill(status, { phase: 'Pending' })),
    'spec',
    claimSpec,
  );
}

function statefulSetSpec(given: Json): Json {
  let spec = workloadDefaults(given, {
    replicas: 1,
    serviceName: '',
    podManagementPolicy: 'OrderedReady',
    updateStrategy: {},
    revisionHistoryLimit: 10,
    persistentVolumeClaimRetentionPolicy: {},
  });
  // A strategy that names its type gets no `rollingUpdate` of its own.
  spec = within(spec, 'updateStrategy', (strategy) =>
    within(
      strategy.type ? strategy : fill(strategy, { type: 'RollingUpdate', rollingUpdate: {} }),
      'rollingUpdate',
      (each) => fill(each, { partition: 0 }),
    ),
  );
  spec = within(spec, 'persistentVolumeClaimRetentionPolicy', (policy) =>
    fill(policy, { whenDeleted: 'Retain', whenScaled: 'Retain' }),
  );
  return withinEach(spec, 'volumeClaimTemplates', claimTemplate);
}

/** The controller sets these on each pod, so upstream does not look at the template's. */
function withoutHostname(template: PodTemplate): PodTemplate {
  return (
    template && within(template, 'spec', (spec) => withFields(spec, { hostname: undefined, subdomain: undefined }))
  );
}

function checkStatefulSet(spec: StatefulSet['spec']): Errors {
  const { updateStrategy: strategy, volumeClaimTemplates: claims = [] } = spec;
  const retention = spec.persistentVolumeClaimRetentionPolicy;
  const claimNames = claims.map((claim) => claim.metadata?.name);
  return all(
    nonNegative(spec, 'replicas', 'minReadySeconds'),
    checkSelects(spec.selector, spec.template),
    at('template', checkLongRunning(withoutHostname(spec.template), claimNames)),
    at('serviceName', dnsLabel(spec.serviceName)),
    at('podManagementPolicy', oneOf(spec.podManagementPolicy, 'OrderedReady', 'Parallel')),
    at('ordinals.start', inRange(spec.ordinals?.start, 0)),
    at('updateStrategy.type', oneOf(strategy?.type, 'RollingUpdate', 'OnDelete')),
    refuse(
      strategy?.type === 'OnDelete' && !!strategy.rollingUpdate,
      'updateStrategy.rollingUpdate',
      'may not be set with OnDelete',
    ),
    at('updateStrategy.rollingUpdate.partition', inRange(strategy?.rollingUpdate?.partition, 0)),
    at('persistentVolumeClaimRetentionPolicy.whenDeleted', oneOf(retention?.whenDeleted, 'Retain', 'Delete')),
    at('persistentVolumeClaimRetentionPolicy.whenScaled', oneOf(retention?.whenScaled, 'Retain', 'Delete')),
    at(
      'volumeClaimTemplates',
      each(claims, ({ metadata, spec: claim }) =>
        all(
          at('metadata.name', all(required(metadata?.name), dnsLabel(metadata?.name))),
          at('spec', checkClaim((claim ?? {}) as PersistentVolumeClaim['spec'])),
        ),
      ),
    ),
  );
}

function checkStatefulSetUpdate(next: StatefulSet['spec'], previous: StatefulSet['spec']): Errors {
  return immutableExcept('StatefulSetSpec', next, previous, [
    ...['replicas', 'ordinals', 'template', 'updateStrategy', 'minReadySeconds'],
    ...['revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy'],
  ]);
}

export const statefulSetKind: KindDefinition<StatefulSet> = {
  kind: 'StatefulSet',
  specDefaults: memoize(statefulSetSpec),
  ...reportedStatus(
    statusShape('readyReplicas currentReplicas updatedReplicas currentRevision updateRevision', {
      replicas: 0,
      availableReplicas: 0,
    }),
  ),
  checkName: dnsLabel,
  ...specRules<StatefulSet>(cached(checkStatefulSet), checkStatefulSetUpdate),
  checkStatusUpdate: checkCounts(...READINESS, ['updatedReplicas', 'replicas'], ['currentReplicas', 'replicas']),
  scalable: true,
  columns: { READY: ({ spec, status }) => `${status?.readyReplicas ?? 0}/${spec.replicas}`, AGE },
  gaps: [],
};
