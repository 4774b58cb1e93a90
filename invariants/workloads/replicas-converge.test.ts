import { expect, test } from 'vitest';
import { forNotes, outcome } from '../../hosts/testing.ts';
import { isTerminal } from '../../model/objects/pod.ts';
import { pod, workload } from '../../model/testing.ts';
import { causes, check, nodes, onePerNode, web } from './testing.ts';

const run = (mode) => ({ annotations: { 'kubeweave/run': mode } });

test.each([
  ['unschedulable-resources', { cpu: '3' }, /2 of 3 pods ready: Pod web-\S+ cannot be scheduled \(0\/2 nodes/],
  ['never-ready', run('never-ready'), /0 of 3 pods ready: Pod web-\S+ runs but never becomes ready/],
  ['crash-looping', run('crash'), /keeps exiting/],
  ['create-refused', { priorityClassName: 'missing' }, /refuses the create \(.*missing/],
])(
  'a Deployment that never comes up is reported once, as %s, even if it is rolled',
  async (cause, podOptions, message) => {
    const options = { faults: ['rollout'], set: { 'assume-missing': 'false' } };
    const findings = await check([...nodes(2), web({}, podOptions)], options);
    expect(causes(findings)).toEqual([`replicas-converge ${cause}`]);
    expect(findings[0]).toMatchObject({ object: 'Deployment/default/web', message: expect.stringMatching(message) });
  },
);

test('a pod that tolerates its node being away for ever is not replaced', async () => {
  const objects = [
    ...nodes(2),
    web(
      { replicas: 1 },
      { nodeSelector: { 'kubernetes.io/hostname': 'node-1' }, tolerations: [{ operator: 'Exists' }] },
    ),
  ];
  const findings = await check(objects, { lines: ['settle', 'poweroff node-1'] });
  expect(causes(findings)).toEqual(['replicas-converge node-away']);
});

test('a ReplicaSet controller that counts evicted pods never replaces them', async () => {
  const objects = [...nodes(2), workload('ReplicaSet', 'web', { replicas: 2 }, onePerNode)];
  const options = { lines: ['settle', 'pressure node-1 disk', 'wait 30s', 'pressure node-1 off'], runs: 2 };
  expect(await check(objects, options)).toEqual([]);
  const broken = { replicaSet: { counts: (pod) => !pod.metadata.deletionTimestamp } };
  expect(causes(await check(objects, { ...options, broken }))).toContain('replicas-converge not-woken');
});

test('a status that counts a terminating pod is untrue', async () => {
  const set = workload('ReplicaSet', 'web', { replicas: 1 });
  set.spec.template.metadata = { ...set.spec.template.metadata, finalizers: ['example.com/hold'] } as any;
  const lines = ['settle', 'scale rs/web --replicas=0'];
  expect(await check([...nodes(1), set], { lines })).toEqual([]);
  const broken = { replicaSet: { counts: (pod) => !isTerminal(pod) || pod.metadata.deletionTimestamp } };
  const [finding] = await check([...nodes(1), set], { lines, broken, runs: 1 });
  expect(finding.message).toBe('ReplicaSet web has its pods, but status.replicas is 1 where it should be 0.');
});

test.each(['deployment', 'replicaset'])('a %s controller that is switched off is named', async (name) => {
  const findings = await check([...nodes(1), web()], { set: { controllers: `*,-${name}` }, runs: 1 });
  expect(causes(findings)).toEqual(['replicas-converge controller-off']);
  expect(findings[0].message).toContain(`${name}-controller is not running`);
});

test('a pod whose affinity matches nothing is not told to add nodes', async () => {
  const term = { labelSelector: { matchLabels: { app: 'cache' } }, topologyKey: 'kubernetes.io/hostname' };
  const follower = web({}, { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } });
  const [{ remedy }] = await check([...nodes(1), follower], { runs: 1 });
  expect(remedy).toMatch(/^No placed pod matches all of its required pod affinity/);
});

test.each([
  ['has another scheduler', web({}, { schedulerName: 'volcano' })],
  ['has a scheduling gate', web({}, { schedulingGates: [{ name: 'example.com/quota' }] })],
  ['is paused from the start', web({ paused: true })],
])('a Deployment that %s is not judged', async (_name, deployment) => {
  expect(await check([...nodes(1), deployment], { faults: ['rollout'], runs: 4 })).toEqual([]);
});

test('a readiness gate hides nothing', async () => {
  const gated = (cpu) => web({}, { cpu, readinessGates: [{ conditionType: 'example.com/in-balancer' }] });
  expect(await check([...nodes(1), gated('1')], { runs: 2 })).toEqual([]);
  expect(await check([...nodes(1), gated('9')], { runs: 1 })).toHaveLength(1);
});

test('a workload outside the focus is not judged', async () => {
  const objects = [...nodes(1), web({}, { cpu: '9' }), workload('Deployment', 'other')];
  expect(await check(objects, { focus: ['Deployment/default/other'], runs: 2 })).toEqual([]);
});

test('a ReplicaSet controller that overlooks a pod keeps one too many', async () => {
  const objects = [
    ...nodes(1),
    pod('first', { labels: { app: 'web' } }),
    workload('ReplicaSet', 'web', { replicas: 2 }),
  ];
  const lines = ['settle', 'label pod first overlooked=true'];
  const broken = { replicaSet: { counts: ({ metadata }) => !metadata.labels.overlooked } };
  const findings = await check(objects, { lines, broken, runs: 1 });
  expect(findings).toMatchObject([
    { cause: 'surplus', message: 'ReplicaSet web keeps 3 pods where it should have 2.' },
  ]);
});

test("a controller that is switched off is not blamed where the user's stands in for it", async () => {
  const options = { objects: [workload('ReplicaSet', 'web')], set: { controllers: '*,-replicaset' }, runs: 1 };
  const { violations } = await outcome(
    forNotes(async () => {}),
    options,
  );
  expect(violations).toMatchObject([{ property: 'replicas-converge' }]);
  expect(violations[0]!.message).not.toContain('is not running');
});
