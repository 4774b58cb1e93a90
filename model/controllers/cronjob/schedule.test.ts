import { describe, expect, it } from 'vitest';
import { DEFAULT_START, HOUR, MINUTE } from '../../objects/time.ts';
import { localTimestamp, scheduleOf } from './schedule.ts';

const read = (schedule, timeZone?) => scheduleOf({ spec: { schedule, timeZone } as any });

/** The start is midnight on Thursday 1 January 2026. */
function ticks(schedule, timeZone?, from = DEFAULT_START) {
  const { next } = read(schedule, timeZone)!;
  return [next(from), next(next(from))].map((time) => new Date(time).toISOString().slice(5, 16)).join(' ');
}

describe('a schedule', () => {
  it.each([
    ['*/15 * * * *', '01-01T00:15 01-01T00:30'],
    ['50/5 ? ? * ?', '01-01T00:50 01-01T00:55'],
    ['0 9-17/8 * * *', '01-01T09:00 01-01T17:00'],
    ['0 0 * FEB sat,Sun', '02-01T00:00 02-07T00:00'],
    ['0 0 3 * mon', '01-03T00:00 01-05T00:00'],
    ['0 0 */1 * mon', '01-05T00:00 01-12T00:00'],
    ['0 0 */2 * mon', '01-03T00:00 01-05T00:00'],
    ['@daily', '01-02T00:00 01-03T00:00'],
    ['@weekly', '01-04T00:00 01-11T00:00'],
    ['@every 1h30m', '01-01T01:30 01-01T03:00'],
    ['CRON_TZ=Asia/Kolkata 0 6 * * *', '01-01T00:30 01-02T00:30'],
  ])('%s is due at %s', (schedule, expected) => {
    expect(ticks(schedule)).toBe(expected);
  });

  it('follows its zone through a change of daylight saving time', () => {
    expect(ticks('0 12 * * *', 'Europe/Paris', Date.UTC(2026, 2, 28))).toBe('03-28T11:00 03-29T10:00');
    const repeated = Date.UTC(2026, 9, 25, 1, 10);
    expect(read('*/30 * * * *', 'Europe/Paris')!.next(repeated)).toBeGreaterThan(repeated);
  });

  it('is never due on a day that does not exist', () => {
    expect(read('0 0 30 2 *')!.next(DEFAULT_START)).toBe(Infinity);
  });

  it('is not read if Kubernetes would not', () => {
    for (const text of ['* * * *', '0 0 L * *', '0 0 * * 7', '@every x']) expect(read(text)).toBeUndefined();
    expect(read('* * * * *', 'Mars/Olympus')).toBeUndefined();
  });

  it('has a mean period that takes in its quiet hours', () => {
    expect(read('* 9-10 * * *')!.meanPeriod).toBeCloseTo(12 * MINUTE);
    expect(read('@weekly')!.meanPeriod).toBeCloseTo(7 * 24 * HOUR);
  });

  it("gives a tick in its zone's time", () => {
    expect(localTimestamp(DEFAULT_START, undefined)).toBe('2026-01-01T00:00:00Z');
    expect(localTimestamp(DEFAULT_START, 'America/St_Johns')).toBe('2025-12-31T20:30:00-03:30');
  });
});
