import { describe, expect, it } from 'vitest';
import { restartProcess } from '../client/process.ts';
import { setPressure } from '../environment/machines.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
import { apply } from '../transitions.ts';
import { all, boot, node, pod, settle, wait, workload } from '../testing.ts';
import { condition, create, getNode, getPod, ofType, remove, states, taints, timers } from './testing.ts';

const here = (name, options = {}) => pod(name, { nodeName: 'n1', ...options });
const uses = (usage) => ({ annotations: { 'kubeweave/usage': usage } });
const critical = { priorityClassName: 'system-cluster-critical' };
const tolerateAll = { tolerations: [{ operator: 'Exists' }] };
const high = { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'high' }, value: 10 };

function under(pressure, objects) {
  const world = boot([node('n1', { cpu: '1' }), high, ...objects]);
  settle(world);
  setPressure(world, 'n1', pressure);
  return world;
}

describe('eviction', () => {
  const evicted = (facts) => ofType(facts, 'pod-evicted').map((fact) => fact.pod.metadata.name);

  it('begins when pods use more memory than the node has, and ends once they do not', () => {
    const pods = [here('big', uses('memory=3Gi')), here('small', uses('memory=2Gi'))];
    const world = boot([node('n1', { memory: '4Gi' }), ...pods]);
    expect(evicted(wait(world, MINUTE))).toEqual(['big']);
    expect(taints(world, 'n1')).toEqual(['memory-pressure:NoSchedule']);
    expect(evicted(wait(world, 5 * MINUTE))).toEqual([]);
    expect([taints(world, 'n1'), timers(world)]).toEqual([[], []]);
  });

  it('ranks by usage over request, then priority, then excess, and spares critical pods', () => {
    const world = under('memory', [
      here('within', { memory: '4Gi' }),
      here('important', { memory: '1Gi', priorityClassName: 'high', ...uses('memory=5Gi') }),
      here('slightly', { memory: '1Gi', ...uses('memory=1100Mi') }),
      here('greatly', { memory: '1Gi', ...uses('cpu=1, memory=2Gi') }),
      here('vip', critical),
    ]);
    expect(evicted(wait(world, 2 * SECOND - 1))).toEqual(['greatly']);
    expect(evicted(wait(world, 6 * SECOND + 1))).toEqual(['slightly', 'important', 'within']);
    expect([states(world).vip, timers(world)]).toEqual(['Running', []]);
    expect(condition(getPod(world, 'within'), 'DisruptionTarget').reason).toBe('TerminationByKubelet');
  });

  it('ranks by priority first under PID pressure', () => {
    const world = under('pid', [here('a', { priorityClassName: 'high', ...uses('pids=900') }), here('b')]);
    expect(evicted(settle(world))).toEqual(['b', 'a']);
  });

  it('raises the condition and its taint at once, and clears them 5 minutes after', () => {
    const world = under('disk', []);
    wait(world, MINUTE);
    setPressure(world, 'n1', 'off');
    wait(world, 5 * MINUTE - 1);
    expect(taints(world, 'n1')).toEqual(['disk-pressure:NoSchedule']);
    wait(world, 1);
    expect([condition(getNode(world, 'n1'), 'DiskPressure').status, taints(world, 'n1')]).toEqual(['False', []]);
  });

  it.each([
    ['memory', { bestEffort: 'Evicted', tolerant: 'Running', burstable: 'Running', vip: 'Running' }],
    ['disk', { bestEffort: 'Evicted', tolerant: 'Evicted', burstable: 'Evicted', vip: 'Running' }],
  ])('admits under %s pressure only what upstream does, and evicts it later', (pressure, expected) => {
    const world = under(pressure, []);
    settle(world);
    const pods = { bestEffort: {}, tolerant: tolerateAll, burstable: { cpu: '1m' }, vip: critical };
    for (const [name, options] of Object.entries(pods)) create(world, here(name.toLowerCase(), options));
    settle(world);
    expect(Object.values(states(world))).toEqual(Object.values(expected));
    wait(world, 20 * SECOND);
    expect(Object.values(states(world))).toEqual(['Evicted', 'Evicted', 'Evicted', 'Running']);
  });

  it.each([
    ['admission-first', [], ['a', 'b']],
    ['pressure-first', ['a', 'b'], []],
  ])('at a start under pressure, with %s, rejects %j and evicts %j', (choice, rejections, evictions) => {
    const world = under('disk', [here('a'), here('b')]);
    restartProcess(world, 'kubelet/n1');
    apply(world, { actor: 'kubelet/n1', verb: 'sync', subject: 'admission', choice });
    const facts = [...world.facts, ...settle(world)];
    const rejected = ofType(facts, 'pod-rejected').map((fact) => fact.pod.metadata.name);
    expect([rejected, evicted(facts), states(world)]).toEqual([rejections, evictions, { a: 'Evicted', b: 'Evicted' }]);
  });

  it('gives a victim 1 s for its hook and 2 s more, and ends it as Succeeded if it exits with 0', () => {
    const hook = { name: 'main', image: 'app:1', lifecycle: { preStop: { sleep: { seconds: 20 } } } };
    const deaf = here('a', { containers: [hook], annotations: { 'kubeweave/stop-seconds': 'never' } });
    const world = under('memory', [deaf, here('b', { memory: '1Gi', annotations: { 'kubeweave/stop-code': '0' } })]);
    wait(world, 3 * SECOND - 1);
    expect([states(world).a, condition(getPod(world, 'a'), 'Ready').status]).toEqual(['Running', 'True']);
    wait(world, 2 * SECOND + 1);
    expect(states(world)).toEqual({ a: 'Evicted', b: 'Succeeded' });
    expect(getPod(world, 'a').status.message).toMatch(
      /^The node was low on resource: memory. Threshold quantity: 100Mi/,
    );
    expect(condition(getPod(world, 'b'), 'DisruptionTarget').reason).toBe('TerminationByKubelet');
  });

  it('waits out the grace period of a soft threshold, and gives the victim what the flag allows', () => {
    const settings = {
      'eviction-soft': 'memory.available<1Gi',
      'eviction-soft-grace-period': 'memory.available=90s',
      'eviction-max-pod-grace-period': '20',
    };
    const annotations = { 'kubeweave/usage': 'memory=3500Mi', 'kubeweave/stop-seconds': 'never' };
    const world = boot([node('n1', { memory: '4Gi' }), here('a', { annotations })], { settings });
    expect([evicted(wait(world, 99 * SECOND)), taints(world, 'n1')]).toEqual([[], ['memory-pressure:NoSchedule']]);
    expect([evicted(wait(world, 20 * SECOND)), states(world).a]).toEqual([['a'], 'Running']);
    wait(world, SECOND);
    expect(states(world).a).toBe('Evicted');
  });

  it.each([
    ['', ['big']],
    ['memory.available=2Gi', ['big', 'middle']],
  ])('with a minimum reclaim of "%s" evicts %j', (reclaim, victims) => {
    const pods = [
      here('big', uses('memory=2Gi')),
      here('middle', uses('memory=1500Mi')),
      here('small', uses('memory=1Gi')),
    ];
    const world = boot([node('n1', { memory: '4Gi' }), ...pods], { settings: { 'eviction-minimum-reclaim': reclaim } });
    expect(evicted(wait(world, MINUTE))).toEqual(victims);
  });

  it.each([
    [{ limits: { 'ephemeral-storage': '1Gi' } }, undefined, 10, 'exceeds the total limit of containers 1Gi'],
    [{}, { sizeLimit: '1Gi' }, 60, 'Usage of EmptyDir volume "data" exceeds the limit "1Gi"'],
  ])('evicts a pod that writes more than its own limit', (resources, emptyDir, seconds, message) => {
    const volumeMounts = emptyDir && [{ name: 'data', mountPath: '/data' }];
    const containers = [{ name: 'main', image: 'app:1', resources, volumeMounts }];
    const options = { containers, volumes: emptyDir && [{ name: 'data', emptyDir }] };
    const pods = [
      here('a', { ...options, ...uses('ephemeral-storage=2Gi') }),
      here('b', { ...options, ...uses('ephemeral-storage=1Gi') }),
    ];
    const world = boot([node('n1', { 'ephemeral-storage': '100Gi' }), ...pods]);
    wait(world, seconds * SECOND - 1);
    expect(states(world).a).toBe('Running');
    wait(world, 1);
    expect([states(world), taints(world, 'n1')]).toEqual([{ a: 'Evicted', b: 'Running' }, []]);
    expect(getPod(world, 'a').status.message).toContain(message);
    expect(condition(getPod(world, 'a'), 'DisruptionTarget')).toBeUndefined();
  });

  it('publishes the condition after the first eviction, so a replacement can still be sent to the node', () => {
    const facts = settle(under('disk', [workload('Deployment', 'web')]));
    expect(ofType(facts, 'pod-rejected').length).toBeGreaterThan(0);
  });

  it('takes a pressure condition in the input as lasting', () => {
    const pressed = node('n1');
    pressed.status.conditions.push({ type: 'DiskPressure', status: 'True' });
    const world = boot([pressed, pod('a'), here('b')]);
    wait(world, 10 * MINUTE);
    expect(states(world)).toEqual({ a: 'Pending', b: 'Evicted' });
  });
});

