import fc from 'fast-check';
import { expect, test } from 'vitest';
import { firingTime } from './process.ts';

const times = fc.integer({ min: 0, max: 1e9 });

test('a timer fires after it is due, and at most a quarter late', () => {
  fc.assert(
    fc.property(times, (due) => firingTime(due) > due && firingTime(due) <= 1.25 * due + 2),
    { seed: 1 },
  );
  expect([500, 30_000, 60_000, Infinity].map(firingTime)).toEqual([501, 30_001, 60_001, Infinity]);
});

test('an earlier timer does not make it fire later', () => {
  fc.assert(
    fc.property(times, times, (a, b) => firingTime(Math.min(a, b)) <= firingTime(Math.max(a, b))),
    { seed: 1 },
  );
});
