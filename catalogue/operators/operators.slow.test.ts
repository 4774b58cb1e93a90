import { describe, expect, test } from 'vitest';
import { shrink } from '../../explorer/shrinking/shrink.ts';
import { isDisturbance } from '../../run/schedule.ts';
import { patterns, searchPattern } from './index.ts';

const RUNS = 100;
const SLOW = 120_000;
const MESSAGES = {
  'intermediate-state': /storage of PersistentVolumeClaim data-db-0 is "10Gi", but "15Gi"/,
  'stale-state': /deletes StatefulSet db, which belongs to the live Database db/,
  'unobserved-state': /PersistentVolumeClaim data-db-1 exists/,
};

describe.each(patterns)('$id', { timeout: SLOW }, (pattern) => {
  test('is found with no schedule given, and shrunk to one fault at most', async () => {
    const { tally, launcher, scenario } = await searchPattern(pattern, 'faulty', 1, { failFast: true });
    expect(tally.failures.size).toBe(1);
    const [failure] = tally.failures.values();
    expect(failure!.run).toBeGreaterThan(0);
    const { finding, actions } = await shrink(launcher, { scenario, ...failure! });
    expect(finding).toMatchObject({ property: pattern.breaks, message: expect.stringMatching(MESSAGES[pattern.id]) });
    expect(actions.filter((action) => isDisturbance(action) && action.verb !== 'do').length).toBeLessThanOrEqual(1);
  });

  test('is not found in the mended operator', async () => {
    const { tally } = await searchPattern(pattern, 'mended', 1, { runs: RUNS });
    expect([...tally.failures.values()].map(({ finding }) => finding.message)).toEqual([]);
    expect(tally.exercised.get(pattern.breaks)).toBeGreaterThan(0);
  });
});
