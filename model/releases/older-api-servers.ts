// How the API servers of older releases differ from today's. Most of it is fields that they do not know, and drop.
import { fill, isRecord, type Json, mapRecords, withFields, withinEach } from '../objects/edit.ts';
import type { ApiServerPolicies } from '../apiserver/server.ts';
import type { FieldError } from '../kinds/validation/index.ts';
import { memoize } from '../objects/memo.ts';
import type { ApiObject } from '../objects/meta.ts';

type Edit = (record: Json) => Json;

const inTurn =
  (...edits: Edit[]): Edit =>
  (record) =>
    edits.reduce((result, edit) => edit(result), record);

/** Edits what a dotted path leads to, through any lists on the way. */
function at(path: string, edit: Edit): Edit {
  return path.split('.').reduceRight<Edit>(
    (inner, field) => (record) => {
      const value = record[field];
      return withFields(record, { [field]: isRecord(value) ? inner(value) : mapRecords(value, inner) });
    },
    edit,
  );
}

function without(names: string): Edit {
  const absent = Object.fromEntries(names.split(' ').map((name) => [name, undefined]));
  return (record) => withFields(record, absent);
}

function inAffinityTerms(edit: Edit): Edit {
  const terms = inTurn(
    at('requiredDuringSchedulingIgnoredDuringExecution', edit),
    at('preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm', edit),
  );
  return at('affinity', inTurn(at('podAffinity', terms), at('podAntiAffinity', terms)));
}

/** Today only a Pod gets these. */
function withHostPorts(spec: Json): Json {
  const ports = at('ports', (port) => fill(port, { hostPort: port.containerPort }));
  return spec.hostNetwork ? withinEach(withinEach(spec, 'containers', ports), 'initContainers', ports) : spec;
}

function decoder(podSpec: Edit, jobSpec: Edit, others: Readonly<Record<string, Edit>>): ApiServerPolicies['decode'] {
  const pod = memoize(podSpec);
  const template = at('spec.template.spec', pod);
  const job = inTurn(template, at('spec', jobSpec));
  const specs: Readonly<Record<string, Edit>> = {
    Pod: at('spec', pod),
    Job: job,
    CronJob: at('spec.jobTemplate', job),
    ...Object.fromEntries(
      ['Deployment', 'ReplicaSet', 'ReplicationController', 'DaemonSet', 'StatefulSet'].map((kind) => [kind, template]),
    ),
  };
  return (kind, object) => {
    const known = specs[kind]?.(object) ?? object;
    return (others[kind]?.(known) ?? known) as ApiObject;
  };
}

const podSpec125 = inTurn(
  without('schedulingGates resources'),
  at('initContainers', without('restartPolicy')),
  at('topologySpreadConstraints', without('matchLabelKeys minDomains nodeAffinityPolicy nodeTaintsPolicy')),
  inAffinityTerms(without('matchLabelKeys mismatchLabelKeys')),
  withHostPorts,
);
const jobSpec125 = inTurn(
  without('podFailurePolicy podReplacementPolicy backoffLimitPerIndex maxFailedIndexes successPolicy managedBy'),
  (spec) => (spec.manualSelector ? spec : withFields(spec, { manualSelector: undefined })),
);
const others125 = {
  Pod: at('status', without('observedGeneration')),
  StatefulSet: at('spec', without('persistentVolumeClaimRetentionPolicy ordinals')),
  PodDisruptionBudget: at('spec', without('unhealthyPodEvictionPolicy')),
};

/** A StatefulSet's pods were validated only when they were made. */
function enforces(kind: string, { path }: FieldError): boolean {
  const inPodSpec = kind === 'StatefulSet' && path[1] === 'template' && path[2] === 'spec';
  return !inPodSpec || path[3] === 'restartPolicy' || path[3] === 'activeDeadlineSeconds';
}

export const apiServer125: Partial<ApiServerPolicies> = {
  bindChecksUid: false,
  evictionMarksPod: false,
  clampsOverdueGrace: false,
  checksUidOfMissing: true,
  deleteReturnsItsVersion: false,
  keepsQosClass: false,
  jobLabelPrefixes: [''],
  countsGenerations: (kind) => kind !== 'Pod',
  enforces,
  jobAnnotations: { 'batch.kubernetes.io/job-tracking': '' },
  decode: decoder(podSpec125, jobSpec125, others125),
};

export const apiServer120: Partial<ApiServerPolicies> = {
  ...apiServer125,
  jobAnnotations: undefined,
  orphaningKinds: ['Job', 'ReplicationController', 'CronJob'],
  countsGenerations: (kind) => !['Pod', 'Job', 'CronJob'].includes(kind),
  decode: decoder(
    inTurn(podSpec125, inAffinityTerms(without('namespaceSelector'))),
    inTurn(jobSpec125, without('completionMode suspend ttlSecondsAfterFinished')),
    {
      ...others125,
      StatefulSet: inTurn(
        others125.StatefulSet,
        at('spec', without('minReadySeconds')),
        at('status', without('availableReplicas')),
      ),
      DaemonSet: at('spec.updateStrategy.rollingUpdate', without('maxSurge')),
      CronJob: at('spec', without('timeZone')),
      PodDisruptionBudget: inTurn(others125.PodDisruptionBudget, at('status', without('conditions'))),
    },
  ),
};
