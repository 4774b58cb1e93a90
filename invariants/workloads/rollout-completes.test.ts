import { expect, test } from 'vitest';
import { causes, check, nodes, onePerNode, rolling, web } from './testing.ts';

const BAD_TEMPLATE = `patch deploy/web -p '{"spec":{"template":{"metadata":{"annotations":{"kubeweave/run":"never-ready"}}}}}'`;

test('a surge pod with no free node deadlocks the rollout, unless an old pod may go first', async () => {
  const options = { faults: ['rollout'], runs: 8 };
  const findings = await check([...nodes(3), web({}, onePerNode)], options);
  expect(causes(findings)).toEqual(['rollout-completes unschedulable-pod-affinity']);
  expect(findings[0].message).toMatch(/with maxSurge 1 and maxUnavailable 0 none of its [23] old pods may go first/);
  expect(findings[0].remedy).toMatch(/set maxUnavailable to 1/);
  expect(await check([...nodes(3), web(rolling(0, 1), onePerNode)], options)).toEqual([]);
});

test.each([
  ['RollingUpdate', {}],
  ['Recreate', { strategy: { type: 'Recreate' } }],
])('a bad template is the fault of the rollout alone, under %s', async (_name, spec) => {
  const findings = await check([...nodes(1), web(spec)], { lines: ['settle', BAD_TEMPLATE] });
  expect(causes(findings)).toEqual(['rollout-completes never-ready']);
});

test('a paused rollout is not stuck', async () => {
  const lines = ['settle', BAD_TEMPLATE, 'settle', 'rollout pause deploy/web'];
  expect(await check([...nodes(1), web()], { lines })).toEqual([]);
});

test('Recreate waits for ever for a pod on a node that is off', async () => {
  const lines = ['settle', 'poweroff node-1', 'set image deploy/web main=app:2'];
  const pinned = { nodeSelector: { 'kubernetes.io/hostname': 'node-1' } };
  const findings = await check([...nodes(2), web({ strategy: { type: 'Recreate' } }, pinned)], { lines, runs: 3 });
  expect(causes(findings)).toEqual(['rollout-completes stuck-terminating']);
});

test('a controller that leaves no room on either side never rolls', async () => {
  const broken = { deployment: { maxUnavailable: () => 0 } };
  const findings = await check([...nodes(1), web(rolling(0, '25%'))], { faults: ['rollout'], broken });
  expect(causes(findings)).toEqual(['rollout-completes not-woken']);
});

test('scaling to the size of the old set stalls the rollout only with the upstream defect', async () => {
  const objects = [...nodes(1), web({ replicas: 2, ...rolling(0, 1) })];
  const options = { lines: ['settle', 'set image deploy/web main=app:2', 'scale deploy/web --replicas=1'], runs: 20 };
  expect(await check(objects, options)).toEqual([]);
  const findings = await check(objects, { ...options, bugs: ['scale-stalls-rollout'], failFast: true });
  expect(causes(findings)).toEqual(['rollout-completes scaling-never-ends']);
});
