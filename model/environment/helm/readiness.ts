// What Helm waits for. `--wait` is Helm 4's, which asks kstatus. Upstream: helm/pkg/kube/statuswait.go, and
// cli-utils/pkg/kstatus/status/core.go. Leaves out the conditions of custom resources, whose controllers do not run.
import type { DaemonSet, Deployment, ReplicaSet, StatefulSet } from '../../objects/apps.ts';
import { finishedCondition } from '../../objects/batch.ts';
import { isKind } from '../../objects/kinds.ts';
import { type ApiObject, isTerminating } from '../../objects/meta.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import type { PersistentVolumeClaim } from '../../objects/storage.ts';
import type { HelmFlags } from './release.ts';

/** A hook that is no Job or Pod has succeeded once it exists. */
export function outcomeOf(hook: ApiObject): 'succeeded' | 'failed' | undefined {
  if (isKind(hook, 'Job')) {
    const type = finishedCondition(hook)?.type;
    return type === undefined ? undefined : type === 'Complete' ? 'succeeded' : 'failed';
  }
  if (!isKind(hook, 'Pod')) return 'succeeded';
  return hook.status?.phase === 'Succeeded' ? 'succeeded' : hook.status?.phase === 'Failed' ? 'failed' : undefined;
}

function isObserved({ metadata, status }: ReplicaSet | Deployment | DaemonSet | StatefulSet): boolean {
  return status?.observedGeneration === metadata.generation;
}

function allAre(wanted: number, ...counts: (number | undefined)[]): boolean {
  return counts.every((count = 0) => count === wanted);
}

function deploymentIsReady(deployment: Deployment): boolean {
  const { spec, status } = deployment;
  if (spec.paused) return true;
  const counts = [status?.replicas, status?.updatedReplicas, status?.readyReplicas, status?.availableReplicas];
  return isObserved(deployment) && allAre(spec.replicas, ...counts);
}

function statefulSetIsReady(set: StatefulSet): boolean {
  const { spec, status } = set;
  if (!isObserved(set)) return false;
  if (spec.updateStrategy.type === 'OnDelete') return true;
  const updated = spec.replicas - (spec.updateStrategy.rollingUpdate?.partition ?? 0);
  return allAre(spec.replicas, status?.replicas, status?.readyReplicas) && (status?.updatedReplicas ?? 0) >= updated;
}

function daemonSetIsReady(set: DaemonSet): boolean {
  const { status } = set;
  const counts = [status?.updatedNumberScheduled, status?.numberAvailable, status?.numberReady];
  return isObserved(set) && counts.every((count = 0) => count >= (status?.desiredNumberScheduled ?? 0));
}

function replicaSetIsReady(set: ReplicaSet): boolean {
  const { spec, status } = set;
  return isObserved(set) && allAre(spec.replicas, status?.replicas, status?.readyReplicas, status?.availableReplicas);
}

const READY: ReadonlyMap<string, (object: never) => boolean> = new Map(
  Object.entries({
    Deployment: deploymentIsReady,
    StatefulSet: statefulSetIsReady,
    DaemonSet: daemonSetIsReady,
    ReplicaSet: replicaSetIsReady,
    Job: (job: ApiObject) => outcomeOf(job) === 'succeeded',
    Pod: (pod: Pod) => isReady(pod) || outcomeOf(pod) !== undefined,
    PersistentVolumeClaim: (claim: PersistentVolumeClaim) => claim.status?.phase === 'Bound',
  }),
);

export function isAwaited(kind: string, { wait, waitForJobs }: HelmFlags): boolean {
  return wait === true && READY.has(kind) && (kind !== 'Job' || waitForJobs === true);
}

export function isCurrent(kind: string, live: ApiObject | undefined): boolean {
  return live !== undefined && !isTerminating(live) && (READY.get(kind)?.(live as never) ?? true);
}
