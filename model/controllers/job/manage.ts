// Brings the number of a Job's active pods to what it wants. Upstream: manageJob in pkg/controller/job/job_controller.go.
import type { Failure, Reply } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { expectChanges, observeCreation } from '../../client/expectations.ts';
import { keyOf } from '../../objects/meta.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import { SECOND } from '../../objects/time.ts';
import { countDeletion } from '../shared/counted-deletes.ts';
import { inDeletionOrder } from '../shared/deletion-order.ts';
import { anyOrder, podFromTemplate, slowStart } from '../shared/pod-control.ts';
import { type Backoff, finishedAt, waitsForTermination } from './failures.ts';
import { earlierFailures, indexesOf, indexOf, withIndex } from './indexes.ts';
import { type Indexes, isStopping, isTracked, type Pass, TRACKING_FINALIZER } from './pass.ts';
import { removeFinalizer } from './tracking.ts';

const MOST_PER_SYNC = 500;
/** Most events queue a Job after this long, so that one sync deals with many. */
export const BATCH_PERIOD = SECOND;
/** Failures that the policy ignores use up no limit, so their retries can go on for ever. */
const IGNORED_ROUNDS = 8;

function noteDeleted({ counts, policies }: Pass, pod: Pod): void {
  counts.active--;
  counts.terminating++;
  if (policies.unreadiesDeleted && isReady(pod)) counts.ready--;
}

/** For a Job whose fate is decided. The pods keep their finalizer, and so are counted. */
export function* deleteActivePods(pass: Pass): Reconcile<Failure | undefined> {
  let failure: Failure | undefined;
  for (const pod of pass.activePods) {
    const reply = yield* api.delete(pod);
    if (reply.ok || reply.reason === 'NotFound') noteDeleted(pass, pod);
    else failure ??= reply;
  }
  return failure;
}

/** The finalizer goes first, so that a pod which the Job itself gives up does not count as a failure. */
function* dismissPods(pass: Pass, pods: readonly Pod[]): Reconcile<Failure | undefined> {
  const { sync, key } = pass;
  sync.use((context) => expectChanges(context, key, 0, pods.map(keyOf)));
  let failure: Failure | undefined;
  for (const pod of pods) {
    const released = isTracked(pod) ? yield* removeFinalizer(pod) : undefined;
    const reply = released?.ok === false ? released : yield* api.delete(pod);
    if (!reply.ok) sync.use((context) => countDeletion(context, key));
    if (reply.ok || reply.reason === 'NotFound') noteDeleted(pass, pod);
    else failure ??= reply;
  }
  return failure;
}

/** At least `count` pods, and in any case those without a valid index and all but the best of each index. */
function surplus({ job, activePods, indexes, now }: Pass, count: number): Pod[] {
  if (count <= 0 && (!indexes || new Set(indexesOf(activePods, job)).size === activePods.length)) return [];
  const ordered = inDeletionOrder(activePods, now);
  if (!indexes) return ordered.slice(0, count);
  const best = new Map(ordered.map((pod) => [indexOf(pod, job), pod]));
  best.delete(undefined);
  const isBest = (pod: Pod): boolean => best.get(indexOf(pod, job)) === pod;
  const useless = ordered.filter((pod) => !isBest(pod));
  return [...useless, ...ordered.filter(isBest).slice(0, Math.max(0, count - useless.length))];
}

function wantedActive({ job: { spec }, succeeded, activePods }: Pass): number {
  const { suspend, completions, parallelism = 1 } = spec;
  if (suspend) return 0;
  // In a work queue, one success means that there is no more work.
  if (completions === undefined) return succeeded > 0 ? activePods.length : parallelism;
  return Math.max(0, Math.min(parallelism, completions - succeeded));
}

function pendingIndexes({ job, pods, activePods }: Pass, { succeeded, failed }: Indexes, count: number): number[] {
  const busy = new Set(indexesOf([...activePods, ...(waitsForTermination(job) ? pods.filter(isStopping) : [])], job));
  const pending: number[] = [];
  for (let index = 0; index < (job.spec.completions ?? 0) && pending.length < count; index++) {
    if (!busy.has(index) && !succeeded.has(index) && !failed?.has(index)) pending.push(index);
  }
  return pending;
}

function backoffOf({ indexes, backoff }: Pass, index: number | undefined): Backoff {
  if (!indexes?.replaced || index === undefined) return backoff;
  const pod = indexes.replaced.get(index);
  return { failures: pod ? earlierFailures(pod) + 1 : 0, lastFailure: pod ? finishedAt(pod) : 0 };
}

function* createPods(pass: Pass, count: number): Reconcile<Failure | undefined> {
  const { sync, policies, key, job, indexes, counts, now } = pass;
  const slots = indexes ? pendingIndexes(pass, indexes, count) : Array.from({ length: count }, () => undefined);
  const waitFor = (index: number | undefined): number => {
    const { failures, lastFailure } = backoffOf(pass, index);
    return failures === 0 ? 0 : lastFailure + policies.failureDelay(failures) - now;
  };
  const due = slots.filter((index) => waitFor(index) <= 0);
  if (slots.length === 0) return undefined;
  if (due.length === 0) {
    sync.enqueueAfter(key, Math.max(BATCH_PERIOD, Math.min(...slots.map(waitFor))));
    // Upstream reports no active pods during a back-off, however many are running.
    counts.active = 0;
    return undefined;
  }
  const retrying = due.some((index) => backoffOf(pass, index).failures > 0);
  if (retrying && job.spec.podFailurePolicy?.rules.some(({ action }) => action === 'Ignore')) {
    // Each failure that does count earns a round, so that only the ignored ones are bounded.
    if (!sync.use((context) => context.anotherRound(key, IGNORED_ROUNDS + pass.failed))) return undefined;
  }

  sync.use((context) => expectChanges(context, key, due.length));
  const plain = podFromTemplate(job, job.spec.template);
  const finalizers = [...new Set([...(plain.metadata.finalizers ?? []), TRACKING_FINALIZER])];
  const pod = { ...plain, metadata: { ...plain.metadata, finalizers } };
  const create = (position: number): Reconcile<Reply> => {
    const index = due[position];
    return api.create(
      index === undefined ? pod : withIndex(pod, job, index, indexes?.replaced?.get(index), policies.labelsIndex),
    );
  };
  const order = indexes && anyOrder(sync, (position) => `${job.metadata.name}-${due[position]}`);
  const { successes, failure } = yield* slowStart(due.length, create, order);
  counts.active += successes;
  if (failure) sync.use((context) => observeCreation(context, key, due.length - successes));
  return failure;
}

/** One sync either deletes or creates. */
export function* manageJob(pass: Pass): Reconcile<Failure | undefined> {
  const { job, counts } = pass;
  const wanted = wantedActive(pass);
  const unwanted = surplus(pass, counts.active - wanted);
  if (unwanted.length > 0) return yield* dismissPods(pass, unwanted.slice(0, MOST_PER_SYNC));
  const missing = wanted - counts.active - (waitsForTermination(job) ? counts.terminating : 0);
  return missing > 0 ? yield* createPods(pass, Math.min(missing, MOST_PER_SYNC)) : undefined;
}
