import { expect, test } from 'vitest';
import { loadScenario } from '../../manifests/load.ts';
import { fairTask } from '../../model/client/agenda.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { MINUTE } from '../../model/objects/time.ts';
import { all, pod, workload } from '../../model/testing.ts';
import { ADVANCE, operationAction } from '../../model/transitions.ts';
import { settle } from '../../run/fair.ts';
import { modelLauncher } from '../../run/run.ts';
import { isServing } from '../workloads/survey.ts';
import { causes, check, nodes, rolling, web } from '../workloads/testing.ts';

function guarded(minimum, spec = {}, podOptions = {}) {
  const deployment = web(spec, podOptions);
  return {
    ...deployment,
    metadata: { ...deployment.metadata, annotations: { 'kubeweave/min-available': String(minimum) } },
  };
}

const budget = (minAvailable) => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name: 'web' },
  spec: { minAvailable, selector: { matchLabels: { app: 'web' } } },
});
const ROLL = ['settle', 'set image deploy/web main=app:2'];

test.each([
  ['Recreate', { strategy: { type: 'Recreate' } }],
  ['too large a maxUnavailable', rolling(0, 2)],
])('a rollout with %s takes a workload below its minimum', async (_name, spec) => {
  const findings = await check([...nodes(1), guarded(2, spec)], { lines: ROLL, runs: 2 });
  expect(causes(findings)).toEqual(['min-available rollout']);
  expect(findings[0].message).toMatch(
    /^Deployment web fell to 1 ready pod, below its minimum of 2, when replicaset-controller deleted Pod web-/,
  );
  expect(findings[0].remedy).toMatch(/maxUnavailable of at most 1/);
});

test('a controller that takes one pod too many breaks a minimum that the stock one keeps', async () => {
  const objects = [...nodes(1), guarded(3)];
  expect(await check(objects, { lines: ROLL })).toEqual([]);
  const broken = { deployment: { maxUnavailable: () => 1 } };
  expect(causes(await check(objects, { lines: ROLL, broken }))).toContain('min-available rollout');
});

test('a drain needs a disruption budget', async () => {
  const objects = [...nodes(2), guarded(2)];
  const options = { faults: ['drain'], runs: 10 };
  const findings = await check(objects, options);
  expect(causes(findings)).toEqual(['min-available eviction']);
  expect(findings[0].message).toMatch(/when a drain evicted Pod web-/);
  expect(findings[0].remedy).toBe('Add a PodDisruptionBudget with minAvailable: 2.');
  expect(await check([...objects, budget(2)], { ...options, faults: ['drain', 'rollout'] })).toEqual([]);
});

test('preemption and scaling down are judged', async () => {
  const objects = [...nodes(1), guarded(3, {}, { cpu: '1' })];
  const scaled = await check(objects, { lines: ['settle', 'scale deploy/web --replicas=2'], runs: 1 });
  expect(causes(scaled)).toEqual(['min-available scaled-down']);
  const critical = pod('critical', { cpu: '2', priorityClassName: 'system-cluster-critical' });
  const preempted = await check(objects, { lines: ['settle', critical], runs: 1 });
  expect(causes(preempted)).toContain('min-available preemption');
});

test('pods that a fault crashes or deletes are excused, and so is a rollout that they disturb', async () => {
  const faults = ['pod-delete', 'pod-crash', 'rollout', 'reply-lost'];
  expect(await check([...nodes(2), guarded(3)], { faults, runs: 20 })).toEqual([]);
});

test("the user's own delete is judged, and judging begins again once the workload is whole", async () => {
  const lines = ['settle', 'delete pod -l app=web', ...ROLL];
  const findings = await check([...nodes(1), guarded(3, rolling(0, 1))], { lines, runs: 2 });
  expect(causes(findings)).toEqual(['min-available pod-lost', 'min-available rollout']);
});

test('a budget that forgets an eviction because its cache lags is a fault, not a finding', async () => {
  const objects = [...nodes(1), guarded(2), budget(2)];
  const { scenario } = loadScenario([{ objects }], { steps: [{ do: 'drain node-1' }], properties: ['min-available'] });
  const run = await modelLauncher()(scenario)();
  const { world } = run;
  await settle(run);
  await run.apply(operationAction(world)!);
  for (const end = world.now + 3 * MINUTE; world.now < end;) {
    const task = fairTask(world.agenda, ({ lane }) => lane !== 'controller-manager Pod');
    if (!(await run.apply(task ? actionOf(task) : ADVANCE))) break;
  }
  expect(all(world, 'Pod').filter(isServing)).toHaveLength(1);
  expect([...run.findings.values()]).toEqual([]);
});

function guardedKind(kind, minimum, spec = {}) {
  const object = workload(kind, 'web', spec);
  return { ...object, metadata: { ...object.metadata, annotations: guarded(minimum).metadata.annotations } };
}

test.each([
  ['DaemonSet', {}, 'rollout restart ds/web', 'Use RollingUpdate with maxUnavailable 0 and a maxSurge of 1 or more.'],
  ['StatefulSet', { replicas: 2 }, 'rollout restart sts/web', expect.stringMatching(/^Run at least 3 replicas/)],
  [
    'Deployment',
    { replicas: 2 },
    'drain node-1',
    expect.stringMatching(/minAvailable: 2, and run at least 3 replicas/),
  ],
])('the remedy for a %s with no pod to spare is one that it can take', async (kind, spec, line, remedy) => {
  const findings = await check([...nodes(2), guardedKind(kind, 2, spec)], { lines: ['settle', line], runs: 1 });
  expect(findings).toMatchObject([{ property: 'min-available', remedy }]);
});

test('a node that a fault took before its daemon pod was ready is not held against a rollout', async () => {
  const options = { faults: ['node-delete', 'node-loss'], lines: ['wait 2m', 'rollout restart ds/web'], runs: 60 };
  expect(await check([...nodes(3), guardedKind('DaemonSet', 2)], options)).toEqual([]);
});

test('a Parallel StatefulSet rolls while a lower ordinal is not ready, and an ordered one waits', async () => {
  const addFirst = `patch sts/web -p '{"spec":{"replicas":3,"ordinals":{"start":0}}}'`;
  const lines = ['settle', 'cordon node-1', 'settle', addFirst, 'settle', 'rollout restart sts/web'];
  const roll = async (podManagementPolicy) => {
    const set = guardedKind('StatefulSet', 2, { replicas: 2, ordinals: { start: 1 }, podManagementPolicy });
    return causes(await check([...nodes(1), set], { lines, runs: 1 })).filter((each) => each.startsWith('min-'));
  };
  expect(await roll('Parallel')).toEqual(['min-available parallel-rollout']);
  expect(await roll('OrderedReady')).toEqual([]);
});
