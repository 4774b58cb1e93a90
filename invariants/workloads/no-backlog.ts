// A run's ending cannot go on for ever, so a pile-up is judged from rates: by Little's law, a CronJob needs room for
// as many pods as the time that its pods take, divided by the time between its Jobs.
import { getObject } from '../../model/apiserver/store.ts';
import { MOST_ROUNDS } from '../../model/controllers/cronjob/cronjob.ts';
import { scheduleOf } from '../../model/controllers/cronjob/schedule.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { waitsForOutsider } from '../../model/environment/outsiders.ts';
import type { World } from '../../model/environment/world.ts';
import { type CronJob, finishedCondition, isManagedElsewhere, type Job } from '../../model/objects/batch.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import { controllerOf, makeKey, uidOf } from '../../model/objects/meta.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { formatDuration, SECOND } from '../../model/objects/time.ts';
import type { Property, Violation } from '../property.ts';
import { inSpec } from '../site.ts';
import { describeId, plural } from '../wording.ts';
import { brings } from './survey.ts';

/** The time for which a pod held room on a node. */
interface Interval {
  readonly from: number;
  to: number;
}

/** A Job that a CronJob made after the faults were undone. */
interface CreatedJob {
  readonly job: string;
  readonly cronJob: string;
  readonly created: number;
  finished: boolean;
  /** By pod UID. */
  readonly intervals: Map<string, Interval>;
}

/** By Job UID. */
type CreatedJobs = Map<string, CreatedJob>;

interface Load {
  readonly cronJob: CronJob;
  readonly jobs: readonly CreatedJob[];
  readonly intervals: readonly Interval[];
  readonly period: number;
  /** How long the pods of one Job held room, added up. */
  readonly work: number;
  /** The most pods that ran at once. */
  readonly room: number;
}

/** Longer than the scheduler's longest back-off, so that such a wait was for room. */
const REAL_WAIT = 11 * SECOND;
const ADVICE = {
  remedy: 'Set concurrencyPolicy to Forbid or Replace, or give the Jobs an activeDeadlineSeconds.',
  site: inSpec('concurrencyPolicy'),
};

function noteJob(jobs: CreatedJobs, job: Job, isNew: boolean, now: number): void {
  const owner = controllerOf(job);
  if (isNew && owner?.kind === 'CronJob') {
    const cronJob = makeKey(job.metadata.namespace, owner.name);
    jobs.set(uidOf(job), { job: idOf(job), cronJob, created: now, finished: false, intervals: new Map() });
  }
  const entry = jobs.get(uidOf(job));
  if (entry && finishedCondition(job)) entry.finished = true;
}

function notePod(jobs: CreatedJobs, pod: Pod, gone: boolean, now: number): void {
  const intervals = jobs.get(controllerOf(pod)?.uid ?? '')?.intervals;
  if (!intervals || !pod.spec.nodeName) return;
  const interval = intervals.get(uidOf(pod)) ?? { from: now, to: Infinity };
  if (gone || isTerminal(pod)) interval.to = Math.min(interval.to, now);
  intervals.set(uidOf(pod), interval);
}

function runningAt(intervals: readonly Interval[], time: number): number {
  return intervals.filter(({ from, to }) => from <= time && time < to).length;
}

function loadsOf(all: CreatedJobs, { store }: World): Load[] {
  return [...new Set([...all.values()].map((entry) => entry.cronJob))].flatMap((key) => {
    const cronJob = getObject(store, 'CronJob', key);
    const period = cronJob && scheduleOf(cronJob)?.meanPeriod;
    if (!cronJob || !period) return [];
    const jobs = [...all.values()].filter((entry) => entry.cronJob === key);
    const intervals = jobs.flatMap((entry) => [...entry.intervals.values()]);
    const finished = jobs.filter((entry) => entry.finished);
    const held = finished.flatMap((entry) => [...entry.intervals.values()].filter(({ to }) => to < Infinity));
    const work = held.reduce((total, { from, to }) => total + to - from, 0) / Math.max(1, finished.length);
    return {
      cronJob,
      jobs,
      intervals,
      period,
      work,
      room: Math.max(0, ...intervals.map(({ from }) => runningAt(intervals, from))),
    };
  });
}

