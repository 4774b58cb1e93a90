import { expect, test } from 'vitest';
import { controllerLauncher } from '../../hosts/in-process/launcher.ts';
import { sampler } from '../../explorer/sampling/sampler.ts';
import { loadScenario } from '../../manifests/load.ts';

const FILE = 'examples/operator/operator.ts';

test('the example operator passes the first runs of its check', { timeout: 120_000 }, async () => {
  const { scenario } = loadScenario(['examples/operator'], { controller: FILE });
  const sample = sampler(await controllerLauncher(FILE, {}), scenario, 1);
  for (let index = 0; index < 8; index++) {
    const { outcome, failures, exercised } = await sample(index);
    expect([outcome, failures.map(({ finding }) => finding.message)]).toEqual(['rest', []]);
    expect(exercised).toContain('same-end-state');
  }
});
