// The columns that `kubectl get` prints for each kind, after NAME.
import type { ReplicaSet, ReplicationController } from '../../model/objects/apps.ts';
import { type HorizontalPodAutoscaler, resourceSourceOf } from '../../model/objects/autoscaling.ts';
import { finishedCondition, type Job } from '../../model/objects/batch.ts';
import { type Kinds, kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, findCondition, isTerminating, type Timestamp } from '../../model/objects/meta.ts';
import { isNodeReady, type Node, ZONE_LABEL } from '../../model/objects/node.ts';
import type { Pod } from '../../model/objects/pod.ts';
import type { Service } from '../../model/objects/service.ts';
import type { ResourceQuota } from '../../model/objects/tenancy.ts';
import { fromTimestamp, SECOND } from '../../model/objects/time.ts';
import { formatMetric } from '../wording/autoscaler.ts';
import { podStatus } from './pod-status.ts';
import {
  claimKeyOf,
  classNameOf,
  type PersistentVolume,
  type PersistentVolumeClaim,
} from '../../model/objects/storage.ts';

type Cell = string | number | undefined;
type Columns<T> = Readonly<Record<string, (object: T, now: number) => Cell>>;

const NONE = '<none>';

/** As kubectl rounds it: two units while the larger is small. */
export function age(since: Timestamp | undefined, now: number): string {
  if (since === undefined) return NONE;
  const seconds = Math.max(0, Math.floor((now - fromTimestamp(since)) / SECOND));
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit)) as [
    number,
    number,
    number,
  ];
  const rest = (amount: number, unit: string): string => (amount > 0 ? amount + unit : '');
  if (seconds < 120) return `${seconds}s`;
  if (minutes < 180) return `${minutes}m${minutes < 10 ? rest(seconds % 60, 's') : ''}`;
  if (hours < 48) return `${hours}h${hours < 8 ? rest(minutes % 60, 'm') : ''}`;
  return `${days}d${days < 8 ? rest(hours % 24, 'h') : ''}`;
}

const AGE = ({ metadata }: ApiObject, now: number): Cell => age(metadata.creationTimestamp, now);

function nodeStatus(node: Node): string {
  const ready = findCondition(node.status?.conditions, 'Ready')
    ? isNodeReady(node)
      ? 'Ready'
      : 'NotReady'
    : 'Unknown';
  return node.spec?.unschedulable ? `${ready},SchedulingDisabled` : ready;
}

function nodeRoles({ metadata }: Node): string {
  const roles = Object.keys(metadata.labels ?? {}).flatMap(
    (key) => /^node-role\.kubernetes\.io\/(.+)/.exec(key)?.[1] ?? [],
  );
  return roles.join(',') || NONE;
}

function jobStatus(job: Job): string {
  const other = ['Suspended', 'FailureTarget', 'SuccessCriteriaMet'].find(
    (type) => findCondition(job.status?.conditions, type)?.status === 'True',
  );
  return finishedCondition(job)?.type ?? (isTerminating(job) ? 'Terminating' : (other ?? 'Running'));
}

function jobCompletions({ spec: { completions, parallelism = 1 }, status }: Job): string {
  const wanted = completions ?? (parallelism > 1 ? `1 of ${parallelism}` : 1);
  return `${status?.succeeded ?? 0}/${wanted}`;
}

function readyContainers({ spec, status }: Pod): string {
  return `${status?.containerStatuses?.filter(({ ready }) => ready).length ?? 0}/${spec.containers.length}`;
}

/** The first three, as kubectl cuts a list. */
function some(items: readonly Cell[] = []): string {
  return (items.slice(0, 3).join(',') || NONE) + (items.length > 3 ? ` + ${items.length - 3} more...` : '');
}

