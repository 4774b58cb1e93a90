// A seeded slice of `npm run soak` and `npm run bench:catalogue`.
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { clusterProperties } from '../invariants/index.ts';
import { loadScenario } from '../manifests/load.ts';
import { nodesOf } from '../model/environment/size.ts';
import { catalogue } from './catalogue.ts';
import { explore, findAgain } from './testing.ts';

const folder = (name) => `${import.meta.dirname}/scenarios/${name}`;

describe('the stock model', () => {
  const exercised = new Set<string>();

  it.each(readdirSync(folder('sound')))('passes %s', async (file) => {
    const { scenario } = loadScenario([folder(`sound/${file}`)]);
    const { tally, counterexamples } = await explore(scenario, { runs: 24 });
    expect(counterexamples.map(({ finding }) => finding.message)).toEqual([]);
    expect(tally.undecided).toBe(0);
    for (const id of scenario.properties) if (tally.exercised.has(id)) exercised.add(id);
  });

  it('has had every property of the cluster exercised by then', () => {
    // One that is off by default is exercised by its own failure.
    const broken = catalogue.map(({ breaks }) => breaks);
    const idle = clusterProperties.filter(
      ({ id, offByDefault }) => !exercised.has(id) && !(offByDefault && broken.includes(id)),
    );
    expect(idle.map(({ id }) => id)).toEqual([]);
  });
});

const SMALL = [
  ...['assumed-pod-expiry', 'failed-bind-stays-assumed', 'node-delete-drops-pods', 'uid-change-as-update'],
  ...['replace-loses-delete', 'tombstone-ignored', 'unfiltered-pod-watch', 'release-on-deletion-timestamp'],
];

// saved.test.ts replays every known failure, and catalogue.slow.test.ts searches for the rest.
it.each(catalogue.filter(({ id }) => SMALL.includes(id)))('$id is found, shrinks and replays', async (failure) => {
  const { found } = await findAgain(failure, true);
  expect(nodesOf(found.scenario).length).toBeLessThanOrEqual(2);
  expect(found.finding.length).toBeLessThanOrEqual(40);
});
