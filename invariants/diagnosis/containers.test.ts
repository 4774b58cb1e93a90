import { expect, test } from 'vitest';
import { findings, web } from '../availability/testing.ts';

test('an init container that never ends may be meant as a sidecar', async () => {
  const workload = web(1, {}, { initContainers: [{ name: 'proxy', image: 'proxy:1' }] });
  workload.spec.template.metadata.annotations = { 'kubeweave/run.proxy': 'forever' };
  const options = { properties: ['replicas-converge'], faults: ['none'], runs: 1 };
  expect(await findings([workload], options)).toMatchObject([
    { cause: 'init-never-ends', remedy: expect.stringContaining('make it a sidecar') },
  ]);
});
