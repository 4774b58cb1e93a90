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

/** While a pod held room on a node. */
interface Stay {
  readonly from: number;
  to: number;
}

/** A Job that a CronJob made after the faults were undone. */
interface Visit {
  readonly job: string;
  readonly cronJob: string;
  readonly created: number;
  finished: boolean;
  /** By pod UID. */
  readonly stays: Map<string, Stay>;
}

/** By Job UID. */
type Visits = Map<string, Visit>;

interface Load {
  readonly cronJob: CronJob;
  readonly visits: readonly Visit[];
  readonly stays: readonly Stay[];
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

function noteJob(visits: Visits, job: Job, isNew: boolean, now: number): void {
  const owner = controllerOf(job);
  if (isNew && owner?.kind === 'CronJob') {
    const cronJob = makeKey(job.metadata.namespace, owner.name);
    visits.set(uidOf(job), { job: idOf(job), cronJob, created: now, finished: false, stays: new Map() });
  }
  const visit = visits.get(uidOf(job));
  if (visit && finishedCondition(job)) visit.finished = true;
}

function notePod(visits: Visits, pod: Pod, gone: boolean, now: number): void {
  const stays = visits.get(controllerOf(pod)?.uid ?? '')?.stays;
  if (!stays || !pod.spec.nodeName) return;
  const stay = stays.get(uidOf(pod)) ?? { from: now, to: Infinity };
  if (gone || isTerminal(pod)) stay.to = Math.min(stay.to, now);
  stays.set(uidOf(pod), stay);
}

function runningAt(stays: readonly Stay[], time: number): number {
  return stays.filter(({ from, to }) => from <= time && time < to).length;
}

function loadsOf(all: Visits, { store }: World): Load[] {
  return [...new Set([...all.values()].map((visit) => visit.cronJob))].flatMap((key) => {
    const cronJob = getObject(store, 'CronJob', key);
    const period = cronJob && scheduleOf(cronJob)?.meanPeriod;
    if (!cronJob || !period) return [];
    const visits = [...all.values()].filter((visit) => visit.cronJob === key);
    const stays = visits.flatMap((visit) => [...visit.stays.values()]);
    const finished = visits.filter((visit) => visit.finished);
    const held = finished.flatMap((visit) => [...visit.stays.values()].filter(({ to }) => to < Infinity));
    const work = held.reduce((total, { from, to }) => total + to - from, 0) / Math.max(1, finished.length);
    return {
      cronJob,
      visits,
      stays,
      period,
      work,
      room: Math.max(0, ...stays.map(({ from }) => runningAt(stays, from))),
    };
  });
}

/** Pod times are known to a second or so, which must not tip a CronJob that just keeps up. */
const needsMoreRoom = ({ work, period, room }: Load): boolean => room > 0 && work > room * (period + SECOND);

/** Whether `room` really was all there is: a Job waited with that many running, and no passer-by was in the way. */
function wasFull(load: Load, loads: readonly Load[]): boolean {
  const passersBy = loads.filter((other) => !needsMoreRoom(other)).flatMap((other) => other.stays);
  return load.visits.some(({ created, stays }) => {
    const started = Math.min(...[...stays.values()].map(({ from }) => from));
    const moment = started - 1;
    if (started === Infinity || started - created < REAL_WAIT) return false;
    return runningAt(load.stays, moment) === load.room && runningAt(passersBy, moment) === 0;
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
  const { cronJob, visits, period, work, room } = load;
  const object = idOf(cronJob);
  const involved = [object, ...visits.map((visit) => visit.job)];
  const starts = `${describeId(object)} starts a Job every ${formatDuration(Math.round(period))}`;
  if (visits.length >= MOST_ROUNDS && !visits.some((visit) => visit.finished)) {
    const message = `${starts}, and none of the last ${visits.length} ever finishes.`;
    return { cause: 'never-finish', message, ...ADVICE, object, involved };
  }
  if (!needsMoreRoom(load) || !wasFull(load, loads)) return undefined;
  const message =
    `${starts} whose pods run for ${formatDuration(Math.round(work))}. Keeping up takes room for ` +
    `${plural(Math.ceil(work / (period + SECOND)), 'pod')} at once, but only ${room} fit, so the waiting Jobs pile up without bound.`;
  return { cause: 'outpaced', message, ...ADVICE, object, involved };
}

export const noBacklog: Property<Visits> = {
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