/** Pod times are known to a second or so, which must not tip a CronJob that just keeps up. */
const needsMoreRoom = ({ work, period, room }: Load): boolean => room > 0 && work > room * (period + SECOND);

/** Whether `room` was all there is: a Job waited with that many running, and no other CronJob's pod was in the way. */
function wasFull(load: Load, loads: readonly Load[]): boolean {
  const others = loads.filter((other) => !needsMoreRoom(other)).flatMap((other) => other.intervals);
  return load.jobs.some(({ created, intervals }) => {
    const started = Math.min(...[...intervals.values()].map(({ from }) => from));
    const moment = started - 1;
    if (started === Infinity || started - created < REAL_WAIT) return false;
    return runningAt(load.intervals, moment) === load.room && runningAt(others, moment) === 0;
  });
}

/** A deadline ends every Job in bounded time, and Jobs that wait for an outsider are not the model's to finish. */
function isExempt({ spec: { jobTemplate } }: CronJob): boolean {
  const { activeDeadlineSeconds, suspend, template } = jobTemplate.spec;
  return (
    activeDeadlineSeconds !== undefined ||
    Boolean(suspend) ||
    isManagedElsewhere(jobTemplate) ||
    waitsForOutsider(template)
  );
}

function judgeLoad(load: Load, loads: readonly Load[]): Violation | undefined {
  const { cronJob, jobs, period, work, room } = load;
  const object = idOf(cronJob);
  const involved = [object, ...jobs.map((entry) => entry.job)];
  const starts = `${describeId(object)} starts a Job every ${formatDuration(Math.round(period))}`;
  if (jobs.length >= MOST_ROUNDS && !jobs.some((entry) => entry.finished)) {
    const message = `${starts}, and none of the last ${jobs.length} ever finishes.`;
    return { cause: 'never-finish', message, ...ADVICE, object, involved };
  }
  if (!needsMoreRoom(load) || !wasFull(load, loads)) return undefined;
  const message =
    `${starts} whose pods run for ${formatDuration(Math.round(work))}. Keeping up takes room for ` +
    `${plural(Math.ceil(work / (period + SECOND)), 'pod')} at once, but only ${room} fit, so the waiting Jobs pile up without bound.`;
  return { cause: 'outpaced', message, ...ADVICE, object, involved };
}

export const noBacklog: Property<CreatedJobs> = {
  id: 'no-backlog',
  summary: 'Unfinished Jobs do not pile up without bound.',
  explanation:
    `Once the injected faults are undone, each CronJob goes on until one of its Jobs has finished or ${MOST_ROUNDS} more ` +
    'overlap, and then all are left to end. It fails if none ever does, or if Jobs waited for room and the pods that ' +
    'fit cannot do the work as fast as the schedule, averaged over a year, brings it. Jobs that overlap and level off ' +
    `pass. A pile-up that begins only after ${MOST_ROUNDS} Jobs is not seen.`,
  remedy: 'Make Jobs no faster than they end, or give them an activeDeadlineSeconds.',
  applies: (scenario) => brings(scenario, (object) => isKind(object, 'CronJob')),
  state: () => new Map(),
  on: {
    write({ change: { kind, previous, next } }, { state, world }) {
      if (world.phase !== 'heal') return undefined;
      if (kind === 'Job' && next) noteJob(state, next as Job, !previous, world.now);
      else if (kind === 'Pod') notePod(state, (next ?? previous) as Pod, !next, world.now);
      return undefined;
    },
  },
  atRest(judge) {
    const loads = loadsOf(judge.state, judge.world);
    return loads.flatMap((load) => {
      if (isExempt(load.cronJob) || !inFocus(judge.world, load.cronJob)) return [];
      judge.exercised();
      return judgeLoad(load, loads) ?? [];
    });
  },
};
