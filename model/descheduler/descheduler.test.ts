import { describe, expect, it } from 'vitest';
import { MINUTE } from '../objects/time.ts';
import { all, boot, node, request, settle, wait, workload } from '../testing.ts';
import { DEFAULT_PROTECTIONS, DUPLICATES, SPREAD } from './policy.ts';

const zoned = (name, zone, more = {}) => node(name, { labels: { zone }, ...more });
const duplicates = { name: DUPLICATES };
const spread = { name: SPREAD, constraints: ['DoNotSchedule'], topologyBalanceNodeFit: true };
const byZone = (whenUnsatisfiable) => [
  { topologyKey: 'zone', maxSkew: 1, whenUnsatisfiable, labelSelector: { matchLabels: { app: 'web' } } },
];

/** Four pods come up on node a, and only then is node b uncordoned. */
function lopsided({ plugin = duplicates, evictor = {}, policy = {}, pods = {}, b = {}, objects = [] }: any = {}) {
  const profiles = [{ evictor: { protections: DEFAULT_PROTECTIONS, ...evictor }, plugins: [plugin] }];
  const web = workload('ReplicaSet', 'web', { replicas: 4 }, { cpu: '500m', ...pods });
  const late = node('b', b);
  const world = boot([zoned('a', 'one'), { ...late, spec: { ...late.spec, unschedulable: true } }, web, ...objects], {
    descheduler: { profiles, ...policy },
  });
  settle(world);
  const patch = { metadata: { labels: { zone: 'two' } }, spec: { unschedulable: false } };
  request(world, { verb: 'patch', kind: 'Node', key: 'b', patchType: 'merge', patch });
  return world;
}

const evictions = (facts) =>
  facts.filter(({ type, request, reply }) => type === 'request' && request.verb === 'evict' && reply.ok).length;
const nextPass = (world) => evictions(wait(world, 5 * MINUTE));
const placement = (world) =>
  all(world, 'Pod')
    .map(({ spec }) => spec.nodeName)
    .sort()
    .join('');

describe('RemoveDuplicates', () => {
  it('evens out at its next pass, and then leaves no timer', () => {
    const world = lopsided();
    expect(evictions(wait(world, 4 * MINUTE))).toBe(0);
    expect(evictions(settle(world, { horizon: Infinity }))).toBe(2);
    expect([placement(world), world.timers]).toEqual(['aabb', []]);
  });

  const budget = {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: 'web', namespace: 'default' },
    spec: { minAvailable: 3, selector: { matchLabels: { app: 'web' } } },
  };
  const scratch = { volumes: [{ name: 'scratch', emptyDir: {} }] };
  const annotated = (name) => ({ annotations: { [`descheduler.alpha.kubernetes.io/${name}`]: '' } });

  it.each<[string, object, number]>([
    ['counts a node that has no room', { b: { cpu: '100m' } }, 2],
    ['does not with nodeFit', { b: { cpu: '100m' }, evictor: { nodeFit: true } }, 0],
    ['does not count a tainted node', { b: { taints: [{ key: 'x', effect: 'NoSchedule' }] } }, 0],
    ['stops at a budget', { objects: [budget] }, 1],
    ['stops at its limit for a node', { policy: { maxNoOfPodsToEvictPerNode: 1 } }, 1],
    ['spares local storage', { pods: scratch }, 0],
    ['unless that protection is lifted', { pods: scratch, evictor: { protections: [] } }, 2],
    ['or the pod asks to be evicted', { pods: { ...scratch, ...annotated('evict') } }, 2],
    [
      'may be bound by a wish to stay',
      { pods: annotated('prefer-no-eviction'), evictor: { noEvictionPolicy: 'Mandatory' } },
      0,
    ],
    ['spares critical pods', { pods: { priorityClassName: 'system-cluster-critical' } }, 0],
    ['spares pods at its priority threshold', { evictor: { priorityThreshold: { value: 0 } } }, 0],
    ['can spare pods without a budget', { evictor: { protections: ['PodsWithoutPDB'] } }, 0],
    ['spares small workloads', { evictor: { minReplicas: 5 } }, 0],
    ['spares excluded owners', { plugin: { ...duplicates, excludeOwnerKinds: ['ReplicaSet'] } }, 0],
    ['keeps to its namespaces', { plugin: { ...duplicates, namespaces: { include: ['shop'] } } }, 0],
    ['keeps to its nodes', { policy: { nodeSelector: { matchLabels: { zone: 'one' } } } }, 0],
  ])('%s', (_rule, options, evicted) => {
    expect(nextPass(lopsided(options))).toBe(evicted);
  });

  it('comes back for pods that were too young, with no event to wake it', () => {
    const world = lopsided({ evictor: { minPodAge: 12 * MINUTE } });
    expect([nextPass(world), nextPass(world), nextPass(world)]).toEqual([0, 0, 2]);
  });
});

describe('RemovePodsViolatingTopologySpreadConstraint', () => {
  const hard = { plugin: spread, pods: { topologySpreadConstraints: byZone('DoNotSchedule') } };
  const soft = { plugin: spread, pods: { topologySpreadConstraints: byZone('ScheduleAnyway') } };

  it('evicts just enough to even out a constraint', () => {
    const world = lopsided(hard);
    expect(evictions(settle(world, { horizon: Infinity }))).toBe(2);
    expect(placement(world)).toBe('aabb');
  });

  it.each<[string, object, number]>([
    ['leaves a soft constraint alone', soft, 0],
    ['unless told otherwise', { ...soft, plugin: { ...spread, constraints: ['ScheduleAnyway'] } }, 2],
    ['waits for room in the emptier domain', { ...hard, b: { cpu: '100m' } }, 0],
    ['unless told not to', { ...hard, b: { cpu: '100m' }, plugin: { ...spread, topologyBalanceNodeFit: false } }, 2],
  ])('%s', (_rule, options, evicted) => {
    expect(nextPass(lopsided(options))).toBe(evicted);
  });
});
