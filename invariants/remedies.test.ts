import { expect, test } from 'vitest';
import { scenario } from '../model/testing.ts';
import { modelLauncher } from '../run/run.ts';
import { properties } from './index.ts';

test('every property gives a remedy, even for a violation that has none of its own', async () => {
  const run = await modelLauncher()(scenario([], { properties: properties.map(({ id }) => id) }))();
  for (const { id } of properties) run.report(id, { cause: 'any', message: '', involved: [] }, { kind: 'safety' });
  const remedied = [...run.findings.values()].filter(({ remedy }) => remedy?.endsWith('.'));
  expect(remedied.map(({ property }) => property)).toEqual(properties.map(({ id }) => id));
});
