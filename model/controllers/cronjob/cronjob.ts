// Starts each CronJob's Jobs on schedule, and deletes the finished ones beyond its history limits.
// Upstream: pkg/controller/cronjob/cronjob_controllerv2.go. Leaves out Events. The controller manager's time zone is UTC.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Handlers, type Reconcile, watch } from '../../client/controller.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { type CronJob, finishedCondition, type Job, type ObjectReference } from '../../objects/batch.ts';
import { controllerOf, controllerReference, isTerminating, keyOf, makeKey, uidOf } from '../../objects/meta.ts';
import { fromTimestamp, MINUTE, SECOND, toTimestamp } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';
import { caught } from '../shared/caught.ts';
import { compareNames } from '../shared/deletion-order.ts';
import { cachedControllerOf } from '../shared/owners.ts';
import { comingTick, lastScheduled, latestTick, localTimestamp, scheduleOf } from './schedule.ts';

type Status = NonNullable<CronJob['status']>;

export const cronJobPolicies = {
  /** The Job to record when its name is taken: an earlier sync made it, and then failed to write the status. */
  *existingJob(wanted: Job): Reconcile<Job | undefined> {
    return orRetry(yield* api.get('Job', keyOf(wanted)));
  },
  /** Whether a tick passes without a Job, because of those that are active. */
  isHeldBack: (cronJob: CronJob, active: readonly ObjectReference[]): boolean =>
    cronJob.spec.concurrencyPolicy === 'Forbid' && active.length > 0,
};
type Policies = typeof cronJobPolicies;

interface Memory {
  /** The latest tick that each CronJob has been granted a round for. */
  readonly granted: Map<string, number>;
}

interface Pass {
  readonly sync: Sync<Memory>;
  readonly policies: Policies;
  readonly cronJob: CronJob;
  readonly jobs: readonly Job[];
  /** Replaced as the sync goes, and written at its end. */
  status: Status;
}

/** On each Job that a tick has started. */
const SCHEDULED_AT = 'batch.kubernetes.io/cronjob-scheduled-timestamp';
/** Upstream wakes just after the tick, in case its clock is early. */
const WAKE_DELAY = 100;
/** A phase of a run's ending lets this many Jobs of one CronJob overlap. `no-backlog` judges no further. */
export const MOST_ROUNDS = 20;

const activeIn = ({ status }: Pass): readonly ObjectReference[] => status.active ?? [];
const keyOfReference = ({ namespace, name = '' }: ObjectReference): string => makeKey(namespace, name);

/** While a run ends, ticks go on only as long as each finds all the earlier Jobs still unfinished. */
function mayReach(pass: Pass, tick: number): boolean {
  const key = keyOf(pass.cronJob);
  return pass.sync.use((context) => {
    if (tick <= (context.memory.granted.get(key) ?? 0)) return true;
    if (!context.anotherRound(key, Math.min(activeIn(pass).length + 1, MOST_ROUNDS))) return false;
    context.memory.granted.set(key, tick);
    return true;
  });
}

function deactivate(pass: Pass, uid: string | undefined): void {
  const active = activeIn(pass).filter((reference) => reference.uid !== uid);
  if (active.length < activeIn(pass).length) pass.status = { ...pass.status, active };
}

function* deleteJob(pass: Pass, job: Job): Reconcile<boolean> {
  const { ok } = yield* api.delete(job, { propagationPolicy: 'Background' });
  if (ok) deactivate(pass, uidOf(job));
  return ok;
}

function byStart(a: Job, b: Job): number {
  const started = ({ status }: Job): number => fromTimestamp(status?.startTime) || Number.MAX_SAFE_INTEGER;
  return started(a) - started(b) || compareNames(a.metadata.name, b.metadata.name);
}

function* truncateHistory(pass: Pass, outcome: 'Complete' | 'Failed', limit = Infinity): Reconcile {
  const finished = pass.jobs.filter((job) => finishedCondition(job)?.type === outcome);
  if (finished.length <= limit) return;
  for (const job of finished.sort(byStart).slice(0, finished.length - limit)) yield* deleteJob(pass, job);
}

/** Drops the finished and the missing from `active`. An unfinished Job that it lacks is not added. */
function* reviewActive(pass: Pass): Reconcile {
  for (const job of pass.jobs) {
    const outcome = finishedCondition(job)?.type;
    if (outcome) deactivate(pass, uidOf(job));
    const completed = outcome === 'Complete' ? job.status?.completionTime : undefined;
    if (fromTimestamp(completed) > fromTimestamp(pass.status.lastSuccessfulTime)) {
      pass.status = { ...pass.status, lastSuccessfulTime: completed };
    }
  }
  for (const reference of activeIn(pass)) {
    if (pass.jobs.some((job) => uidOf(job) === reference.uid)) continue;
    const reply = yield* api.get('Job', keyOfReference(reference));
    if (reply.ok) continue;
    if (reply.reason !== 'NotFound') throw new Retry(reply);
    deactivate(pass, reference.uid);
  }
}

/** The name holds the tick's minute, so a retry cannot start it twice. */
export function jobFor(cronJob: CronJob, tick: number): Job {
  const { jobTemplate, timeZone } = cronJob.spec;
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: {
      name: `${cronJob.metadata.name}-${Math.floor(tick / MINUTE)}`,
      namespace: cronJob.metadata.namespace,
      labels: jobTemplate.metadata?.labels,
      annotations: {
        ...jobTemplate.metadata?.annotations,
        [SCHEDULED_AT]: localTimestamp(tick, timeZone),
      },
      ownerReferences: [controllerReference(cronJob)],
    },
    spec: jobTemplate.spec,
  };
}

