// What queues a Job, or a pod whose finalizer no Job will remove. Upstream: pkg/controller/job/job_controller.go.
import type { Context } from '../../client/context.ts';
import type { Handlers } from '../../client/controller.ts';
import { observeCreation } from '../../client/expectations.ts';
import { finishedCondition, isManagedElsewhere, type Job } from '../../objects/batch.ts';
import { deepEqual } from '../../objects/equality.ts';
import { controllerOf, isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { fromTimestamp, SECOND } from '../../objects/time.ts';
import { claimable } from '../shared/claim.ts';
import { countDeletion } from '../shared/counted-deletes.ts';
import { cachedControllerOf, selects } from '../shared/owners.ts';
import { BATCH_PERIOD } from './manage.ts';
import { isTracked, type JobPolicies, type Memory } from './pass.ts';

/** Upstream has a second queue for these pods. No namespace has a capital letter, so the keys stay apart. */
export const ORPHAN_KEY = 'Pod/';

function enqueueOrphan(pod: Pod, context: Context<Memory>): void {
  if (isTracked(pod)) context.enqueue(ORPHAN_KEY + keyOf(pod));
}

/** The sync of a finished Job would do nothing. */
function enqueueBatched(job: Job, context: Context<Memory>): void {
  if (!finishedCondition(job) && !isManagedElsewhere(job)) context.enqueueAfter(keyOf(job), BATCH_PERIOD);
}

function enqueueAdopters(pod: Pod, context: Context<Memory>): void {
  for (const job of context.list('Job')) {
    if (job.metadata.namespace === pod.metadata.namespace && selects(job, pod)) enqueueBatched(job, context);
  }
}

function observeRelease(job: Job, pod: Pod, context: Context<Memory>): void {
  context.memory.released.get(keyOf(job))?.delete(uidOf(pod));
}

function podDeleted(pod: Pod, context: Context<Memory>, gone: boolean): void {
  const job = cachedControllerOf(context, 'Job', pod);
  if (!job || finishedCondition(job)) return enqueueOrphan(pod, context);
  countDeletion(context, keyOf(job));
  if (gone || !isTracked(pod)) observeRelease(job, pod, context);
  enqueueBatched(job, context);
}

export const jobPodHandlers: Handlers<Pod, Memory> = {
  add(pod, context) {
    if (isTerminating(pod)) return podDeleted(pod, context, false);
    if (!controllerOf(pod)) {
      enqueueOrphan(pod, context);
      return enqueueAdopters(pod, context);
    }
    const job = cachedControllerOf(context, 'Job', pod);
    if (!job) return;
    observeCreation(context, keyOf(job));
    enqueueBatched(job, context);
  },
  update(previous, next, context) {
    if (previous.metadata.resourceVersion === next.metadata.resourceVersion) return;
    if (isTerminating(next)) return podDeleted(next, context, false);
    const changedHands = !deepEqual(controllerOf(previous), controllerOf(next));
    for (const version of changedHands ? [previous, next] : [next]) {
      const job = cachedControllerOf(context, 'Job', version);
      if (!job) continue;
      if (!isTracked(next)) observeRelease(job, next, context);
      enqueueBatched(job, context);
    }
    if (controllerOf(next)) return;
    enqueueOrphan(next, context);
    if (changedHands || !deepEqual(previous.metadata.labels, next.metadata.labels)) enqueueAdopters(next, context);
  },
  delete: (pod, context) => podDeleted(pod, context, true),
};

export function jobHandlers(policies: JobPolicies): Handlers<Job, Memory> {
  const ended = (job: Job, context: Context<Memory>): void => {
    const { memory } = context;
    for (const byKey of [memory.expectations, memory.released, memory.backoffs]) byKey.delete(keyOf(job));
    memory.finished.delete(uidOf(job));
    context.cancelTimer(keyOf(job));
    if (!policies.releasesLeftovers) return;
    for (const pod of claimable(context, 'Pod', job)) if (selects(job, pod)) enqueueOrphan(pod, context);
  };
  return {
    add(job, context) {
      if (!finishedCondition(job)) context.enqueueObject(job);
    },
    update(previous, next, context) {
      if (finishedCondition(next)) return ended(next, context);
      if (policies.batchesStatusChanges && previous.metadata.generation === next.metadata.generation)
        enqueueBatched(next, context);
      else context.enqueueObject(next);
      const deadline = next.spec.activeDeadlineSeconds;
      const started = next.status?.startTime;
      if (started && deadline !== undefined && deadline !== previous.spec.activeDeadlineSeconds) {
        context.enqueueAfter(keyOf(next), fromTimestamp(started) + deadline * SECOND - context.now);
      }
    },
    delete: ended,
  };
}