function externalAddress({ spec, status }: Service): string {
  const balancers = status?.loadBalancer?.ingress?.map(({ ip, hostname }) => ip ?? hostname) ?? [];
  if (spec.type === 'LoadBalancer' && balancers.length === 0) return '<pending>';
  return spec.externalName ?? some([...balancers, ...(spec.externalIPs ?? [])]);
}

function autoscalerTargets({ spec, status }: HorizontalPodAutoscaler): string {
  const cells = spec.metrics.map((metric, index) => {
    const source = resourceSourceOf(metric);
    if (!source) return `<unknown>/${formatMetric((metric.pods ?? metric.object ?? metric.external)?.target)}`;
    const reading = status?.currentMetrics?.[index];
    const { current } = reading?.resource ?? reading?.containerResource ?? {};
    return `${source.name}: ${formatMetric(current)}/${formatMetric(source.target)}`;
  });
  return cells.join(', ');
}

function quotaUse({ status }: ResourceQuota, limits: boolean): string {
  const resources = Object.keys(status?.hard ?? {}).filter((name) => name.startsWith('limits.') === limits);
  return (
    resources
      .sort()
      .map((name) => `${name}: ${status?.used?.[name] ?? 0}/${status?.hard?.[name]}`)
      .join(', ') || NONE
  );
}

function storageStatus(object: PersistentVolume | PersistentVolumeClaim): Cell {
  return isTerminating(object) ? 'Terminating' : object.status?.phase;
}

function accessModes(modes: readonly string[] = []): string {
  return modes.map((mode) => mode.replace('Many', 'X').replace(/[a-z]/g, '')).join(',') || NONE;
}

const replicaColumns: Columns<ReplicaSet | ReplicationController> = {
  DESIRED: ({ spec }) => spec.replicas,
  CURRENT: ({ status }) => status?.replicas,
  READY: ({ status }) => status?.readyReplicas,
  AGE,
};

