import fc from 'fast-check';
import { expect, it } from 'vitest';
import { all, boot, node, settle, workload } from '../../model/testing.ts';
import { load, ofKind, refusal } from '../testing.ts';

const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

const term = (app, topologyKey) => ({ topologyKey, labelSelector: { matchLabels: { app } } });
const apart = (app, key) => ({ affinity: { podAntiAffinity: { [REQUIRED]: [term(app, key)] } } });
const spread = (app, key, more = {}) => ({
  topologySpreadConstraints: [{ ...term(app, key), maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more }],
});
const wants = (key, operator, ...values) => ({
  affinity: {
    nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values }] }] } },
  },
});
const container = (more) => ({ containers: [{ name: 'main', image: 'a', ...more }] });
const onPort = container({ ports: [{ containerPort: 80, hostPort: 80 }] });
const web = (replicas, pod = {}, name = 'web') => workload('Deployment', name, { replicas }, pod);
const nodesOf = (objects, options = {}) => ofKind(load(objects, options), 'Node');
const lines = (...all) => ({ steps: all.map((line) => ({ do: line })) });

it('gives three nodes in three zones, unless the input has its own', () => {
  expect(nodesOf([web(500)]).map(({ metadata }) => [metadata.name, metadata.labels[ZONE]])).toEqual([
    ['node-1', 'zone-a'],
    ['node-2', 'zone-b'],
    ['node-3', 'zone-c'],
  ]);
  expect(nodesOf([web(3, apart('web', HOST)), node('mine')])).toHaveLength(1);
});

it.each([
  ['replicas apart, their surge and a spare', [web(3, apart('web', HOST))], {}, 5],
  ['a host port', [workload('StatefulSet', 'db', { replicas: 3 }, onPort)], {}, 4],
  ['two in each zone of a spread', [web(6, spread('web', ZONE))], {}, 6],
  ['two pools', [web(1, { nodeSelector: { pool: 'a' } }), web(1, { nodeSelector: { pool: 'b' } }, 'b')], {}, 4],
  [
    'selectors that agree',
    [web(1, { nodeSelector: { disk: 'ssd' } }), web(1, { nodeSelector: { gpu: 'a' } }, 'b')],
    {},
    3,
  ],
  ['a scale line', [web(1, apart('web', HOST))], lines('scale deploy/web --replicas=4'), 6],
  ['the larger version', [web(1, onPort)], { steps: [{ then: { objects: [web(4, onPort)] } }] }, 6],
  ['a node that a line names', [web(1)], lines('drain node-7'), 7],
  ['nodes that lines take away', [web(1)], lines('cordon node-1', 'poweroff node-2', 'drain node-3'), 5],
  ['a fixed size', [web(4, { cpu: '1' })], { nodeSize: 'cpu=1' }, 6],
  ['a fixed count', [web(9, apart('web', HOST))], { nodes: 2 }, 2],
])('counts %s', (_, objects, options, count) => expect(nodesOf(objects, options)).toHaveLength(count));

it('labels a fixed number of nodes for every selector', () => {
  const pools = ['a', 'b'].map((pool) => web(1, { nodeSelector: { pool } }, pool));
  expect(nodesOf(pools, { nodes: 2 }).map(({ metadata }) => metadata.labels.pool)).toEqual(['a', 'b']);
});

it('keeps DaemonSets that share a host port on different nodes', () => {
  const sets = ['a', 'b'].map((name) => workload('DaemonSet', name, {}, { ...onPort, nodeSelector: { [name]: 'x' } }));
  expect(nodesOf(sets).map(({ metadata: { labels } }) => [labels.a, labels.b].filter(Boolean).length)).toEqual([
    1, 1, 1,
  ]);
});

it('leaves allocatable to the kubelet when something is reserved', () => {
  expect(nodesOf([web(1)], { set: { 'kube-reserved': 'cpu=1' } })[0].status.allocatable).toBeUndefined();
});

it('refuses what is beyond the limits', () => {
  expect(refusal([web(150_001)])).toContain('150,001 pods are more than the limit of 150,000');
  expect(refusal([web(1)], lines('scale deploy/web --replicas=2000000'))).toContain('limit of 150,000');
  expect(refusal(Array.from({ length: 5001 }, (_, index) => node(`n${index}`)))).toMatch(
    /^objects\[5000\]: 5,001 nodes/,
  );
  expect(refusal([web(6000, onPort)])).toContain('limit of 5,000 nodes');
});

const placements = (name) => [
  {},
  { cpu: '300', memory: '2Ti' },
  container({ resources: { limits: { 'example.com/gpu': 3 } } }),
  onPort,
  ...[HOST, ZONE, 'rack'].flatMap((key) => [apart(name, key), apart('w0', key), spread(name, key)]),
  spread(name, ZONE, { minDomains: 5 }),
  wants('pool', 'NotIn', 'a'),
  wants('pool', 'DoesNotExist'),
  wants('cores', 'Gt', '8'),
  wants('beta.kubernetes.io/arch', 'NotIn', 'amd64'),
  wants(ZONE, 'In', 'east', 'west'),
];
const selectors = [{}, {}, { pool: 'a' }, { pool: 'b' }, { 'kubernetes.io/os': 'windows' }];

it('places every pod and its surge, whichever node is away', () => {
  const shape = fc.tuple(
    fc.integer({ min: 1, max: 4 }),
    fc.nat(placements('').length - 1),
    fc.constantFrom(...selectors),
  );
  const property = fc.property(fc.array(shape, { minLength: 1, maxLength: 3 }), fc.nat(), (shapes, away) => {
    const workloads = shapes.map(([replicas, choice, selector], index) => {
      const placement: any = placements(`w${index}`)[choice];
      return web(
        replicas,
        { nodeSelector: placement.affinity?.nodeAffinity ? {} : selector, ...placement },
        `w${index}`,
      );
    });
    const loaded = load(workloads);
    const nodes = ofKind(loaded, 'Node').map((each, index, { length }) => ({
      ...each,
      spec: { unschedulable: index === away % length },
    }));
    const surged = workloads.map((each) => ({ ...each, spec: { ...each.spec, replicas: each.spec.replicas + 1 } }));
    const world = boot([...nodes, ...surged]);
    settle(world);
    const pods = all(world, 'Pod');
    expect(pods).toHaveLength(surged.reduce((sum, { spec }) => sum + spec.replicas, 0));
    expect(pods.filter(({ status }) => status.phase !== 'Running')).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 20) });
});