/** Returns false where upstream forgets to set its timer: the name belongs to a Job that it cannot record. */
function* startJob(pass: Pass, wanted: Job, tick: number): Reconcile<boolean> {
  if (pass.cronJob.spec.concurrencyPolicy === 'Replace') {
    for (const reference of activeIn(pass)) {
      if (!(yield* deleteJob(pass, orRetry(yield* api.get('Job', keyOfReference(reference)))))) throw new Retry();
    }
  }
  const reply = yield* api.create(wanted);
  const taken = !reply.ok && reply.reason === 'AlreadyExists';
  const job = taken ? yield* pass.policies.existingJob(wanted) : orRetry(reply);
  if (!job || controllerOf(job)?.uid !== uidOf(pass.cronJob)) return false;
  const { namespace, name, uid, resourceVersion } = job.metadata;
  const reference = { apiVersion: 'batch/v1', kind: 'Job', namespace, name, uid, resourceVersion };
  pass.status = { ...pass.status, active: [...activeIn(pass), reference], lastScheduleTime: toTimestamp(tick) };
  return true;
}

/** Of the ticks that were missed, only the latest is started. Returns the tick to wake for. */
function* followSchedule(pass: Pass): Reconcile<number | undefined> {
  const { cronJob, policies } = pass;
  yield* reviewActive(pass);
  const schedule = isTerminating(cronJob) || cronJob.spec.suspend ? undefined : scheduleOf(cronJob);
  if (!schedule) return undefined;
  const now = pass.sync.now();
  let since = lastScheduled(cronJob);
  const deadline = now - (cronJob.spec.startingDeadlineSeconds ?? Infinity) * SECOND;
  const tick = latestTick(schedule, Math.max(since, deadline), now);
  if (tick !== undefined && policies.isHeldBack(cronJob, activeIn(pass))) {
    // Later ticks would be skipped too, until an event about one of these Jobs, which starts the one that was missed.
    const watched = activeIn(pass).every(({ uid }) => pass.jobs.some((job) => uidOf(job) === uid));
    if (watched) return undefined;
  } else if (tick !== undefined) {
    const job = jobFor(cronJob, tick);
    if (!activeIn(pass).some(({ name }) => name === job.metadata.name)) {
      if (!mayReach(pass, tick) || !(yield* startJob(pass, job, tick))) return undefined;
      since = tick;
    }
  }
  return comingTick(schedule, since, now);
}

function* syncCronJob(key: string, sync: Sync<Memory>, policies: Policies): Reconcile {
  const cronJob = sync.get('CronJob', key);
  if (!cronJob) return;
  const { spec } = cronJob;
  const owner = uidOf(cronJob);
  const jobs = sync.list('Job', { owner }).filter((job) => controllerOf(job)?.uid === owner);
  const before = cronJob.status ?? {};
  const pass: Pass = { sync, policies, cronJob, jobs, status: before };
  yield* truncateHistory(pass, 'Complete', spec.successfulJobsHistoryLimit);
  yield* truncateHistory(pass, 'Failed', spec.failedJobsHistoryLimit);

  const wakeFor = yield* caught(followSchedule(pass));
  if (pass.status !== before) orRetry(yield* api.updateStatus({ ...cronJob, status: pass.status }));
  if (wakeFor instanceof Retry) throw wakeFor;
  if (wakeFor !== undefined && wakeFor < Infinity && mayReach(pass, wakeFor)) {
    sync.enqueueAfter(key, wakeFor + WAKE_DELAY - sync.now());
  }
}

function forget(cronJob: CronJob, context: Context<Memory>): void {
  context.memory.granted.delete(keyOf(cronJob));
  context.cancelTimer(keyOf(cronJob));
}

const cronJobHandlers: Handlers<CronJob, Memory> = {
  add: (cronJob, context) => context.enqueueObject(cronJob),
  update(previous, next, context) {
    if (previous.spec.schedule === next.spec.schedule && previous.spec.timeZone === next.spec.timeZone) {
      return context.enqueueObject(next);
    }
    // A new schedule only sets the timer.
    const schedule = scheduleOf(next);
    const tick = schedule ? comingTick(schedule, lastScheduled(next), context.now) : Infinity;
    if (tick < Infinity) context.enqueueAfter(keyOf(next), tick + WAKE_DELAY - context.now);
  },
  delete: forget,
};

function enqueueOwner(job: Job, context: Context<Memory>): void {
  const cronJob = cachedControllerOf(context, 'CronJob', job);
  if (cronJob) context.enqueueObject(cronJob);
}

const ownedJobHandlers: Handlers<Job, Memory> = {
  add: enqueueOwner,
  update(previous, next, context) {
    if (previous.metadata.resourceVersion === next.metadata.resourceVersion) return;
    enqueueOwner(previous, context);
    enqueueOwner(next, context);
  },
  delete: enqueueOwner,
};

export const cronJobController: ControllerDefinition<{ readonly cronJob: Policies }> = {
  name: 'cronjob-controller',
  summary: "Starts each CronJob's Jobs on schedule, and deletes old ones.",
  omits: 'A tick in the hour that a change of daylight saving time skips or repeats may be placed differently.',
  needs: ['CronJob'],
  makes: ['Job'],
  create: ({ cronJob: policies }) => ({
    name: 'cronjob-controller',
    watches: [watch('CronJob', cronJobHandlers), watch('Job', ownedJobHandlers)],
    memory: (): Memory => ({ granted: new Map() }),
    sync: (key: string, sync: Sync<Memory>) => syncCronJob(key, sync, policies),
  }),
};
