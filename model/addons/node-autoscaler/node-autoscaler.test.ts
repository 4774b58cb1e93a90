import { expect, test } from 'vitest';
import { search } from '../../../catalogue/testing.ts';
import { MINUTE, SECOND } from '../../objects/time.ts';
import { all, node, request, wait, workload } from '../../testing.ts';
import { budget, load, nodePool, start } from '../testing.ts';

const web = (replicas, podOptions = {}) => workload('Deployment', 'web', { replicas }, { cpu: '1500m', ...podOptions });
const small = node('small', { cpu: '2' });
const names = (world) => all(world, 'Node').map(({ metadata }) => metadata.name);
const ready = (world) => all(world, 'Deployment')[0].status.readyReplicas ?? 0;
const AUTOSCALER = { set: { 'cluster-autoscaler': 'true' } };

function scale(world, replicas) {
  const patch = { spec: { replicas } };
  request(world, { verb: 'patch', kind: 'Deployment', key: 'default/web', patchType: 'merge', patch });
}

test.each([
  ['Karpenter', [nodePool()], {}, ['small', 'spare-1', 'spare-2']],
  ['the cluster autoscaler', [], AUTOSCALER, ['small', 'added-node-1', 'added-node-2']],
])('%s adds nodes after a delay, and removes them when they are empty', (_name, more, options, grown) => {
  const world = start([small, web(3), ...more], options);
  wait(world, 50 * SECOND);
  expect([names(world), ready(world)]).toEqual([['small'], 1]);
  wait(world, 30 * SECOND);
  expect([names(world), ready(world)]).toEqual([grown, 3]);
  scale(world, 0);
  wait(world, 30 * MINUTE);
  expect(names(world)).toHaveLength(1);
});

const requiring = (key, ...values) => ({ template: { spec: { requirements: [{ key, operator: 'In', values }] } } });

test.each([
  ['within its limits', nodePool({ limits: { cpu: 2 } }), {}, 2],
  ['of a label that it allows', nodePool(requiring('disk', 'hdd', 'ssd')), { nodeSelector: { disk: 'ssd' } }, 3],
  ['of no label that it lacks', nodePool(), { nodeSelector: { disk: 'ssd' } }, 0],
  [
    'of no other architecture',
    nodePool(requiring('kubernetes.io/arch', 'amd64')),
    { nodeSelector: { 'kubernetes.io/arch': 'arm64' } },
    0,
  ],
  [
    'for no pod that shuns its taint',
    nodePool({ template: { spec: { taints: [{ key: 'gpu', effect: 'NoSchedule' }] } } }),
    {},
    1,
  ],
])('a NodePool gives nodes %s', (_name, pool, podOptions, expected) => {
  const world = start([small, web(3, podOptions), pool]);
  wait(world, 10 * MINUTE);
  expect(ready(world)).toBe(expected);
});

const owned = ['a', 'b'].map((name) => node(name, { labels: { 'karpenter.sh/nodepool': 'spare' } }));
const light = (podOptions = {}) => web(2, { cpu: '100m', ...podOptions });

test.each([
  ['drains a node whose pods fit elsewhere', [light(), nodePool()], 1],
  ['spares one under WhenEmpty', [light(), nodePool({ disruption: { consolidationPolicy: 'WhenEmpty' } })], 2],
  ['spares do-not-disrupt', [light({ annotations: { 'karpenter.sh/do-not-disrupt': 'true' } }), nodePool()], 2],
  ['respects a disruption budget', [light(), budget({ maxUnavailable: 0 }), nodePool()], 2],
])('consolidation %s', (_name, objects, left) => {
  const world = start([...owned, ...objects]);
  wait(world, 10 * MINUTE);
  expect([names(world).length, ready(world)]).toEqual([left, 2]);
});

test('consolidation takes a workload without a budget below its minimum', async () => {
  const guarded = { ...light(), metadata: { name: 'web', annotations: { 'kubeweave/min-available': '2' } } };
  const findings = await search(load([...owned, guarded, nodePool()], { faults: ['none'] }), { runs: 1 });
  expect(findings).toMatchObject([
    { property: 'min-available', message: expect.stringContaining('karpenter evicted') },
  ]);
});

test.each([
  ['Karpenter', [nodePool()], {}],
  ['the cluster autoscaler', [], AUTOSCALER],
])('a cluster that only fits its pods with %s passes the search', async (_name, more, options) => {
  expect(await search(load([small, web(2), ...more], options), { runs: 30 })).toEqual([]);
});
