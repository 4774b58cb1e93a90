import { expect, test } from 'vitest';
import { explore } from '../../catalogue/testing.ts';
import { argoRollout, nodePool } from '../../model/addons/testing.ts';
import { node, workload } from '../../model/testing.ts';
import { annotated, budget, findings, preferring, scenarioOf, service, web, ZONE, zoned } from './testing.ts';

const HOST = 'kubernetes.io/hostname';

function survive(hazard, objects, options = {}) {
  return findings([service(), ...objects], {
    survive: [hazard],
    properties: ['stays-available'],
    faults: ['none'],
    runs: 10,
    ...options,
  });
}

const huddled = web(2, {}, preferring(HOST, 'node-1'));
const atLeast = (count, object) => annotated(object, { 'kubeweave/min-available': String(count) });

test.each([
  [
    'drain',
    'one replica',
    [web(1)],
    'single-replica',
    /^Service web has a single replica, so it never could survive a drain/,
  ],
  [
    'drain',
    'one replica that a budget holds',
    [web(1), budget({ minAvailable: 1 })],
    'single-replica',
    /keeps the drain from ending/,
  ],
  ['drain', 'two on a node', [huddled], 'eviction', /Add a PodDisruptionBudget with minAvailable: 1/],
  [
    'drain',
    'a loose budget',
    [atLeast(5, web(6)), budget({ maxUnavailable: 2 })],
    'eviction',
    /Tighten PodDisruptionBudget web/,
  ],
  [
    'node-loss',
    'two on a node',
    [huddled, budget({ minAvailable: 1 })],
    'one-node',
    /2 of its 2 pods were on that node/,
  ],
  ['node-loss', 'a high minimum', [atLeast(5, web(6))], 'few-for-node', /Run 8 or more replicas/],
  [
    'zone-loss',
    'two in a zone',
    [web(2, {}, preferring(ZONE, 'a')), ...zoned('a1', 'a2', 'b1')],
    'one-zone',
    /topology.kubernetes.io\/zone/,
  ],
  ['zone-loss', 'a cluster in one zone', [web(2), ...zoned('a1', 'a2')], 'only-zone', /depends on zone a/],
  ['drain', 'a cluster of one node', [web(2), ...zoned('a1')], 'only-node', /depends on node a1/],
  ['rollout', 'Recreate', [web(2, { strategy: { type: 'Recreate' } })], 'rollout', /Use RollingUpdate/],
  [
    'rollout',
    'a StatefulSet of one',
    [workload('StatefulSet', 'web')],
    'single-replica',
    /never could survive a rollout/,
  ],
  [
    'rollout',
    'one replica that may be unavailable',
    [web(1, { strategy: { rollingUpdate: { maxUnavailable: 1 } } })],
    'rollout',
    /maxUnavailable 0/,
  ],
  [
    'rollout',
    'a slow start without a probe',
    [web(2, {}, { annotations: { 'kubeweave/startup-seconds': '20' } })],
    'no-probe',
    /readinessProbe/,
  ],
])('%s is not survived by %s', async (hazard, _name, objects, cause, text) => {
  const found = await survive(hazard, objects);
  expect(found.map((each) => each.cause)).toEqual([cause]);
  expect(`${found[0].message} ${found[0].remedy}`).toMatch(text);
});

test.each([
  ['all', 'three replicas', [web(3), budget({ maxUnavailable: 1 })]],
  [
    'all',
    'a StatefulSet with a Service for one of its pods',
    [
      workload('StatefulSet', 'web', { replicas: 2 }),
      service('web-0', { selector: { 'statefulset.kubernetes.io/pod-name': 'web-0' } }),
    ],
  ],
  ['rollout', 'one replica', [web(1)]],
  ['drain', 'two on a node with a budget', [huddled, budget({ minAvailable: 1 })]],
  ['drain', 'a workload whose minimum is 0', [atLeast(0, web(1))]],
])('%s is survived by %s', async (hazard, _name, objects) => {
  expect(await survive(hazard, objects)).toEqual([]);
});

test("the user's steps are judged only when asked for", async () => {
  const steps = ['settle', 'poweroff node-1', 'poweroff node-2', 'poweroff node-3'];
  expect(await survive('steps', [web(3)], { steps })).toMatchObject([
    { message: expect.stringContaining('lost power') },
  ]);
  expect(await survive('rollout', [web(3)], { steps })).toEqual([]);
});

