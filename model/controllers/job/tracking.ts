// Counts each ended pod once, in three writes: note its UID in the status, remove its finalizer, raise the counter.
// Upstream: trackJobStatusAndRemoveFinalizers in pkg/controller/job/job_controller.go.
import type { Failure, Reply } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, Retry } from '../../client/sync.ts';
import type { Job } from '../../objects/batch.ts';
import { deepEqual } from '../../objects/equality.ts';
import { isTerminating, uidOf } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { toTimestamp } from '../../objects/time.ts';
import { hasFailed, hasSucceeded, isIgnored } from './failures.ts';
import { formatIndexes, indexOf } from './indexes.ts';
import { announcedOutcome, jobCondition, type JobResult } from './outcome.ts';
import { type Pass, TRACKING_FINALIZER } from './pass.ts';

export type JobStatus = NonNullable<Job['status']>;

const WITHOUT_FINALIZER = { metadata: { '$deleteFromPrimitiveList/finalizers': [TRACKING_FINALIZER] } };

export function removeFinalizer(pod: Pod): Reconcile<Reply<Pod>> {
  return api.patch(pod, 'strategic', WITHOUT_FINALIZER);
}

function uncounted(succeeded: readonly string[], failed: readonly string[]): JobStatus['uncountedTerminatedPods'] {
  return { ...(succeeded.length > 0 && { succeeded }), ...(failed.length > 0 && { failed }) };
}

/** Moves the noted pods that no longer have their finalizer into the counters. */
function countReleased(status: JobStatus, stillTracked: ReadonlySet<string>): JobStatus {
  const { succeeded = [], failed = [] } = status.uncountedTerminatedPods ?? {};
  const succeededLeft = succeeded.filter((uid) => stillTracked.has(uid));
  const failedLeft = failed.filter((uid) => stillTracked.has(uid));
  if (succeededLeft.length === succeeded.length && failedLeft.length === failed.length) return status;
  return {
    ...status,
    succeeded: (status.succeeded ?? 0) + succeeded.length - succeededLeft.length || undefined,
    failed: (status.failed ?? 0) + failed.length - failedLeft.length || undefined,
    uncountedTerminatedPods: uncounted(succeededLeft, failedLeft),
  };
}

function isDone({ job, indexes }: Pass, pod: Pod, outcome: JobResult | undefined): boolean {
  if (outcome || isTerminating(job) || hasSucceeded(pod)) return true;
  return hasFailed(pod, job) && indexes?.replaced?.get(indexOf(pod, job) ?? -1) !== pod;
}

/** A pod that is still running when its Job fails counts as failed. */
function noteEnded(
  { job, indexes }: Pass,
  status: JobStatus,
  pods: readonly Pod[],
  outcome: JobResult | undefined,
): JobStatus {
  const before = job.status?.uncountedTerminatedPods;
  const succeeded = [...(status.uncountedTerminatedPods?.succeeded ?? [])];
  const failed = [...(status.uncountedTerminatedPods?.failed ?? [])];
  for (const pod of pods) {
    const uid = uidOf(pod);
    if (before?.failed?.includes(uid) || before?.succeeded?.includes(uid)) continue;
    if (hasSucceeded(pod)) {
      if (!indexes) succeeded.push(uid);
    } else if (hasFailed(pod, job) || outcome?.type === 'FailureTarget') {
      if ((!indexes || indexOf(pod, job) !== undefined) && !isIgnored(pod, job)) failed.push(uid);
    }
  }
  const noted = { ...status, uncountedTerminatedPods: uncounted(succeeded, failed) };
  if (!indexes) return noted;
  return {
    ...noted,
    succeeded: indexes.succeeded.size || undefined,
    completedIndexes: formatIndexes(indexes.succeeded) || undefined,
    failedIndexes: indexes.failed && formatIndexes(indexes.failed),
  };
}

function* release(
  { sync, key, policies }: Pass,
  pods: readonly Pod[],
  stillTracked: Set<string>,
): Reconcile<Failure | undefined> {
  if (pods.length === 0) return undefined;
  sync.use(({ memory: { released } }) => {
    released.set(key, new Set([...(released.get(key) ?? []), ...pods.map(uidOf)]));
  });
  let failure: Failure | undefined;
  for (const pod of pods) {
    const reply = yield* removeFinalizer(pod);
    const isGone = !reply.ok && reply.reason === 'NotFound';
    if (!reply.ok && !(isGone && policies.remembersGonePod))
      sync.use(({ memory }) => memory.released.get(key)?.delete(uidOf(pod)));
    if (reply.ok || isGone) stillTracked.delete(uidOf(pod));
    else failure ??= reply;
  }
  return failure;
}

function finish(status: JobStatus, outcome: JobResult, now: number): JobStatus {
  const complete = outcome.type === 'SuccessCriteriaMet';
  const condition = jobCondition({ ...outcome, type: complete ? 'Complete' : 'Failed' }, 'True', now);
  const conditions = [...(status.conditions ?? []), condition];
  return { ...status, conditions, completionTime: complete ? toTimestamp(now) : undefined };
}

/** `status` holds what the sync has changed so far. Writes it, and the Job's last condition when nothing is left to count. */
export function* trackStatus(pass: Pass, given: JobStatus, outcome: JobResult | undefined): Reconcile {
  const { sync, key, now, tracked, counts } = pass;
  const { endsInTwoSteps } = pass.policies;
  let { job } = pass;
  const stillTracked = new Set(tracked.map(uidOf));
  const done = tracked.filter((pod) => isDone(pass, pod, outcome));
  let status = noteEnded(pass, countReleased(given, stillTracked), done, outcome);
  if (outcome && endsInTwoSteps && !announcedOutcome(job)) {
    status = { ...status, conditions: [...(status.conditions ?? []), jobCondition(outcome, 'True', now)] };
  }
  if (!deepEqual(status, job.status)) {
    job = orRetry(yield* api.updateStatus({ ...job, status }));
    sync.use(({ memory }) => void memory.backoffs.set(key, pass.backoff));
  }

  const failure = yield* release(pass, done, stillTracked);
  const counted = countReleased(status, stillTracked);
  const { succeeded, failed } = counted.uncountedTerminatedPods ?? {};
  const over = outcome && !failure && !succeeded && !failed && (counts.terminating === 0 || !endsInTwoSteps);
  if (over || counted !== status) {
    orRetry(yield* api.updateStatus({ ...job, status: over ? finish(counted, outcome, now) : counted }));
    if (over) sync.use(({ memory }) => void memory.finished.add(uidOf(job)));
  }
  if (failure) throw new Retry(failure);
}
