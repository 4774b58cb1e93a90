// When a CronJob is due. croner does the calendar, given a pattern that it and Kubernetes read alike.
import { Cron } from 'croner';
import type { CronJob } from '../../objects/batch.ts';
import { CRON_FIELDS, CRON_NICKNAMES, rangeValues } from '../../objects/cron-syntax.ts';
import { fromTimestamp, HOUR, MINUTE, parseDuration, SECOND } from '../../objects/time.ts';

export interface Schedule {
  /** The first tick later than `time`; Infinity if there is none, as for 30 February. */
  next(time: number): number;
  /** The time between ticks, averaged over years. */
  readonly meanPeriod: number;
}

const MEMO_LIMIT = 4096;

/** A step costs microseconds and croner's answer a hundred or more, but every run asks about the same minutes. */
function remember<K, V>(memo: Map<K, V>, key: K, compute: () => V): V {
  if (!memo.has(key)) {
    if (memo.size >= MEMO_LIMIT) memo.clear();
    memo.set(key, compute());
  }
  return memo.get(key) as V;
}

function interval(duration: number): Schedule {
  const period = Math.max(1, Math.floor(duration / SECOND)) * SECOND;
  return { next: (time) => Math.floor(time / SECOND) * SECOND + period, meanPeriod: period };
}

function calendar(pattern: string, timeZone: string | undefined): Schedule | undefined {
  const parts = pattern.trim().split(/\s+/);
  if (parts.length !== CRON_FIELDS.length) return undefined;
  const spelt: string[] = [];
  const shares: number[] = [];
  for (const [index, field] of CRON_FIELDS.entries()) {
    const ranges = parts[index]?.split(',').filter(Boolean) ?? [];
    const lists = ranges.map((range) => rangeValues(range, field));
    if (lists.length === 0 || lists.includes(undefined)) return undefined;
    const values = new Set(lists.flat());
    spelt.push(ranges.some((range) => /^[*?](\/0*1)?$/.test(range)) ? '*' : [...values].join(','));
    shares.push(values.size / (field.max - field.min + 1));
  }
  const [minutes = 1, hours = 1, dates = 1, months = 1, weekdays = 1] = shares;
  // With both kinds of day restricted, either will do.
  const days = spelt[2] === '*' || spelt[4] === '*' ? dates * weekdays : dates + weekdays - dates * weekdays;
  const cron = new Cron(spelt.join(' '), isUtc(timeZone) ? { utcOffset: 0 } : { timezone: timeZone });
  const ticks = new Map<number, number>();
  return {
    meanPeriod: MINUTE / (minutes * hours * days * months),
    next(time) {
      if (time === Infinity) return time;
      const minute = Math.floor(time / MINUTE) * MINUTE;
      return remember(ticks, minute, () => nextAfter(cron, minute));
    },
  };
}

/** In the hour that repeats when the clocks go back, croner can answer with the first time round. */
function nextAfter(cron: Cron, time: number): number {
  for (let from = time; from <= time + 2 * HOUR; from += MINUTE) {
    const next = cron.nextRun(new Date(from))?.getTime() ?? Infinity;
    if (next > time) return next;
  }
  return Infinity;
}

function isUtc(timeZone: string | undefined): timeZone is undefined | 'UTC' | 'Etc/UTC' {
  return timeZone === undefined || timeZone === 'UTC' || timeZone === 'Etc/UTC';
}

const schedules = new Map<string, Schedule | undefined>();

/** Undefined if it cannot be read. A CronJob from before `timeZone` may name its zone in the schedule. */
export function scheduleOf({ spec }: Pick<CronJob, 'spec'>): Schedule | undefined {
  return remember(schedules, `${spec.timeZone} ${spec.schedule}`, () => {
    const [, timeZone = spec.timeZone, text = ''] = /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/s.exec(spec.schedule) ?? [];
    if (text.startsWith('@every ')) {
      const duration = parseDuration(text.slice('@every '.length));
      return duration === undefined ? undefined : interval(duration);
    }
    try {
      if (!isUtc(timeZone)) zoneFormat(timeZone);
    } catch {
      return undefined;
    }
    return calendar(CRON_NICKNAMES.get(text) ?? text, timeZone);
  });
}

/** When the last Job was due, or else when the CronJob was made. */
export function lastScheduled(cronJob: CronJob): number {
  return fromTimestamp(cronJob.status?.lastScheduleTime ?? cronJob.metadata.creationTimestamp);
}

/**
 * The latest tick after `since` that has come. Like upstream it leaps ahead by the gap between the first two,
 * which on an uneven schedule can land past them all.
 */
export function latestTick(schedule: Schedule, since: number, now: number): number | undefined {
  const first = schedule.next(since);
  if (now < first) return undefined;
  const gap = schedule.next(first) - first;
  if (now < first + gap) return first;
  let latest: number | undefined;
  const leap = first + (Math.floor((now - first) / gap) - 1) * gap;
  for (let tick = schedule.next(leap); tick <= now; tick = schedule.next(tick)) latest = tick;
  return latest;
}

export function comingTick(schedule: Schedule, since: number, now: number): number {
  const first = schedule.next(since);
  return now < first ? first : schedule.next(latestTick(schedule, since, now) ?? now);
}

const zoneFormats = new Map<string, Intl.DateTimeFormat>();

function zoneFormat(timeZone: string): Intl.DateTimeFormat {
  return remember(
    zoneFormats,
    timeZone,
    () => new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }),
  );
}

const localTimes = new Map<string, string>();

/** RFC 3339 with the zone's offset. */
export function localTimestamp(time: number, timeZone: string | undefined): string {
  return remember(localTimes, `${timeZone} ${time}`, () => {
    const named = isUtc(timeZone) ? '' : zoneFormat(timeZone).format(time);
    const [offset = '', sign, hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)$/.exec(named) ?? [];
    const shift = (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
    return new Date(time + shift).toISOString().slice(0, 19) + (shift === 0 ? 'Z' : offset);
  });
}
