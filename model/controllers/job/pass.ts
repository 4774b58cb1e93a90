// What the Job controller remembers, and what one sync of a Job makes of its pods.
import type { Expectations } from '../../client/expectations.ts';
import type { Sync } from '../../client/sync.ts';
import type { Job } from '../../objects/batch.ts';
import { hasFinalizer, isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import { isActive, isReady, isTerminal, type Pod } from '../../objects/pod.ts';
import { MINUTE, SECOND } from '../../objects/time.ts';
import { type Backoff, hasFailed, hasSucceeded, isIgnored, nextBackoff, NO_BACKOFF } from './failures.ts';
import { failsItsIndex, indexesOf, indexOf, isIndexed, lastFailures, parseIndexes } from './indexes.ts';

/** Keeps a pod in the store until its Job has counted it. */
export const TRACKING_FINALIZER = 'batch.kubernetes.io/job-tracking';

export function isTracked(pod: Pod): boolean {
  return hasFinalizer(pod, TRACKING_FINALIZER);
}

export interface Memory {
  readonly expectations: Expectations;
  /** By Job key, the UIDs of pods whose finalizer is removed, although the cache may not show it. */
  readonly released: Map<string, Set<string>>;
  readonly backoffs: Map<string, Backoff>;
  /** The UIDs of Jobs that have finished, although the cache may not show it. */
  readonly finished: Set<string>;
}

export const jobPolicies = {
  /** Whether the pod has yet to be counted. */
  awaitsCounting: (pod: Pod, released: ReadonlySet<string> | undefined): boolean =>
    isTracked(pod) && !released?.has(uidOf(pod)),
  /** Whether a pod that turns out to be gone is still remembered as released. Upstream forgets it. */
  remembersGonePod: true,
  /** How long a replacement waits after this many failures in a row. */
  failureDelay: (failures: number): number => Math.min(10 * SECOND * 2 ** (failures - 1), 10 * MINUTE),
  /** Whether a Job that finishes or is deleted has its remaining pods' finalizers removed. */
  releasesLeftovers: true,
  /** Whether an outcome has a condition of its own, and the last condition waits for Terminating pods, which are counted. */
  endsInTwoSteps: true,
  labelsIndex: true,
  /** Whether a pod that the sync deletes leaves `status.ready` at once. Otherwise a failed Job can keep it for good. */
  unreadiesDeleted: true,
  /** Whether a change to a Job's status waits for the batch period, as one to its pods does. */
  batchesStatusChanges: true,
};
export type JobPolicies = typeof jobPolicies;

export interface Indexes {
  readonly succeeded: ReadonlySet<number>;
  /** Only with `backoffLimitPerIndex`, like `replaced`. */
  readonly failed: ReadonlySet<number> | undefined;
  /** The failed pod that the next one of each index follows. */
  readonly replaced: ReadonlyMap<number, Pod> | undefined;
}

export interface Pass {
  readonly sync: Sync<Memory>;
  readonly policies: JobPolicies;
  readonly key: string;
  readonly job: Job;
  readonly now: number;
  readonly pods: readonly Pod[];
  readonly activePods: readonly Pod[];
  /** The pods that still have their finalizer, as far as the controller knows. */
  readonly tracked: readonly Pod[];
  /** Counted or not. */
  readonly succeeded: number;
  readonly failed: number;
  readonly backoff: Backoff;
  readonly indexes: Indexes | undefined;
  /** For the status; creates and deletes adjust them. */
  readonly counts: { active: number; ready: number; terminating: number };
}

export const isStopping = (pod: Pod): boolean => isTerminating(pod) && !isTerminal(pod);

function indexesIn(job: Job, pods: readonly Pod[], tracked: readonly Pod[]): Indexes {
  const along = (recorded: string | undefined, test: (pod: Pod) => boolean): Set<number> => {
    const ended = pods.filter((pod) => isTracked(pod) && test(pod));
    return new Set([...parseIndexes(recorded, job), ...indexesOf(ended, job)]);
  };
  const succeeded = along(job.status?.completedIndexes, hasSucceeded);
  if (job.spec.backoffLimitPerIndex === undefined) return { succeeded, failed: undefined, replaced: undefined };
  const failed = along(job.status?.failedIndexes, (pod) => failsItsIndex(pod, job));
  const taken = new Set([...succeeded, ...failed, ...indexesOf(pods.filter(isActive), job)]);
  const failedPods = tracked.filter((pod) => hasFailed(pod, job));
  return { succeeded, failed, replaced: lastFailures(failedPods, job, taken) };
}

export function survey(sync: Sync<Memory>, policies: JobPolicies, job: Job, pods: readonly Pod[]): Pass {
  const key = keyOf(job);
  const { now, tracked, remembered } = sync.use(({ now, memory }) => ({
    now,
    tracked: pods.filter((pod) => policies.awaitsCounting(pod, memory.released.get(key))),
    remembered: memory.backoffs.get(key) ?? NO_BACKOFF,
  }));
  const { succeeded = [], failed = [] } = job.status?.uncountedTerminatedPods ?? {};
  const valid = isIndexed(job) ? tracked.filter((pod) => indexOf(pod, job) !== undefined) : tracked;
  const newlySucceeded = valid.filter((pod) => hasSucceeded(pod) && !succeeded.includes(uidOf(pod)));
  const newlyFailed = valid.filter((pod) => hasFailed(pod, job) && !failed.includes(uidOf(pod)));
  const indexes = isIndexed(job) ? indexesIn(job, pods, tracked) : undefined;
  const activePods = pods.filter(isActive);
  return {
    sync,
    policies,
    key,
    job,
    now,
    pods,
    activePods,
    tracked,
    succeeded: indexes?.succeeded.size ?? (job.status?.succeeded ?? 0) + succeeded.length + newlySucceeded.length,
    failed: (job.status?.failed ?? 0) + failed.length + newlyFailed.filter((pod) => !isIgnored(pod, job)).length,
    backoff: nextBackoff(remembered, newlySucceeded, newlyFailed),
    indexes,
    counts: {
      active: activePods.length,
      ready: activePods.filter(isReady).length,
      terminating: pods.filter(isStopping).length,
    },
  };
}
