import { expect, it } from 'vitest';
import { sampler } from '../explorer/sampling/sampler.ts';
import { loadScenario } from '../manifests/load.ts';
import { controllers } from '../model/controllers/index.ts';
import { modelLauncher } from '../run/run.ts';

it('every controller writes in one cluster, and each property that applies is exercised and holds', async () => {
  const { scenario } = loadScenario([`${import.meta.dirname}/scenarios/sound/whole-control-plane.yaml`]);
  const start = modelLauncher()(scenario);
  const [writers, exercised] = [new Set(), new Set()];
  const observer = ({ facts }) => facts.forEach(({ type, actor }) => type === 'write' && writers.add(actor));
  const sample = sampler(() => () => start(observer), scenario, 1);
  // A drain comes late in the sweep, behind every other fault of each workload.
  const isMissing = () => scenario.properties.some((id) => !exercised.has(id));
  for (let run = 0; run < 16 || (run < 120 && isMissing()); run++) {
    const summary = await sample(run);
    expect(summary).toMatchObject({ outcome: 'rest', failures: [] });
    summary.exercised.forEach((id) => exercised.add(id));
  }
  const idle = controllers.map(({ name }) => name).filter((name) => !writers.has(name));
  expect(idle).toEqual([]);
  expect(scenario.properties.filter((id) => !exercised.has(id))).toEqual([]);
});
