// A generated workload's manifests: itself, and its budget, Service, autoscaler and storage.
import { Annotation } from '../../model/objects/annotations.ts';
import { labelsOf, templateOf } from './pods.ts';
import { hasClaim, type Workload } from './sound.ts';

export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Readonly<{ name: string; namespace?: string; labels?: object; annotations?: object }>;
  readonly [field: string]: unknown;
}

const API_VERSIONS: Readonly<Record<Workload['kind'], string>> = {
  Deployment: 'apps/v1',
  StatefulSet: 'apps/v1',
  DaemonSet: 'apps/v1',
  ReplicaSet: 'apps/v1',
  ReplicationController: 'v1',
  Job: 'batch/v1',
  CronJob: 'batch/v1',
  Pod: 'v1',
};

const ROLLING = {
  default: undefined,
  surge: { maxSurge: 1, maxUnavailable: 0 },
  'in-place': { maxSurge: 0, maxUnavailable: 1 },
} as const;

function deploymentStrategy({ update }: Workload): object {
  if (update === 'all-at-once') return { type: 'Recreate' };
  return { rollingUpdate: update === 'halves' ? { maxSurge: '50%', maxUnavailable: '50%' } : ROLLING[update] };
}

function daemonSetStrategy({ update }: Workload): object {
  if (update === 'all-at-once') return { rollingUpdate: { maxUnavailable: '100%' } };
  return { rollingUpdate: update === 'halves' ? { maxUnavailable: '50%' } : ROLLING[update] };
}

function statefulSetStrategy({ update }: Workload): object | undefined {
  if (update === 'all-at-once') return { type: 'OnDelete' };
  return update === 'halves' ? { type: 'RollingUpdate', rollingUpdate: { partition: 1 } } : undefined;
}

function claimSpec({ storage }: Workload): object {
  return { storageClassName: storage, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
}

function jobSpec(workload: Workload, version: number): object {
  const { replicas, isParallel, job } = workload;
  return {
    completions: replicas,
    parallelism: isParallel ? replicas : 1,
    completionMode: job.isIndexed ? 'Indexed' : undefined,
    ttlSecondsAfterFinished: job.ttl,
    template: templateOf(workload, version),
  };
}

function specOf(workload: Workload, version: number): object {
  const template = templateOf(workload, version);
  const { minReadySeconds, historyLimit: revisionHistoryLimit } = workload;
  // Applying a number again would undo what the autoscaler did.
  const replicas = workload.isAutoscaled ? undefined : workload.replicas;
  const owning = { selector: { matchLabels: labelsOf(workload) }, template, minReadySeconds };
  switch (workload.kind) {
    case 'Deployment':
      return { replicas, revisionHistoryLimit, strategy: deploymentStrategy(workload), ...owning };
    case 'StatefulSet':
      return {
        replicas,
        revisionHistoryLimit,
        serviceName: workload.name,
        podManagementPolicy: workload.isParallel ? 'Parallel' : undefined,
        updateStrategy: statefulSetStrategy(workload),
        ...(hasClaim(workload) && {
          volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec(workload) }],
          persistentVolumeClaimRetentionPolicy: workload.deletesClaims && {
            whenDeleted: 'Delete',
            whenScaled: 'Delete',
          },
        }),
        ...owning,
      };
    case 'DaemonSet':
      return { revisionHistoryLimit, updateStrategy: daemonSetStrategy(workload), ...owning };
    case 'ReplicaSet':
      return { replicas, ...owning };
    case 'ReplicationController':
      return { replicas, template, minReadySeconds };
    case 'Job':
      return jobSpec(workload, version);
    case 'CronJob':
      return {
        schedule: '*/10 * * * *',
        concurrencyPolicy: workload.job.concurrency,
        successfulJobsHistoryLimit: revisionHistoryLimit,
        jobTemplate: { spec: jobSpec(workload, version) },
      };
    case 'Pod':
      return template.spec;
  }
}

/** `version` is the tag of its image. */
export function workloadManifest(workload: Workload, version = 1): Manifest {
  const { kind, name, namespace, minimum } = workload;
  const annotations = minimum === undefined ? undefined : { [Annotation.minAvailable]: String(minimum) };
  return {
    apiVersion: API_VERSIONS[kind],
    kind,
    metadata: { name, namespace, labels: labelsOf(workload), annotations },
    spec: specOf(workload, version),
  };
}

function budgetSpec(workload: Workload): object | undefined {
  const limits = {
    'one-down': { maxUnavailable: 1 },
    'half-down': { maxUnavailable: '50%' },
    'one-up': { minAvailable: 1 },
    'all-but-one': { minAvailable: workload.replicas - 1 },
  };
  return workload.budget && { ...limits[workload.budget], selector: { matchLabels: labelsOf(workload) } };
}

function serviceSpec(workload: Workload): object | undefined {
  const { service } = workload;
  const reach = service === 'headless' ? { clusterIP: 'None' } : { type: service };
  return service && { ...reach, selector: labelsOf(workload), ports: [{ port: 80, targetPort: 'http' }] };
}

function autoscalerSpec({ isAutoscaled, kind, name, replicas, most }: Workload): object | undefined {
  return (
    isAutoscaled && {
      scaleTargetRef: { apiVersion: API_VERSIONS[kind], kind, name },
      minReplicas: replicas,
      maxReplicas: most,
      metrics: [
        { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 60 } } },
      ],
    }
  );
}

/** The objects that come and go with a workload. All have its name. */
export function companionsOf(workload: Workload): Manifest[] {
  const metadata = { name: workload.name, namespace: workload.namespace };
  const claim = hasClaim(workload) && workload.kind !== 'StatefulSet' ? claimSpec(workload) : undefined;
  const specs = [
    ['autoscaling/v2', 'HorizontalPodAutoscaler', autoscalerSpec(workload)],
    ['policy/v1', 'PodDisruptionBudget', budgetSpec(workload)],
    ['v1', 'Service', serviceSpec(workload)],
    ['v1', 'PersistentVolumeClaim', claim],
  ] as const;
  return [
    ...specs.flatMap(([apiVersion, kind, spec]) => (spec ? { apiVersion, kind, metadata, spec } : [])),
    ...(workload.storage === 'config' ? [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { mode: 'on' } }] : []),
  ];
}
