import { expect, test } from 'vitest';
import { findings, listening, service, web } from './testing.ts';

const causes = async (objects) =>
  (await findings(objects, { properties: ['stops-gracefully'], faults: ['rollout'], runs: 2 })).map(
    ({ cause }) => cause,
  );

const sleeping = (seconds) => listening({ containerPort: 80 }, { lifecycle: { preStop: { sleep: { seconds } } } });

test.each([
  ['may exit on SIGTERM', [web(2), service()], ['stops-early']],
  ['sleeps first', [web(2, {}, sleeping(5)), service()], []],
  ['sleeps too briefly', [web(2, {}, sleeping(2)), service()], ['stops-early']],
  [
    'is killed in its sleep',
    [web(2, {}, { ...sleeping(1), terminationGracePeriodSeconds: 1 }), service()],
    ['short-grace'],
  ],
  ['says that it serves on', [web(2, {}, { annotations: { 'kubeweave/stop-seconds': '10' } }), service()], []],
  ['is behind a headless Service', [web(2), service('web', { clusterIP: 'None' })], []],
])('a pod that %s', async (_name, objects, expected) => {
  expect(await causes(objects)).toEqual(expected);
});
