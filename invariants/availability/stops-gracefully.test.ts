import { expect, test } from 'vitest';
import { findings, listening, service, web } from './testing.ts';

const causes = async (objects) =>
  (await findings(objects, { properties: ['stops-gracefully'], runs: 20 })).map(({ cause }) => cause);

test.each([
  ['may exit on SIGTERM', [web(2), service()], ['stops-early']],
  ['is behind a headless Service', [web(2), service('web', { clusterIP: 'None' })], []],
])('a pod that %s', async (_name, objects, expected) => {
  expect(await causes(objects)).toEqual(expected);
});
