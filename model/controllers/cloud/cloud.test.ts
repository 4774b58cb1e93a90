import { describe, expect, it } from 'vitest';
import { loadScenario } from '../../../manifests/load.ts';
import { search } from '../../../catalogue/testing.ts';
import { cloudResources, LOAD_BALANCER, ROUTE } from '../../client/cloud.ts';
import { restartProcess } from '../../client/process.ts';
import { advance, commitRequest } from '../../client/sync.ts';
import { openChoice } from '../../client/actions.ts';
import { all, boot, node, pod, settle, wait } from '../../testing.ts';
import { conditionOf, edit, one, remove } from '../shared/testing.ts';

const service = (spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web', namespace: 'default' },
  spec: { type: 'LoadBalancer', ports: [{ port: 80 }], ...spec },
});
const ranged = (name, podCIDR) => ({ ...node(name), spec: { podCIDR } });
const balancers = (world) => cloudResources(world.cloud, LOAD_BALANCER).map(({ spec }) => spec.nodes);
const routes = (world) => cloudResources(world.cloud, ROUTE).map(({ spec }) => `${spec.node} ${spec.range}`);

function start(objects, more = {}) {
  const world = boot(objects, more);
  settle(world);
  return world;
}

async function findings(objects, lines, broken, faults: string[] = []) {
  const steps = lines.map((line) => ({ do: line }));
  const { scenario } = loadScenario([{ objects: [...objects, pod('idle')] }], { steps });
  const found = await search(scenario, { broken, faults, runs: 10, failFast: true });
  return found.map(({ property, cause }) => `${property} ${cause}`);
}

describe('a load balancer', () => {
  it('has the nodes that are not excluded, and gives its Service an address and a finalizer', () => {
    const excluded = node('b', { labels: { 'node.kubernetes.io/exclude-from-external-load-balancers': '' } });
    const world = start([node('a'), excluded, service()]);
    expect(balancers(world)).toEqual([['a']]);
    expect(one(world, 'Service')).toMatchObject({
      metadata: { finalizers: ['service.kubernetes.io/load-balancer-cleanup'] },
      status: { loadBalancer: { ingress: [{ ip: expect.stringMatching(/^203\.0\.113\./) }] } },
    });
  });

  it('is deleted although its Service was deleted while the controller was down', () => {
    const world = start([node('a'), service()]);
    remove(world, service());
    restartProcess(world, 'controller-manager');
    expect([balancers(world).length, all(world, 'Service').length]).toEqual([1, 1]);
    settle(world);
    expect([balancers(world), all(world, 'Service')]).toEqual([[], []]);
  });

  it('goes, with the address and the finalizer, when the type changes', () => {
    const world = start([node('a'), service()]);
    edit(world, service(), { spec: { type: 'ClusterIP' } });
    settle(world);
    const { metadata, status } = one(world, 'Service');
    expect([balancers(world), metadata.finalizers, status.loadBalancer.ingress]).toEqual([[], undefined, undefined]);
  });

  it('is left to another controller by loadBalancerClass', () => {
    expect(balancers(start([node('a'), service({ loadBalancerClass: 'example.com/own' })]))).toEqual([]);
  });

  it.each([
    ['outlives', 'delete service web', { deletesBeforeRelease: false }],
    ['wrong-nodes', 'delete node b', { followsNodes: false }],
  ])('breaks its property (%s) under a broken controller only', async (cause, line, loadBalancers) => {
    const run = (broken) => findings([node('a'), node('b'), service()], ['settle', line], broken);
    expect(await run({ loadBalancers })).toEqual([`load-balancers-match-services ${cause}`]);
    expect(await run({})).toEqual([]);
  });
});

describe('routes', () => {
  it('are there at the start, and only for an input that gives them work', () => {
    expect(routes(boot([ranged('a', '10.244.0.0/24'), node('b')]))).toEqual(['a 10.244.0.0/24']);
    const plugin: any = ranged('a', '10.244.0.0/24');
    plugin.status.conditions.push({ type: 'NetworkUnavailable', status: 'False', reason: 'CalicoIsUp' });
    const off = { settings: { 'configure-cloud-routes': 'false' } };
    for (const world of [boot([node('a')]), boot([plugin]), boot([ranged('a', '10.244.0.0/24')], off)])
      expect(world.workQueues.has('node-route-controller')).toBe(false);
  });

  it('follow the ranges that nodes are given, which are all different', () => {
    const settings = { 'allocate-node-cidrs': 'true', 'cluster-cidr': '10.244.0.0/16' };
    const world = start([node('a'), ranged('b', '10.244.0.0/24')], { settings });
    wait(world, 10_000);
    expect(routes(world).sort()).toEqual(['a 10.244.1.0/24', 'b 10.244.0.0/24']);
  });

  it('mark a node NetworkUnavailable from a failed call until the next round', () => {
    const world = boot([ranged('a', '10.244.0.0/24')]);
    world.cloud.clear();
    const item = world.workQueues.get('node-route-controller')!.items.get('routes')!;
    advance(world, item, openChoice());
    for (const fate of [undefined, 'request-fails'] as const) {
      commitRequest(world, item, openChoice(), fate);
      advance(world, item, openChoice());
    }
    settle(world);
    expect(one(world, 'Node').spec.taints).toMatchObject([{ key: 'node.kubernetes.io/network-unavailable' }]);
    wait(world, 10_000);
    expect(conditionOf(one(world, 'Node'), 'NetworkUnavailable')).toMatchObject({
      status: 'False',
      reason: 'RouteCreated',
    });
  });

  it('break their property if a stale one is kept', async () => {
    const run = (broken) =>
      findings([ranged('a', '10.244.0.0/24'), ranged('b', '10.244.1.0/24')], ['delete node b'], broken);
    expect(await run({ routes: { deletesStaleRoutes: false } })).toEqual(['routes-match-nodes stale']);
    expect(await run({})).toEqual([]);
  });
});