/** In the order of printing. A missing number is 0. */
const columns: { readonly [K in keyof Kinds]?: Columns<Kinds[K]> } = {
  Node: {
    STATUS: nodeStatus,
    ROLES: nodeRoles,
    AGE,
    ZONE: ({ metadata }) => metadata.labels?.[ZONE_LABEL] ?? NONE,
    TAINTS: ({ spec }) => spec?.taints?.map(({ key, effect }) => `${key}:${effect}`).join(',') || NONE,
  },
  Deployment: {
    READY: ({ spec, status }) => `${status?.readyReplicas ?? 0}/${spec.replicas}`,
    'UP-TO-DATE': ({ status }) => status?.updatedReplicas,
    AVAILABLE: ({ status }) => status?.availableReplicas,
    AGE,
  },
  ReplicaSet: replicaColumns,
  ReplicationController: replicaColumns,
  StatefulSet: { READY: ({ spec, status }) => `${status?.readyReplicas ?? 0}/${spec.replicas}`, AGE },
  DaemonSet: {
    DESIRED: ({ status }) => status?.desiredNumberScheduled,
    CURRENT: ({ status }) => status?.currentNumberScheduled,
    READY: ({ status }) => status?.numberReady,
    'UP-TO-DATE': ({ status }) => status?.updatedNumberScheduled,
    AVAILABLE: ({ status }) => status?.numberAvailable,
    AGE,
  },
  CronJob: {
    SCHEDULE: ({ spec }) => spec.schedule,
    SUSPEND: ({ spec }) => (spec.suspend ? 'True' : 'False'),
    ACTIVE: ({ status }) => status?.active?.length,
    'LAST SCHEDULE': ({ status }, now) => age(status?.lastScheduleTime, now),
    AGE,
  },
  HorizontalPodAutoscaler: {
    REFERENCE: ({ spec: { scaleTargetRef } }) => `${scaleTargetRef.kind}/${scaleTargetRef.name}`,
    TARGETS: autoscalerTargets,
    MINPODS: ({ spec }) => spec.minReplicas,
    MAXPODS: ({ spec }) => spec.maxReplicas,
    REPLICAS: ({ status }) => status?.currentReplicas,
    AGE,
  },
  Job: { STATUS: jobStatus, COMPLETIONS: jobCompletions, AGE },
  Namespace: { STATUS: ({ status }) => status?.phase, AGE },
  ResourceQuota: { REQUEST: (quota) => quotaUse(quota, false), LIMIT: (quota) => quotaUse(quota, true), AGE },
  PodDisruptionBudget: {
    'MIN AVAILABLE': ({ spec }) => spec.minAvailable ?? 'N/A',
    'MAX UNAVAILABLE': ({ spec }) => spec.maxUnavailable ?? 'N/A',
    'ALLOWED DISRUPTIONS': ({ status }) => status?.disruptionsAllowed,
    AGE,
  },
  Service: {
    TYPE: ({ spec }) => spec.type,
    'CLUSTER-IP': ({ spec }) => spec.clusterIP ?? NONE,
    'EXTERNAL-IP': externalAddress,
    'PORT(S)': ({ spec }) =>
      some(spec.ports?.map(({ port, nodePort, protocol }) => `${port}${nodePort ? `:${nodePort}` : ''}/${protocol}`)),
    AGE,
  },
  Endpoints: {
    ENDPOINTS: ({ subsets }) =>
      some(
        subsets?.flatMap(({ addresses = [], ports }) =>
          addresses.flatMap(({ ip }) => ports?.map(({ port }) => `${ip}:${port}`) ?? ip),
        ),
      ),
    AGE,
  },
  EndpointSlice: {
    ADDRESSTYPE: ({ addressType }) => addressType,
    PORTS: ({ ports }) => some(ports?.map(({ port }) => port)),
    ENDPOINTS: ({ endpoints }) => some(endpoints?.flatMap(({ addresses }) => addresses)),
    AGE,
  },
  PersistentVolumeClaim: {
    STATUS: storageStatus,
    VOLUME: ({ spec }) => spec.volumeName ?? NONE,
    CAPACITY: ({ status }) => status?.capacity?.storage ?? NONE,
    'ACCESS MODES': ({ status }) => accessModes(status?.accessModes),
    STORAGECLASS: (claim) => classNameOf(claim) || NONE,
    AGE,
  },
  PersistentVolume: {
    CAPACITY: ({ spec }) => spec.capacity?.storage,
    'ACCESS MODES': ({ spec }) => accessModes(spec.accessModes),
    'RECLAIM POLICY': ({ spec }) => spec.persistentVolumeReclaimPolicy,
    STATUS: storageStatus,
    CLAIM: (volume) => claimKeyOf(volume) ?? NONE,
    STORAGECLASS: (volume) => classNameOf(volume) || NONE,
    AGE,
  },
  VolumeAttachment: {
    PV: ({ spec }) => spec.source.persistentVolumeName ?? NONE,
    NODE: ({ spec }) => spec.nodeName,
    ATTACHED: ({ status }) => String(status?.attached ?? false),
    AGE,
  },
  Pod: {
    READY: readyContainers,
    STATUS: podStatus,
    RESTARTS: ({ status }) => status?.containerStatuses?.reduce((sum, { restartCount }) => sum + restartCount, 0),
    AGE,
    NODE: ({ spec }) => spec.nodeName ?? NONE,
    'NOMINATED NODE': ({ status }) => status?.nominatedNodeName || NONE,
  },
};

/** The kinds whose objects do something in the model. */
export const TABLED_KINDS: readonly string[] = Object.keys(columns);

function columnsOf(kind: string): Columns<ApiObject> {
  return (columns[kind as keyof Kinds] ?? { AGE }) as Columns<ApiObject>;
}

export function headerOf(kind: string): string[] {
  return Object.keys(columnsOf(kind));
}

export function cellsOf(object: ApiObject, now: number): string[] {
  return Object.values(columnsOf(kindOf(object))).map((cell) => String(cell(object, now) ?? 0));
}
