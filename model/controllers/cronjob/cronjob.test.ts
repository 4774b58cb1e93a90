import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../objects/time.ts';
import { all, boot, request, settle, wait } from '../../testing.ts';
import { apply, HOLD } from '../../transitions.ts';
import { creationTimes, cronJob, names, nodes, only, patch, writes } from '../job/testing.ts';
import { jobFor } from './cronjob.ts';

function ran(duration, ...options) {
  const world = boot([...nodes(1), cronJob(...options)]);
  const facts = wait(world, duration + 5 * SECOND);
  return { world, facts, starts: creationTimes(world, facts, 'Job') };
}

const activeCount = (world) => only(world, 'CronJob').status.active?.length ?? 0;

describe('a CronJob', () => {
  it('starts a Job each minute, named after that minute, and keeps three that succeeded', () => {
    const { world, starts } = ran(5 * MINUTE);
    expect(starts).toEqual([60, 120, 180, 240, 300]);
    const zero = world.config.scenario.start / MINUTE;
    expect(names(world, 'Job')).toEqual([3, 4, 5].map((minute) => `work-${zero + minute}`));
    expect(all(world, 'Pod')).toHaveLength(3);
    expect(only(world, 'CronJob').status).toEqual({
      lastScheduleTime: '2026-01-01T00:05:00Z',
      lastSuccessfulTime: '2026-01-01T00:05:01Z',
    });
  });

  it('keeps one that failed', () => {
    expect(all(ran(3 * MINUTE, {}, { run: 'fail' }, { backoffLimit: 0 }).world, 'Job')).toHaveLength(1);
  });

  it('with Allow, lets Jobs overlap', () => {
    expect(activeCount(ran(4 * MINUTE, {}, { seconds: 150 }).world)).toBe(3);
  });

  it('with Forbid, skips the tick and starts the missed Job a second after the earlier one ends', () => {
    expect(ran(4 * MINUTE, { concurrencyPolicy: 'Forbid' }, { seconds: 80 }).starts).toEqual([60, 141, 222]);
  });

  it('with Replace, deletes and then creates', () => {
    const { world, facts } = ran(2 * MINUTE, { concurrencyPolicy: 'Replace' }, { seconds: 150 });
    const comings = writes(facts, 'Job').filter(({ previous, next }) => !previous || !next);
    expect(comings.map(({ next }) => (next ? 'create' : 'delete'))).toEqual(['create', 'delete', 'create']);
    expect(activeCount(world)).toBe(1);
  });

  it('skips a start that is later than startingDeadlineSeconds', () => {
    const spec = { concurrencyPolicy: 'Forbid', startingDeadlineSeconds: 10 };
    expect(ran(5 * MINUTE, spec, { seconds: 80 }).starts).toEqual([60, 180, 300]);
  });

  it('starts nothing while suspended, and then only the latest of over a hundred missed ticks', () => {
    const { world, starts } = ran(3 * HOUR, { suspend: true });
    expect([starts, world.timers]).toEqual([[], []]);
    patch(world, 'CronJob', 'work', { spec: { suspend: false } });
    settle(world);
    expect(all(world, 'Job')).toHaveLength(1);
    expect(only(world, 'CronJob').status.lastScheduleTime).toBe('2026-01-01T03:00:00Z');
  });

  it('follows a new schedule', () => {
    const { world } = ran(MINUTE, { schedule: '@daily' });
    patch(world, 'CronJob', 'work', { spec: { schedule: '*/5 * * * *' } });
    expect(creationTimes(world, wait(world, 10 * MINUTE), 'Job')).toEqual([300, 600]);
  });

  it('records a Job that it made but failed to note, and makes no second', () => {
    const { world } = ran(0, { concurrencyPolicy: 'Forbid' }, { run: 'forever' });
    const object = jobFor(only(world, 'CronJob'), world.config.scenario.start + MINUTE);
    request(world, { verb: 'create', kind: 'Job', object });
    wait(world, 3 * MINUTE);
    expect([activeCount(world), all(world, 'Job').length]).toEqual([1, 1]);
  });

  it.each([
    ['quick Jobs', {}, {}, 2],
    ['Jobs that overlap', {}, { seconds: 150 }, 4],
    ['a Job that blocks the rest', { concurrencyPolicy: 'Forbid' }, { run: 'forever' }, 1],
    ['a deadline that is always missed', { startingDeadlineSeconds: 0 }, {}, 0],
  ])('lets a run end with %s', (_, spec, pod, jobs) => {
    const world = boot([...nodes(1), cronJob(spec, pod)]);
    apply(world, HOLD);
    expect(creationTimes(world, settle(world, { horizon: Infinity }), 'Job')).toHaveLength(jobs);
  });
});