test('draining one node after the other needs a budget', async () => {
  const objects = [web(2, {}, preferring(ZONE, 'a')), ...zoned('a1', 'a2', 'b1')];
  const options = { steps: ['drain a1 a2'], runs: 4 };
  expect(await survive('steps', objects, options)).toMatchObject([{ cause: 'eviction' }]);
  expect(await survive('steps', [...objects, budget({ minAvailable: 1 })], options)).toEqual([]);
});

test("a workload's Services are one finding", async () => {
  const found = await survive('drain', [web(1), service('peers', { clusterIP: 'None' })]);
  expect(found).toMatchObject([
    { message: expect.stringMatching(/^Service web .* The same goes for Service peers\.$/) },
  ]);
});

test('daemons survive a drain, although the search has none to try', async () => {
  const { tally, counterexamples } = await explore(
    scenarioOf([workload('DaemonSet', 'web'), service()], { survive: ['drain'] }),
    { runs: 1 },
  );
  expect([counterexamples, tally.exercised.get('stays-available')]).toEqual([[], 1]);
});

test('a Service can accept its own downtime', async () => {
  const accepting = annotated(service(), { 'kubeweave/accept': 'stays-available' });
  expect(await survive('drain', [web(1), accepting])).toMatchObject([
    { accepted: true, object: 'Service/default/web' },
  ]);
});

test.each([
  [{ survive: ['drian'] }, /--survive: .*drain/],
  [{ survive: ['steps'] }, /no steps to survive/],
  [{ survive: ['zone-loss'] }, /no zone to lose/],
  [{ survive: ['all'], maxFaults: 0 }, /--max-faults 0/],
])('%j could judge nothing, and is refused', (options, message) => {
  expect(() => scenarioOf([web(1), service(), node('bare')], options)).toThrow(message);
});

test('the only node can be drained if Karpenter adds another in time', async () => {
  const objects = [web(2), nodePool(), ...zoned('a1')];
  expect(await survive('drain', objects, { runs: 4 })).toMatchObject([{ cause: 'eviction' }]);
  expect(await survive('drain', [...objects, budget({ minAvailable: 1 })], { runs: 4 })).toEqual([]);
});

test("a blue-green Rollout's preview Service is meant to be empty for a while", async () => {
  const rollout = argoRollout({ blueGreen: { activeService: 'web', previewService: 'next' } }, { replicas: 2 });
  const next = {
    ...rollout,
    spec: { ...rollout.spec, template: web(2, {}, { annotations: { version: '2' } }).spec.template },
  };
  const options = { steps: ['settle', [next]], properties: ['service-has-endpoints'], runs: 4 };
  expect(await survive('steps', [rollout, service('next')], options)).toEqual([]);
});

test('an upgrade that renames a workload is told as that', async () => {
  const slow = {
    containers: [
      { name: 'main', image: 'app:1', readinessProbe: { exec: { command: ['a'] }, initialDelaySeconds: 9 } },
    ],
  };
  const objects = [service(), { ...web(2, {}, slow), metadata: { name: 'shop' } }];
  const [{ cause, remedy }] = await survive('steps', [web(2)], {
    steps: ['settle', { upgrade: { objects } }],
    runs: 1,
  });
  expect([cause, remedy]).toEqual(['workload-deleted', expect.stringContaining('The steps delete Deployment web')]);
});

test('a shutdown is judged as the loss of its node', async () => {
  const [finding] = await survive('steps', [web(1)], { steps: ['settle', 'shutdown node-1'], nodes: 1, runs: 1 });
  expect(finding).toMatchObject({ cause: 'single-replica', message: expect.stringContaining('was shut down') });
});

test('a pod is not told to tolerate a node that is down', async () => {
  const options = {
    steps: ['settle', 'poweroff node-1', 'wait 2m', 'delete pod -l app=web --force'],
    nodes: 1,
    runs: 1,
  };
  const [finding] = await findings([web(1)], { ...options, properties: ['replicas-converge'], faults: ['none'] });
  expect(finding.remedy).toMatch(/^A node that it needs is down/);
});

test('a gate on an input with no Service is refused', () => {
  expect(() => scenarioOf([web(2)], { survive: ['all'] })).toThrow(/--survive: it judges Services/);
});
