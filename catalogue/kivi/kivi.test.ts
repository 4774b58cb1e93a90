import { describe, expect, it } from 'vitest';
import { loadScenario } from '../../manifests/load.ts';
import { nodesOf } from '../../model/environment/size.ts';
import { explore, search } from '../testing.ts';
import { filesOf, kiviCases } from './cases.ts';
import { kiviFiles } from './files.ts';

const root = `${import.meta.dirname}/../..`;
const CAUSES = {
  k1: 'overshoot',
  k2: 'replicas-dropped',
  k3: expect.stringMatching(/^unschedulable/),
  k4: 'failed:Evicted',
  k5: 'deleted:descheduler',
  k6: 'eviction',
  k7: 'deleted:taint-eviction-controller',
  k8: 'deleted:descheduler',
};

it("keeps the files of Kivi's cases up to date (npm run update)", () => {
  for (const { written, current } of kiviFiles(root)) expect(written).toBe(current);
});

describe.each(kiviCases)('$id', ({ id, breaks }) => {
  const load = (file) => loadScenario([`${root}/catalogue/scenarios/kivi/${id}/${file}`]).scenario;

  it(`breaks ${breaks} with no flags`, async () => {
    const findings = await search(load('bad.yaml'), { runs: 20, failFast: true });
    expect(findings).toMatchObject([{ property: breaks, cause: CAUSES[id.slice(0, 2)] }]);
  });

  it(`passes once it is mended, with ${breaks} still exercised`, async () => {
    const { tally, counterexamples } = await explore(load('good.yaml'), { runs: 6 });
    expect(counterexamples.map(({ finding }) => finding.message)).toEqual([]);
    expect([tally.undecided, tally.exercised.has(breaks)]).toEqual([0, true]);
  });
});

it('shrinks a loop on ten nodes to its miniature, and still blames the descheduler', async () => {
  const text = filesOf(kiviCases[7]!, 10)['bad.yaml']!;
  const [found] = (await explore(loadScenario([{ text }]).scenario, { runs: 1, shrunk: true })).counterexamples;
  expect([found.finding.cause, nodesOf(found.scenario).length]).toEqual(['deleted:descheduler', 3]);
});
