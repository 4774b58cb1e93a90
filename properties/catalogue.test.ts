// A seeded slice of `npm run soak` and `npm run bench:defects`.
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { clusterProperties } from '../invariants/index.ts';
import { loadScenario } from '../manifests/load.ts';
import { defects } from '../model/defects/index.ts';
import { nodesOf } from '../model/environment/size.ts';
import { replayTrace } from '../traces/replay.ts';
import { createTrace } from '../traces/trace.ts';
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
    expect(clusterProperties.map(({ id }) => id).filter((id) => !exercised.has(id))).toEqual([]);
  });
});

describe.each(defects)('the defect $id', ({ id, breaks }) => {
  const load = (bugs) => loadScenario([folder(`bugs/${id}.yaml`)], { bugs, properties: [breaks] }).scenario;

  it(`breaks ${breaks} within the default budget, shrinks and replays`, async () => {
    const [found] = (await explore(load([id]), { runs: 'default', failFast: true, shrunk: true })).counterexamples;
    expect(found.finding.property).toBe(breaks);
    // Three pods of one name in turn, each on its own node.
    const [nodes, steps] = id === 'podgc-deletes-by-name' ? [3, 60] : [2, 40];
    expect(nodesOf(found.scenario).length).toBeLessThanOrEqual(nodes);
    // A rollout alone takes more steps than that.
    if (!breaks.startsWith('rollout-')) expect(found.finding.length).toBeLessThanOrEqual(steps);
    const trace = JSON.parse(JSON.stringify(createTrace(found, {} as any)));
    expect((await replayTrace(trace)).verdict).toBe('reproduced');
    const mended = { ...trace, scenario: { ...trace.scenario, bugs: [] } };
    expect((await replayTrace(mended, { loose: true })).verdict).not.toBe('reproduced');
  });
});
