// Defaults of the workloads' specs. Upstream: defaults.go in pkg/apis/apps/v1, batch/v1 and core/v1.
import type { Labels } from '../../objects/meta.ts';
import { fieldSet, fill, isEmpty, type Json, omitEmpty, withFields, within, withinEach } from '../edit.ts';
import { tidyMetadata } from './metadata.ts';
import { templateDefaults } from './pod.ts';
import { canonicalResources } from './quantities.ts';

const OMITTED = fieldSet('minReadySeconds paused volumeClaimTemplates');
const MAX_INT32 = 2 ** 31 - 1;

function workload(spec: Json, defaults: Json): Json {
  return within(fill(omitEmpty(spec, OMITTED), defaults), 'template', templateDefaults);
}

function rolling(given: Json, bounds: Json): Json {
  const strategy = fill(given, { type: 'RollingUpdate' });
  // Under another type, bounds that are given in part are completed with zeros.
  if (strategy.type !== 'RollingUpdate')
    return within(strategy, 'rollingUpdate', (each) => fill(each, { maxUnavailable: 0, maxSurge: 0 }));
  return within(fill(strategy, { rollingUpdate: bounds }), 'rollingUpdate', (each) => fill(each, bounds));
}

export const replicaSetSpec = (spec: Json): Json => workload(spec, { replicas: 1 });

export function deploymentSpec(given: Json): Json {
  const spec = workload(given, { replicas: 1, strategy: {}, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 });
  return within(spec, 'strategy', (strategy) => rolling(strategy, { maxUnavailable: '25%', maxSurge: '25%' }));
}

export function daemonSetSpec(given: Json): Json {
  const spec = workload(given, { updateStrategy: {}, revisionHistoryLimit: 10 });
  return within(spec, 'updateStrategy', (strategy) => rolling(strategy, { maxUnavailable: 1, maxSurge: 0 }));
}

export function claimSpec(spec: Json): Json {
  return within(fill(spec, { volumeMode: 'Filesystem' }), 'resources', canonicalResources);
}

function claimTemplate(given: Json): Json {
  const claim = fill(given, { apiVersion: 'v1', kind: 'PersistentVolumeClaim', status: {} });
  return within(
    within(within(claim, 'metadata', tidyMetadata), 'status', (status) => fill(status, { phase: 'Pending' })),
    'spec',
    claimSpec,
  );
}

export function statefulSetSpec(given: Json): Json {
  let spec = workload(given, {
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

export function templateLabels(spec: unknown): Labels | undefined {
  return (spec as { template?: { metadata?: { labels?: Labels } } } | undefined)?.template?.metadata?.labels;
}

export function replicationControllerSpec(given: Json): Json {
  const spec = replicaSetSpec(given);
  return isEmpty(spec.selector) ? withFields(spec, { selector: templateLabels(spec) }) : spec;
}

/** What a CronJob's template gets too; a Job's other defaults wait until the Job is made. */
function jobTemplateSpec(spec: Json): Json {
  return within(within(spec, 'template', templateDefaults), 'podFailurePolicy', (policy) =>
    withinEach(policy, 'rules', (rule) =>
      withinEach(rule, 'onPodConditions', (each) => fill(each, { status: 'True' })),
    ),
  );
}

export function jobSpec(given: Json): Json {
  return fill(jobTemplateSpec(given), {
    completions: given.parallelism === undefined ? 1 : undefined,
    parallelism: 1,
    backoffLimit: given.backoffLimitPerIndex === undefined ? 6 : MAX_INT32,
    manualSelector: false,
    completionMode: 'NonIndexed',
    suspend: false,
    podReplacementPolicy: given.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed',
  });
}

export function cronJobSpec(given: Json): Json {
  const spec = fill(given, {
    concurrencyPolicy: 'Allow',
    suspend: false,
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
  });
  return within(spec, 'jobTemplate', (template) =>
    within(within(fill(template, { metadata: {} }), 'metadata', tidyMetadata), 'spec', jobTemplateSpec),
  );
}
