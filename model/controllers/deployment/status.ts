// A Deployment's status, and its progress deadline. Upstream: pkg/controller/deployment/progress.go.
import type { Context } from '../../client/context.ts';
import type { Reconcile } from '../../client/controller.ts';
import type { Deployment, ReplicaSet } from '../../objects/apps.ts';
import { deepEqual } from '../../objects/equality.ts';
import { type Condition, findCondition } from '../../objects/meta.ts';
import { fromTimestamp, SECOND } from '../../objects/time.ts';
import {
  type Conditions,
  hasProgressDeadline,
  progressing,
  progressOf,
  renew,
  set,
  without,
  withProgress,
} from './conditions.ts';
import { available, existing, type Memory, type Rollout, total, wanted, writeStatus } from './rollout.ts';

type Status = NonNullable<Deployment['status']>;

const COMPLETE = 'NewReplicaSetAvailable';
const TIMED_OUT = 'ProgressDeadlineExceeded';
const PAUSED = progressing('Unknown', 'DeploymentPaused', 'Deployment is paused');
const RESUMED = progressing('Unknown', 'DeploymentResumed', 'Deployment is resumed');
const AVAILABLE: Condition = {
  type: 'Available',
  status: 'True',
  reason: 'MinimumReplicasAvailable',
  message: 'Deployment has minimum availability.',
};
const UNAVAILABLE: Condition = {
  type: 'Available',
  status: 'False',
  reason: 'MinimumReplicasUnavailable',
  message: 'Deployment does not have minimum availability.',
};

const ready = (replicaSet: ReplicaSet): number => replicaSet.status?.readyReplicas ?? 0;
const terminating = (replicaSet: ReplicaSet): number => replicaSet.status?.terminatingReplicas ?? 0;

/** Zeros are left out, as on the wire. */
function countedStatus(rollout: Rollout, now: number): { -readonly [Field in keyof Status]: Status[Field] } {
  const { deployment, newSet, policies } = rollout;
  const availableReplicas = total(rollout, available);
  const enough = availableReplicas >= deployment.spec.replicas - policies.maxUnavailable(deployment);
  const status = {
    observedGeneration: deployment.metadata.generation,
    replicas: total(rollout, existing) || undefined,
    updatedReplicas: newSet?.status?.replicas || undefined,
    readyReplicas: total(rollout, ready) || undefined,
    availableReplicas: availableReplicas || undefined,
    unavailableReplicas: Math.max(0, total(rollout, wanted) - availableReplicas) || undefined,
    collisionCount: deployment.status?.collisionCount,
    conditions: set(deployment.status?.conditions, enough ? AVAILABLE : UNAVAILABLE, now),
  };
  return policies.countsTerminating ? { ...status, terminatingReplicas: total(rollout, terminating) } : status;
}

export function isComplete({ spec, metadata }: Deployment, status: Status = {}): boolean {
  return (
    (status.updatedReplicas ?? 0) === spec.replicas &&
    (status.replicas ?? 0) === spec.replicas &&
    (status.availableReplicas ?? 0) === spec.replicas &&
    (status.observedGeneration ?? 0) >= (metadata.generation ?? 0)
  );
}

const outdated = (status: Status): number => (status.replicas ?? 0) - (status.updatedReplicas ?? 0);

function hasProgressed(before: Status = {}, after: Status): boolean {
  return (
    (after.updatedReplicas ?? 0) > (before.updatedReplicas ?? 0) ||
    outdated(after) < outdated(before) ||
    (after.readyReplicas ?? 0) > (before.readyReplicas ?? 0) ||
    (after.availableReplicas ?? 0) > (before.availableReplicas ?? 0)
  );
}

function deadlineOf({ spec }: Deployment, progress: Condition): number {
  return fromTimestamp(progress.lastUpdateTime) + (spec.progressDeadlineSeconds ?? 0) * SECOND;
}

function withProgressJudged({ deployment, newSet }: Rollout, status: Status, now: number): Conditions {
  const { conditions } = status;
  if (!hasProgressDeadline(deployment)) return without(conditions, 'Progressing');
  const current = progressOf(deployment);
  // Pods that fail after a rollout has ended start no new deadline.
  if (current?.reason === COMPLETE && outdated(status) === 0) return conditions;
  const subject = newSet ? `ReplicaSet "${newSet.metadata.name}"` : `Deployment "${deployment.metadata.name}"`;
  if (isComplete(deployment, status)) {
    return set(conditions, progressing('True', COMPLETE, `${subject} has successfully progressed.`), now);
  }
  if (hasProgressed(deployment.status, status)) {
    return renew(conditions, progressing('True', 'ReplicaSetUpdated', `${subject} is progressing.`), now);
  }
  if (current && current.reason !== COMPLETE && deadlineOf(deployment, current) < now) {
    return set(conditions, progressing('False', TIMED_OUT, `${subject} has timed out progressing.`), now);
  }
  return conditions;
}

function withReplicaFailure({ newSet, oldSets }: Rollout, conditions: Conditions): Conditions {
  let failure = findCondition(newSet?.status?.conditions, 'ReplicaFailure');
  for (const old of oldSets) failure ??= findCondition(old.status?.conditions, 'ReplicaFailure');
  if (!failure) return without(conditions, 'ReplicaFailure');
  return set(conditions, failure, fromTimestamp(failure.lastTransitionTime));
}

/** Time spent paused does not count towards the deadline. */
export function pauseCondition(deployment: Deployment): Condition | undefined {
  const reason = progressOf(deployment)?.reason;
  const paused = deployment.spec.paused === true;
  if (paused === (reason === PAUSED.reason) || reason === TIMED_OUT || !hasProgressDeadline(deployment)) return;
  return paused ? PAUSED : RESUMED;
}

export function* writeProgress(rollout: Rollout, condition: Condition): Reconcile {
  yield* writeStatus(rollout, withProgress(rollout.deployment, condition, rollout.sync.now()));
}

/** Only a sync that may advance the rollout judges its progress. */
export function* syncStatus(rollout: Rollout, advancing: boolean): Reconcile {
  if (rollout.wroteStatus) return;
  const { deployment } = rollout;
  const now = rollout.sync.now();
  const status = countedStatus(rollout, now);
  if (advancing) status.conditions = withReplicaFailure(rollout, withProgressJudged(rollout, status, now));
  if (!deepEqual(status, deployment.status)) yield* writeStatus(rollout, { ...deployment, status });
}

/**
 * Wakes an unfinished rollout a second after its deadline. While the condition still tells of the previous rollout
 * nothing can time out, and past that old deadline upstream syncs in a tight loop. Those syncs matter only to a rollout
 * that waits for something that queues nothing: a failed scale-down, or Recreate's old pods.
 */
export function scheduleDeadline(context: Context<Memory>, key: string, rollout: Rollout): void {
  const { deployment, oldSets } = rollout;
  const progress = hasProgressDeadline(deployment) ? progressOf(deployment) : undefined;
  if (!progress || progress.reason === TIMED_OUT || isComplete(deployment, deployment.status)) {
    return context.cancelTimer(key);
  }
  const delay = deadlineOf(deployment, progress) + SECOND - context.now;
  if (progress.reason !== COMPLETE) return context.enqueueAfter(key, delay);
  if (oldSets.length === 0 || (total(rollout, wanted) > 0 && !rollout.failedScaleDown)) return context.cancelTimer(key);
  if (delay > SECOND) context.enqueueAfter(key, delay);
  else if (rollout.failedScaleDown) context.enqueueAfter(key, SECOND);
  else context.memory.polling.add(key);
}
