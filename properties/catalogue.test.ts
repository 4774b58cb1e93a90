// A seeded slice of `npm run soak` and `npm run bench:catalogue`.
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { clusterProperties } from '../invariants/index.ts';
import { loadScenario } from '../manifests/load.ts';
import { nodesOf } from '../model/environment/size.ts';
import { replayTrace } from '../traces/replay.ts';
import { createTrace } from '../traces/trace.ts';
import { catalogue, loadFailure } from './catalogue.ts';
import { explore } from './testing.ts';

const folder = (name) => `${import.meta.dirname}/scenarios/${name}`;

describe('the stock model', () => {
  const exercised = new Set<string>();

  it.each(readdirSync(folder('sound')))('passes %s', async (file) => {
    const { scenario } = loadScenario([folder(`sound/${file}`)]);
    const { tally, counterexamples } = await explore(scenario, { runs: 40 });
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

// Shrinking them all takes too long here. saved.test.ts replays each one's shrunk trace.
it.each(catalogue)('$id breaks $breaks within the default budget, and replays', async (failure) => {
  const { scenario } = loadFailure(failure);
  const shrunk = SMALL.includes(failure.id);
  const [found] = (await explore(scenario, { runs: 'default', failFast: true, shrunk })).counterexamples;
  expect(found?.finding.property).toBe(failure.breaks);
  if (shrunk) {
    expect(nodesOf(found.scenario).length).toBeLessThanOrEqual(2);
    expect(found.finding.length).toBeLessThanOrEqual(40);
  }
  const trace = JSON.parse(JSON.stringify(createTrace(found, {} as any)));
  expect((await replayTrace(trace)).verdict).toBe('reproduced');
  if (failure.status !== 'defect') return;
  const mended = { ...trace, scenario: { ...trace.scenario, bugs: [] } };
  expect((await replayTrace(mended, { loose: true })).verdict).not.toBe('reproduced');
});
