import { describe, expect, it } from 'vitest';
import { restartProcess } from '../client/process.ts';
import { setPressure } from '../environment/machines.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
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
    expect(evicted(settle(world))).toEqual(['greatly']);
    expect(evicted(wait(world, 10 * SECOND - 1))).toEqual([]);
    expect(evicted(wait(world, 20 * SECOND + 1))).toEqual(['slightly', 'important', 'within']);
    expect([states(world).vip, timers(world)]).toEqual(['Running', []]);
    expect(condition(getPod(world, 'within'), 'DisruptionTarget').reason).toBe('TerminationByKubelet');
  });

  it('ranks by priority first under PID pressure', () => {
    const world = under('pid', [here('a', { priorityClassName: 'high', ...uses('pids=900') }), here('b')]);
    expect(evicted(settle(world))).toEqual(['b']);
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

  it('rejects no running pod when the kubelet restarts under pressure, and goes on evicting', () => {
    const world = under('disk', [here('a'), here('b'), here('c')]);
    settle(world);
    restartProcess(world, 'kubelet/n1');
    const facts = settle(world);
    expect([ofType(facts, 'pod-rejected'), evicted(facts)]).toEqual([[], ['b']]);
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
    settle(world);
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
