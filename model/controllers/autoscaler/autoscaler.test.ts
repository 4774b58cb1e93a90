import { describe, expect, it } from 'vitest';
import { openChoice } from '../../client/actions.ts';
import { perform } from '../../environment/operations/perform.ts';
import { MINUTE, SECOND } from '../../objects/time.ts';
import { all, boot, node, request, settle, wait, workload } from '../../testing.ts';
import { autoscaler, load, utilization } from './testing.ts';

function cluster(replicas, spec: any = {}, pods: any = {}, more = {}) {
  const web = workload('Deployment', 'web', { replicas }, { cpu: '100m', memory: '100Mi', ...pods });
  return boot([node('a', { cpu: '64' }), web, autoscaler('web', spec)], more);
}
const using = (usage) => ({ annotations: { 'kubeweave/usage': usage } });
const size = (world) => all(world, 'Deployment')[0].spec.replicas;
const reasons = (world) => all(world, 'HorizontalPodAutoscaler')[0].status.conditions.map(({ reason }) => reason);
const ask = (world, millicores) => perform(world, load('web', millicores), openChoice());

/** Each rescale until the cluster rests, as `seconds:replicas`. */
function rescales(world) {
  const start = world.now;
  let now = start;
  return settle(world, { horizon: Infinity }).flatMap((fact) => {
    if (fact.type === 'advanced') now = fact.to;
    return fact.type === 'autoscaler-decided' && fact.from !== fact.to ? `${(now - start) / SECOND}:${fact.to}` : [];
  });
}

describe('the autoscaler', () => {
  it('first looks after one period, and brings the replicas into its range', () => {
    expect(rescales(cluster(1, { minReplicas: 3 }))).toEqual(['15:3']);
    expect(rescales(cluster(4, { maxReplicas: 2 }))).toEqual(['15:2']);
  });

  it('takes no step and leaves no timer while pods are on target', () => {
    const world = cluster(2);
    expect(rescales(world)).toEqual([]);
    expect(reasons(world)).toEqual(['ReadyForNewScale', 'ValidMetricFound', 'DesiredWithinRange']);
    expect(wait(world, 60 * MINUTE)).toMatchObject([{ type: 'advanced', fired: [] }]);
  });

  it.each([
    ['cpu=55m', []],
    ['cpu=45m', []],
    ['cpu=56m', ['15:3']],
  ])('has a tolerance of a tenth: %s', (usage, expected) => {
    expect(rescales(cluster(2, { maxReplicas: 3 }, using(usage)))).toEqual(expected);
  });

  it('at most doubles, or goes to four, when it has no behavior', () => {
    const world = cluster(1);
    ask(world, 5000);
    expect(rescales(world)).toEqual(['15:4', '30:8', '45:10']);
    expect(reasons(world)).toContain('TooManyReplicas');
  });

  it('scales down five minutes after the last higher recommendation, skipped periods included', () => {
    const world = cluster(4);
    wait(world, 60 * MINUTE + SECOND);
    ask(world, 100);
    expect(rescales(world)).toEqual(['299:2']);
  });

  it("takes its window and period from upstream's flags", () => {
    const settings = {
      'horizontal-pod-autoscaler-downscale-stabilization': '1m',
      'horizontal-pod-autoscaler-sync-period': '20s',
    };
    expect(rescales(cluster(2, {}, using('cpu=25m'), { settings }))).toEqual(['80:1']);
  });

  it('waits out a rate limit', () => {
    const world = cluster(1, { behavior: { scaleUp: { policies: [{ type: 'Pods', value: 2, periodSeconds: 60 }] } } });
    ask(world, 300);
    expect(rescales(world)).toEqual(['15:3', '75:5', '135:6']);
  });

  it('follows the metric that asks for most', () => {
    const metrics = [utilization(50), utilization(50, 'memory')];
    expect(rescales(cluster(2, { metrics, maxReplicas: 3 }, using('cpu=10m,memory=75Mi')))).toEqual(['15:3']);
  });

  it('only adds replicas while one metric cannot be read', () => {
    const metrics = [utilization(50), utilization(50, 'memory')];
    const world = cluster(2, { metrics }, { ...using('cpu=10m'), memory: undefined });
    expect(rescales(world)).toEqual([]);
    expect(reasons(world)).toContain('FailedGetResourceMetric');
    ask(world, 200);
    expect(rescales(world)).toEqual(['15:4']);
  });

  it('measures one container, whatever its sidecar requests', () => {
    const containers = [
      { name: 'main', image: 'app:1', resources: { requests: { cpu: '100m' } } },
      { name: 'proxy', image: 'proxy:1' },
    ];
    const containerResource = { ...utilization(50).resource, container: 'main' };
    const world = cluster(1, { metrics: [{ type: 'ContainerResource', containerResource }] }, { containers });
    ask(world, 150);
    expect(rescales(world)).toEqual(['15:3']);
  });

  it('takes an external metric to be on target', () => {
    const external = { metric: { name: 'queue' }, target: { type: 'Value', value: 30 } };
    const world = cluster(2, { metrics: [{ type: 'External', external }] });
    expect(rescales(world)).toEqual([]);
    expect(reasons(world)).toContain('ValidMetricFound');
  });

  it('leaves a target of zero alone, and acts again once it is scaled up', () => {
    const world = cluster(0, { minReplicas: 2 });
    expect(rescales(world)).toEqual([]);
    expect(reasons(world)).toContain('ScalingDisabled');
    const patch = { spec: { replicas: 1 } };
    request(world, { verb: 'patch', kind: 'Deployment', key: 'default/web', patchType: 'merge', patch });
    expect(rescales(world)).toEqual(['15:2']);
  });

  it('stops while another autoscaler selects its pods, and goes on when that one is deleted', () => {
    const world = cluster(1);
    const object = { ...autoscaler('web'), metadata: { name: 'rival', namespace: 'default' } };
    request(world, { verb: 'create', kind: object.kind, object });
    rescales(world);
    ask(world, 150);
    expect(rescales(world)).toEqual([]);
    expect(reasons(world)).toContain('AmbiguousSelector');
    request(world, { verb: 'delete', kind: object.kind, key: 'default/rival' });
    rescales(world);
    expect(size(world)).toBe(3);
  });

  it.each([
    [{ minReplicas: 0 }, /minReplicas/],
    [{ minReplicas: 11 }, /less than minReplicas/],
    [{ scaleTargetRef: { kind: 'Deployment', name: 'web' } }, /API group/],
    [{ metrics: [{ type: 'Resource' }] }, /resource.*required/],
    [{ behavior: { scaleDown: { stabilizationWindowSeconds: 3601 } } }, /stabilizationWindowSeconds/],
  ])('is refused with %j', (spec, message) => {
    const object = autoscaler('web', spec);
    expect(request(boot([]), { verb: 'create', kind: object.kind, object }).message).toMatch(message);
  });
});
