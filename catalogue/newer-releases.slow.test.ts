import { expect, test } from 'vitest';
import { loadScenario } from '../manifests/load.ts';
import { search } from './testing.ts';

const found = async (path, kubernetes, runs) => {
  const { scenario } = loadScenario([`${import.meta.dirname}/scenarios/${path}.yaml`], { kubernetes });
  return (await search(scenario, { runs, failFast: true })).map(({ property }) => property);
};

test.each([
  ['deleted-pod-stays-assumed', '1.34', '1.35', 'deleted-pods-released'],
  ['expired-expectations-add-pods', '1.35', '1.36', 'no-excess-replicas'],
])('%s is found in %s, and not in %s', async (name, last, mended, property) => {
  expect(await found(`stock/${name}`, last, 300)).toEqual([property]);
  expect(await found(`stock/${name}`, mended, 150)).toEqual([]);
});

test.each(['stateful', 'jobs', 'daemons', 'autoscaled'])('the %s scenario is sound in 1.38', async (name) => {
  expect(await found(`sound/${name}`, '1.38', 5)).toEqual([]);
});
