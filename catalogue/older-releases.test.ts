import { expect, test } from 'vitest';
import { loadScenario } from '../manifests/load.ts';
import { search } from './testing.ts';

const cases = ['1.20', '1.25'].flatMap((release) => ['stateful', 'jobs', 'daemons'].map((name) => [release, name]));

test.each(cases)('the fields that %s drops raise no alarm in the %s scenario', async (kubernetes, name) => {
  const { scenario } = loadScenario([`${import.meta.dirname}/scenarios/sound/${name}.yaml`], { kubernetes });
  expect(await search(scenario, { runs: 5 })).toEqual([]);
});
