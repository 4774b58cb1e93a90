// One seed of `npm run bench:catalogue`.
import { expect, it } from 'vitest';
import { catalogue } from './catalogue.ts';
import { findAgain, search } from './testing.ts';

it.each(catalogue)('$id breaks $breaks within the default budget', async (failure) => {
  const { scenario, runs, found } = await findAgain(failure, false);
  if (failure.status !== 'defect') return;
  // Stock Kubernetes loses a wake-up too, when a pod comes and goes inside the gap of a broken watch.
  const needsNoGap = failure.breaks === 'no-lost-wakeup' && !found.actions.some(({ verb }) => verb === 'watch-break');
  const faults = scenario.faults.filter((id) => !(needsNoGap && id === 'watch-break'));
  expect(await search(scenario, { bugs: [], faults, runs: runs + 150 })).toEqual([]);
});
