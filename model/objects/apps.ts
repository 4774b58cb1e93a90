// The fields of the apps/v1 workloads, and of ReplicationController, that the model reads.
import type { ApiObject, Condition, IntOrString, Labels, ObjectMeta } from './meta.ts';
import type { PodTemplate } from './pod.ts';
import type { LabelSelector } from './selectors.ts';

export type Resource<Kind, Spec, Status> = Readonly<{
  apiVersion: string;
  kind: Kind;
  metadata: ObjectMeta;
  spec: Readonly<Spec>;
  status?: Readonly<Partial<Status>>;
}>;

interface WorkloadSpec {
  selector: LabelSelector;
  template: PodTemplate;
  minReadySeconds?: number;
}
interface WorkloadStatus {
  observedGeneration: number;
  conditions: readonly Condition[];
}
interface ReplicaCounts extends WorkloadStatus {
  replicas: number;
  readyReplicas: number;
  terminatingReplicas: number;
  availableReplicas: number;
}
export type RollingUpdate = Readonly<{ maxSurge?: IntOrString; maxUnavailable?: IntOrString; partition?: number }>;

export type ReplicaSet = Resource<
  'ReplicaSet',
  WorkloadSpec & { replicas: number },
  ReplicaCounts & { fullyLabeledReplicas: number }
>;

export type ReplicationController = Resource<
  'ReplicationController',
  Omit<ReplicaSet['spec'], 'selector'> & { selector: Labels },
  ReplicaCounts & { fullyLabeledReplicas: number }
>;

export type Deployment = Resource<
  'Deployment',
  WorkloadSpec & {
    replicas: number;
    strategy: Readonly<{ type: 'RollingUpdate' | 'Recreate'; rollingUpdate?: RollingUpdate }>;
    revisionHistoryLimit?: number;
    progressDeadlineSeconds?: number;
    paused?: boolean;
  },
  ReplicaCounts & { updatedReplicas: number; unavailableReplicas: number; collisionCount: number }
>;

export type DaemonSet = Resource<
  'DaemonSet',
  WorkloadSpec & {
    updateStrategy: Readonly<{ type: 'RollingUpdate' | 'OnDelete'; rollingUpdate?: RollingUpdate }>;
    revisionHistoryLimit?: number;
  },
  WorkloadStatus & {
    desiredNumberScheduled: number;
    currentNumberScheduled: number;
    updatedNumberScheduled: number;
    numberMisscheduled: number;
    numberReady: number;
    numberAvailable: number;
    numberUnavailable: number;
    collisionCount: number;
  }
>;

export type StatefulSet = Resource<
  'StatefulSet',
  WorkloadSpec & {
    replicas: number;
    serviceName?: string;
    podManagementPolicy: 'OrderedReady' | 'Parallel';
    updateStrategy: Readonly<{ type: 'RollingUpdate' | 'OnDelete'; rollingUpdate?: RollingUpdate }>;
    volumeClaimTemplates?: readonly Pick<ApiObject, 'metadata' | 'spec'>[];
    persistentVolumeClaimRetentionPolicy?: Readonly<{ whenDeleted?: string; whenScaled?: string }>;
    ordinals?: Readonly<{ start?: number }>;
    revisionHistoryLimit?: number;
  },
  ReplicaCounts & {
    currentReplicas: number;
    updatedReplicas: number;
    currentRevision: string;
    updateRevision: string;
    collisionCount: number;
  }
>;

export type ControllerRevision = ApiObject & Readonly<{ kind: 'ControllerRevision'; revision: number; data?: unknown }>;

/** Resolves `3` or `25%` against a total. */
export function scaledValue(value: IntOrString | undefined, total: number, round: 'up' | 'down'): number {
  if (typeof value !== 'string') return value ?? 0;
  const exact = (Number.parseInt(value, 10) * total) / 100;
  return round === 'up' ? Math.ceil(exact) : Math.floor(exact);
}

/** The built-in kinds that have a scale subresource. */
export const SCALABLE: readonly string[] = ['Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet'];

/** The annotation in which the API server counts the changes to a DaemonSet's template. */
export const TEMPLATE_GENERATION = 'deprecated.daemonset.template.generation';

export function replicasOf(object: ApiObject | undefined): number | undefined {
  return (object?.spec as { replicas?: number } | undefined)?.replicas;
}
