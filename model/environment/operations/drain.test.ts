import { expect, test } from 'vitest';
import { budget, parseLines, runLines, twoNodes } from '../../../manifests/lines/testing.ts';
import { modelLauncher } from '../../../run/run.ts';
import { runSimulation } from '../../../run/simulate.ts';
import { fork } from '../../fork.ts';
import { all, boot, node, pod, request, scenario, settle, workload } from '../../testing.ts';
import { apply, fairAction, operationAction } from '../../transitions.ts';

/** Pods that go to node-1 while they can. */
const affinity = {
  nodeAffinity: {
    preferredDuringSchedulingIgnoredDuringExecution: [
      {
        weight: 100,
        preference: { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: ['node-1'] }] },
      },
    ],
  },
};
const web = (replicas, options = {}) => workload('Deployment', 'web', { replicas }, { affinity, ...options });
const cluster = (...objects) => [...twoNodes, ...objects];
const placement = (world) => all(world, 'Pod').map(({ spec }) => spec.nodeName);
const endings = (facts) => facts.filter(({ type }) => type === 'drain-ended');
const evictions = (facts) =>
  facts.filter((fact) => fact.type === 'request' && fact.request.verb === 'evict').map(({ reply }) => reply.code);

test('a drain cordons, and evicts as fast as the budget allows', () => {
  const { world, facts, get } = runLines(cluster(web(2), budget('web', { minAvailable: 1 })), ['drain node-1']);
  expect(evictions(facts).filter((code, index, codes) => code !== codes[index - 1])).toEqual([201, 429, 201]);
  expect(placement(world)).toEqual(['node-2', 'node-2']);
  expect(get('Node', 'node-1').spec.unschedulable).toBe(true);
  expect(endings(facts)).toMatchObject([{ node: 'node-1', problems: [] }]);
});

test.each([
  ['daemonset', workload('DaemonSet', 'agent'), '--ignore-daemonsets', 1],
  [
    'emptydir',
    workload('ReplicaSet', 'cache', {}, { affinity, volumes: [{ name: 'tmp', emptyDir: {} }] }),
    '--delete-emptydir-data',
    2,
  ],
  ['unmanaged', pod('solo', { affinity }), '--force', 2],
])('a %s pod stops the drain before any eviction, unless it has its flag', (reason, object, flag, evicted) => {
  const refused = runLines(cluster(web(1), object), ['drain node-1']).facts;
  expect([evictions(refused), endings(refused)[0].problems]).toMatchObject([[], [{ reason }]]);
  const { facts } = runLines(cluster(web(1), object), [`drain node-1 ${flag}`]);
  expect([evictions(facts).length, endings(facts)[0].problems]).toEqual([evicted, []]);
});

test('a blocked drain lets the world rest, and goes on when the budget allows', () => {
  const { world, facts } = runLines(cluster(web(1), budget('web', { minAvailable: 1 })), ['drain node-1'], {
    horizon: Infinity,
  });
  expect([evictions(facts), endings(facts), fairAction(world)]).toEqual([[429], [], undefined]);
  const copy = fork(world);
  request(world, { verb: 'delete', kind: 'PodDisruptionBudget', key: 'default/web' });
  request(copy, {
    verb: 'patch',
    kind: 'Deployment',
    key: 'default/web',
    patchType: 'merge',
    patch: { spec: { replicas: 2 } },
  });
  for (const each of [world, copy])
    expect(endings(settle(each, { horizon: Infinity }))).toMatchObject([{ problems: [] }]);
});

test('the next line waits until the drain has ended or is blocked at rest', () => {
  for (const replicas of [1, 2]) {
    const objects = cluster(web(replicas), budget('web', { minAvailable: 1 }));
    const world = boot(objects, { operations: parseLines(objects, ['drain node-1', 'uncordon node-1']) });
    settle(world);
    apply(world, operationAction(world)!);
    while (!operationAction(world)) apply(world, fairAction(world)!);
    expect(placement(world)).toEqual(replicas === 1 ? ['node-1'] : ['node-2', 'node-2']);
  }
});

test('--timeout gives up, and --disable-eviction asks no budget', () => {
  const objects = cluster(web(1), budget('web', { minAvailable: 1 }));
  expect(endings(runLines(objects, ['drain node-1 --timeout=30s']).facts)).toMatchObject([
    { problems: [{ reason: 'timeout' }] },
  ]);
  expect(placement(runLines(objects, ['drain node-1 --disable-eviction']).world)).toEqual(['node-2']);
});

test('nodes chosen by a selector are cordoned together and drained in turn', () => {
  const old = ['node-1', 'node-2'].map((name) => node(name, { labels: { pool: 'old' } }));
  const { world, facts } = runLines([...old, node('node-3'), web(3, { affinity: undefined })], ['drain -l pool=old']);
  expect(endings(facts).map((fact) => fact.node)).toEqual(['node-1', 'node-2']);
  expect([evictions(facts), placement(world)]).toEqual([
    [201, 201],
    ['node-3', 'node-3', 'node-3'],
  ]);
});

test('a simulation that ends with a drain sees it through', async () => {
  const annotations = { 'kubeweave/run': 'succeed', 'kubeweave/run-seconds': '60' };
  const task = pod('task', { labels: { app: 'task' }, annotations, affinity, restartPolicy: 'Never' });
  const objects = cluster(task, budget('task', { minAvailable: 1 }));
  const run = await modelLauncher()(scenario(objects, { operations: parseLines(objects, ['drain node-1 --force']) }))();
  await runSimulation(run);
  expect(placement(run.world)).toEqual([]);
});

test('a drain waits out a namespace that is being deleted', () => {
  const trial = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'trial' } };
  const objects = cluster(trial, { ...pod('web', { affinity }), metadata: { name: 'web', namespace: 'trial' } });
  const world = boot(objects, { operations: parseLines(objects, ['drain node-1 --force']) });
  settle(world);
  request(world, { verb: 'delete', kind: 'Namespace', key: 'trial' });
  apply(world, operationAction(world)!);
  const facts = settle(world, { horizon: 60_000 });
  expect(evictions(facts)).toContain(403);
  expect(endings(facts)).toMatchObject([{ problems: [] }]);
});
