// One seed of `npm run bench:catalogue`.
import { expect, it } from 'vitest';
import { catalogue } from './catalogue.ts';
import { findAgain, search } from './testing.ts';

it.each(catalogue)('$id breaks $breaks within the default budget', async (failure) => {
  const { scenario, runs } = await findAgain(failure, false);
  if (failure.status === 'defect') expect(await search(scenario, { bugs: [], runs: runs + 150 })).toEqual([]);
});