describe('the release of resources', () => {
  it('waits for the kubelet when a pod is deleted', () => {
    const world = under('off', [pod('a', { cpu: '1' }), pod('b', { cpu: '1' })]);
    remove(world, 'a');
    wait(world, MINUTE, { hold: ['kubelet/n1'] });
    expect(getPod(world, 'b').spec.nodeName).toBeUndefined();
    settle(world);
    expect(states(world)).toEqual({ b: 'Running' });
  });

  it('is immediate when a pod is evicted, although it stays in the store', () => {
    const world = under('memory', [pod('a', { cpu: '1' }), pod('b', { cpu: '1', ...tolerateAll })]);
    wait(world, SECOND);
    expect(states(world)).toEqual({ a: 'Evicted', b: 'Running' });
  });

  it('ends a run of rejections once the taint reaches the scheduler', () => {
    const world = under('disk', [workload('Deployment', 'web')]);
    settle(world);
    expect(Object.values(states(world)).filter((state) => state !== 'Evicted')).toEqual(['Pending']);
  });

  it('never ends it for pods that tolerate everything', () => {
    const world = under('disk', [workload('Deployment', 'web', {}, { cpu: '1', ...tolerateAll })]);
    expect(() => settle(world, { limit: 600 })).toThrow('no rest');
    expect(all(world, 'Pod').filter(({ status }) => status.reason === 'Evicted').length).toBeGreaterThan(10);
  });

  it('is slowed down and cleaned up after by a DaemonSet', () => {
    const world = under('disk', [workload('DaemonSet', 'agent')]);
    expect(ofType(wait(world, 40 * SECOND), 'pod-rejected')).toHaveLength(6);
    expect(Object.values(states(world))).toEqual(['Evicted']);
  });
});
