// Deletes a finished Job, and its pods, once its ttlSecondsAfterFinished have passed.
// Upstream: pkg/controller/ttlafterfinished/ttlafterfinished_controller.go.
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Reconcile, watch } from '../client/controller.ts';
import { orRetry, type Sync } from '../client/sync.ts';
import { finishedCondition, type Job } from '../objects/batch.ts';
import { isTerminating, keyOf, uidOf } from '../objects/meta.ts';
import { fromTimestamp, SECOND } from '../objects/time.ts';
import type { ControllerDefinition } from './definition.ts';

function expiryOf(job: Job): number | undefined {
  const ttl = job.spec.ttlSecondsAfterFinished;
  if (ttl === undefined || isTerminating(job)) return undefined;
  const finished = finishedCondition(job);
  return finished && fromTimestamp(finished.lastTransitionTime) + ttl * SECOND;
}

/** Sets the timer if it has not. */
function hasExpired(sync: Sync<unknown>, job: Job): boolean {
  const expiry = expiryOf(job);
  if (expiry === undefined) return false;
  const left = expiry - sync.now();
  if (left > 0) sync.enqueueAfter(keyOf(job), left);
  return left <= 0;
}

function* syncJob(key: string, sync: Sync<unknown>): Reconcile {
  const cached = sync.get('Job', key);
  if (!cached || !hasExpired(sync, cached)) return;
  // The user may just have extended the time.
  const reply = yield* api.get('Job', key);
  if (!reply.ok && reply.reason === 'NotFound') return;
  const job = orRetry(reply);
  if (!hasExpired(sync, job)) return;
  orRetry(yield* api.delete(job, { propagationPolicy: 'Foreground', preconditions: { uid: uidOf(job) } }));
}

function consider(job: Job, context: Context<unknown>): void {
  if (expiryOf(job) !== undefined) context.enqueueObject(job);
}

export const ttlAfterFinishedController: ControllerDefinition<unknown> = {
  name: 'ttl-after-finished-controller',
  summary: 'Deletes a finished Job once its ttlSecondsAfterFinished have passed.',
  needs: ['Job'],
  create: () => ({
    name: 'ttl-after-finished-controller',
    watches: [
      watch('Job', {
        add: consider,
        update: (_previous, next, context) => consider(next, context),
        delete: (job, context) => context.cancelTimer(keyOf(job)),
      }),
    ],
    memory: () => undefined,
    sync: syncJob,
  }),
};
