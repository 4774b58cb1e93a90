// The built-in kinds, and how the model tells kinds apart.
import { ARGO_ROLLOUT } from './addons.ts';
import type {
  ControllerRevision,
  DaemonSet,
  Deployment,
  ReplicaSet,
  ReplicationController,
  StatefulSet,
} from './apps.ts';
import type { HorizontalPodAutoscaler } from './autoscaling.ts';
import type { CronJob, Job } from './batch.ts';
import { type ApiObject, keyOf } from './meta.ts';
import type { Node, RuntimeClass } from './node.ts';
import type { Pod, PodTemplate } from './pod.ts';
import type { Lease, PodDisruptionBudget, PriorityClass } from './policy.ts';
import { resources } from './schema/resources.ts';
import type { Secret } from './secret.ts';
import type { Endpoints, EndpointSlice, Service } from './service.ts';
import type {
  CSIDriver,
  CSINode,
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
  VolumeAttachment,
} from './storage.ts';
import type { LimitRange, Namespace, ResourceQuota, ServiceAccount } from './tenancy.ts';

/** The kinds that have types of their own. */
export interface Kinds {
  ControllerRevision: ControllerRevision;
  CronJob: CronJob;
  CSIDriver: CSIDriver;
  CSINode: CSINode;
  DaemonSet: DaemonSet;
  Deployment: Deployment;
  Endpoints: Endpoints;
  EndpointSlice: EndpointSlice;
  HorizontalPodAutoscaler: HorizontalPodAutoscaler;
  Job: Job;
  Lease: Lease;
  LimitRange: LimitRange;
  Namespace: Namespace;
  Node: Node;
  PersistentVolume: PersistentVolume;
  PersistentVolumeClaim: PersistentVolumeClaim;
  Pod: Pod;
  PodDisruptionBudget: PodDisruptionBudget;
  PriorityClass: PriorityClass;
  ReplicaSet: ReplicaSet;
  ReplicationController: ReplicationController;
  ResourceQuota: ResourceQuota;
  RuntimeClass: RuntimeClass;
  Secret: Secret;
  ServiceAccount: ServiceAccount;
  Service: Service;
  StatefulSet: StatefulSet;
  StorageClass: StorageClass;
  VolumeAttachment: VolumeAttachment;
}
export type ObjectOf<K extends string> = K extends keyof Kinds ? Kinds[K] : ApiObject;

export interface KindInfo {
  readonly kind: string;
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly shortNames: readonly string[];
}

/** The kinds that are stored, each in its group's preferred version. An Event is stored as the core group's. */
export const builtInKinds: ReadonlyMap<string, KindInfo> = new Map(
  resources
    .filter((resource) => resource === resources.find(({ kind }) => kind === resource.kind))
    .filter(({ verbs }) => verbs?.includes('watch') ?? true)
    .map(({ kind, apiVersion, plural, namespaced, shortNames = [] }) => [
      kind,
      { kind, apiVersion, plural, namespaced, shortNames },
    ]),
);

export function apiGroup(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** The name of an object's table: `Service` for a built-in kind, `Service.serving.knative.dev` for any other. */
export function kindOf({ apiVersion, kind }: Readonly<{ apiVersion: string; kind: string }>): string {
  const builtIn = builtInKinds.get(kind)?.apiVersion;
  if (builtIn === apiVersion) return kind;
  const group = apiGroup(apiVersion);
  if (builtIn !== undefined && (group === apiGroup(builtIn) || group === 'extensions')) return kind;
  if (kind === 'Event' && group === 'events.k8s.io') return kind;
  return `${kind}.${group}`;
}

/** `Kind/namespace/name`: how reports and findings name an object. */
export function idOf(object: ApiObject): string {
  return `${kindOf(object)}/${keyOf(object)}`;
}

export function splitId(id: string): { kind: string; key: string } {
  const slash = id.indexOf('/');
  return { kind: id.slice(0, slash), key: id.slice(slash + 1) };
}

export function isKind<K extends keyof Kinds>(object: ApiObject, kind: K): object is Kinds[K] {
  return object.kind === kind && kindOf(object) === kind;
}

const TEMPLATED = new Set([
  ...['Deployment', 'ReplicaSet', 'ReplicationController', 'DaemonSet', 'StatefulSet', 'Job'],
  ARGO_ROLLOUT,
]);

/** The pod that a workload stamps out. A Pod is its own template. */
export function podTemplateOf(object: ApiObject): PodTemplate | undefined {
  if (isKind(object, 'Pod')) return object;
  if (isKind(object, 'CronJob')) return object.spec.jobTemplate.spec.template;
  return TEMPLATED.has(kindOf(object)) ? (object as Partial<ReplicaSet>).spec?.template : undefined;
}
