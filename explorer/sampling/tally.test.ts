import { expect, it } from 'vitest';
import { Tally } from './tally.ts';

function defaultRuns(stepCost) {
  const tally = new Tally({ target: 'races' });
  const lists = { exercised: [], excused: [], hits: [], failures: [] };
  while (tally.spent < 1) tally.add({ steps: 90, stepCost, outcome: 'rest', controllerConnected: true, ...lists });
  return tally.runs;
}

it('a program whose steps are dear gets fewer runs by default, down to a floor', () => {
  expect([1, 6, 20, 100].map(defaultRuns)).toEqual([1600, 1600, 517, 200]);
});
