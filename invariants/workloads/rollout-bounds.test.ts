import { expect, test } from 'vitest';
import { causes, check, nodes, rolling, web } from './testing.ts';

const objects = [...nodes(1), web({ replicas: 4, ...rolling('30%', '30%') })];

test('the stock controller keeps to its bounds through rollovers and scaling', async () => {
  const lines = ['scale deploy/web --replicas=6', 'scale deploy/web --replicas=3'];
  expect(await check(objects, { faults: ['rollout'], lines, runs: 10 })).toEqual([]);
});

test('a rollover spends the pods of a stale status only with the upstream defect', async () => {
  const small = [...nodes(1), web({ replicas: 2, ...rolling(1, 1) })];
  const options = {
    lines: ['settle', 'set image deploy/web main=app:2', 'set image deploy/web main=app:3'],
    runs: 150,
  };
  expect(await check(small, options)).toEqual([]);
  const findings = await check(small, { ...options, bugs: ['rollover-counts-stale-pods'], failFast: true });
  expect(causes(findings)).toEqual(['rollout-bounds max-unavailable']);
});

test.each([
  ['max-surge', { maxSurge: () => 3 }, /from 0 to 3, which makes 7 in all, above 4 replicas plus maxSurge 2/],
  [
    'max-unavailable',
    { maxUnavailable: () => 2 },
    /from 4 to 2, .* leaves 2 available, below 4 replicas less maxUnavailable 1/,
  ],
])('a controller that is one out breaks %s', async (cause, deployment, message) => {
  const lines = ['settle', 'set image deploy/web main=app:2'];
  const findings = await check(objects, { lines, broken: { deployment }, runs: 1 });
  expect(causes(findings)).toEqual([`rollout-bounds ${cause}`]);
  expect(findings[0].message).toMatch(message);
});
