import { expect, test } from 'vitest';
import { type Mistake, mistakes } from './mistakes.ts';
import { searchShop } from './search.ts';

test.each(Object.keys(mistakes) as Mistake[])(
  '%s is found with nothing written',
  { timeout: 300_000 },
  async (mistake) => {
    expect((await searchShop(mistake, 1)).isFound).toBe(true);
  },
);

test(
  'the mended operator passes every planned run, and each property has judged it',
  { timeout: 300_000 },
  async () => {
    const { tally } = await searchShop(undefined, 1, { runs: 300 });
    expect([...tally.failures.values()].map(({ finding }) => finding.message)).toEqual([]);
    expect(tally.runs).toBeGreaterThanOrEqual(tally.needs.runs);
    for (const id of Object.values(mistakes)) expect(tally.exercised.get(id), id).toBeGreaterThan(0);
  },
);
