import { describe, expect, it } from 'vitest';
import { restartProcess } from '../../client/process.ts';
import { addMachine, powerOff, powerOn } from '../../environment/machines.ts';
import {
  condition,
  getNode,
  getPod,
  patchNode,
  runs,
  shortTaint,
  states,
  taints,
  timers,
  writes,
} from '../../kubelet/testing.ts';
import { HOUR, MINUTE, SECOND } from '../../objects/time.ts';
import { all, boot, node, pod, request, settle, wait, workload } from '../../testing.ts';

const UNREACHABLE = ['unreachable:NoSchedule', 'unreachable:NoExecute'];
const ready = (object) => condition(object, 'Ready').status;
const statefulSet = workload('StatefulSet', 'db', { serviceName: 'db' });
const deleteNode = (world, key) => request(world, { verb: 'delete', kind: 'Node', key });
const zone = (name, size) =>
  Array.from({ length: size }, (_, index) => node(name + index, { labels: { 'topology.kubernetes.io/zone': name } }));
const noExecute = (world) =>
  all(world, 'Node').filter(({ metadata }) => taints(world, metadata.name).includes('unreachable:NoExecute')).length;

/** The pods run on n1, which then loses power; n2 is healthy. */
function lost(objects, more = {}) {
  const world = boot([node('n1'), ...objects], more);
  settle(world);
  addMachine(world, node('n2') as any);
  wait(world, MINUTE);
  powerOff(world, 'n1');
  return world;
}

describe('a silent node', () => {
  it.each([
    ['1.34', {}, 50],
    ['1.25', {}, 40],
    ['1.34', { 'node-monitor-period': '1s', 'node-monitor-grace-period': '6s' }, 6],
  ])('in %s with %o is Unknown after %i s, and its pods unready but Running', (kubernetes, settings, seconds) => {
    const world = lost([pod('a')], { kubernetes, settings });
    wait(world, seconds * SECOND - 1);
    expect(ready(getNode(world, 'n1'))).toBe('True');
    const written = writes(wait(world, 1), 'Node').map(({ change }) => change.next.spec.taints?.map(shortTaint));
    expect(written).toEqual([undefined, UNREACHABLE.slice(0, 1), UNREACHABLE]);
    expect(getNode(world, 'n1').status.conditions.map(({ status }) => status)).toEqual(Array(4).fill('Unknown'));
    expect([states(world).a, ready(getPod(world, 'a'))]).toEqual(['Running', 'False']);
  });

  it("loses its pods after 350 s; they stay Terminating, and a StatefulSet's is not replaced", () => {
    const world = lost([workload('Deployment', 'web'), statefulSet, workload('DaemonSet', 'agent')]);
    const terminating = () => all(world, 'Pod').filter(({ metadata }) => metadata.deletionTimestamp);
    wait(world, 350 * SECOND - 1);
    expect(terminating()).toEqual([]);
    wait(world, 1);
    expect(all(world, 'Deployment')[0].status.readyReplicas).toBe(1);
    wait(world, HOUR);
    expect(
      terminating()
        .map((each) => each.metadata.labels.app)
        .sort(),
    ).toEqual(['db', 'web']);
    expect(condition(getPod(world, 'db-0'), 'DisruptionTarget').reason).toBe('DeletionByTaintManager');
    powerOn(world, 'n1');
    wait(world, 10 * SECOND);
    expect([terminating(), ready(getPod(world, 'db-0')), taints(world, 'n1')]).toEqual([[], 'True', []]);
  });

  it('that comes back in time keeps its pods, which are ready again', () => {
    const world = lost([pod('a')]);
    wait(world, 4 * MINUTE);
    powerOn(world, 'n1');
    wait(world, 5 * SECOND);
    expect([ready(getPod(world, 'a')), taints(world, 'n1'), timers(world)]).toEqual(['True', [], []]);
  });

  it('gives its pods their whole toleration again when the controller manager restarts', () => {
    const world = lost([pod('a')]);
    wait(world, 300 * SECOND);
    restartProcess(world, 'controller-manager');
    wait(world, 299 * SECOND);
    expect(getPod(world, 'a').metadata.deletionTimestamp).toBeUndefined();
    wait(world, SECOND);
    expect(getPod(world, 'a').metadata.deletionTimestamp).toBeDefined();
  });

  it('is known only through the Lease watch', () => {
    const world = lost([]);
    wait(world, HOUR, { hold: ['controller-manager Lease'] });
    expect(all(world, 'Node').map(ready)).toEqual(['True', 'True']);
    wait(world, 50 * SECOND);
    expect(all(world, 'Node').map(ready)).toEqual(['Unknown', 'True']);
  });
});

describe('NoExecute taints', () => {
  function afterLoss(nodes, count) {
    const world = boot(nodes);
    for (const { metadata } of nodes.slice(0, count)) powerOff(world, metadata.name);
    wait(world, 50 * SECOND);
    return world;
  }

  it('come one every 10 s in a zone, also in one that is wholly dead', () => {
    const world = afterLoss([...zone('a', 3), ...zone('b', 1)], 3);
    const counts = [0, 9, 1, 10].map((seconds) => (seconds && wait(world, seconds * SECOND), noExecute(world)));
    expect(counts).toEqual([1, 1, 2, 3]);
  });

  it('stop in a small zone that is mostly unready', () => {
    const world = afterLoss(zone('a', 5), 3);
    expect([noExecute(world), timers(world)]).toEqual([0, []]);
  });

  it('wait while every node is lost, until 10 s after a healthy one joins', () => {
    const world = afterLoss([node('n1')], 1);
    wait(world, HOUR);
    addMachine(world, node('n2') as any);
    wait(world, 10 * SECOND - 1);
    expect(taints(world, 'n1')).toEqual(['unreachable:NoSchedule']);
    wait(world, 1);
    expect(taints(world, 'n1')).toEqual(UNREACHABLE);
  });

  it('are taken back when the last node is lost too', () => {
    const world = lost([pod('a')]);
    wait(world, MINUTE);
    powerOff(world, 'n2');
    wait(world, HOUR);
    expect([noExecute(world), getPod(world, 'a').metadata.deletionTimestamp]).toEqual([0, undefined]);
  });

  it('of your own delete a pod at once, after its tolerationSeconds, or never', () => {
    const tolerating = (tolerationSeconds?) => ({
      tolerations: [{ key: 'k', operator: 'Exists', effect: 'NoExecute', tolerationSeconds }],
    });
    const world = boot([node('n1'), pod('none'), pod('brief', tolerating(3)), pod('ever', tolerating())]);
    settle(world);
    patchNode(world, 'n1', { spec: { taints: [{ key: 'k', effect: 'NoExecute' }] } });
    wait(world, 3 * SECOND - 1);
    expect(Object.keys(states(world))).toEqual(['brief', 'ever']);
    wait(world, 1);
    expect([Object.keys(states(world)), timers(world)]).toEqual([['ever'], []]);
  });
});

it('a cordon brings its taint, and takes it away again', () => {
  const world = boot([node('n1')]);
  const seen = [true, false].map((unschedulable) => {
    patchNode(world, 'n1', { spec: { unschedulable } });
    settle(world);
    return taints(world, 'n1');
  });
  expect(seen).toEqual([['unschedulable:NoSchedule'], []]);
});

describe('PodGC', () => {
  it.each([
    ['1.34', ['Failed', 'Failed', undefined], 'DeletionByPodGC'],
    ['1.20', ['Running', undefined], undefined],
  ])('in %s removes the pods of a deleted node 40 to 60 s later', (kubernetes, phases, reason) => {
    const world = lost([pod('a')], { kubernetes });
    wait(world, 18 * SECOND);
    deleteNode(world, 'n1');
    expect(writes(wait(world, 42 * SECOND - 1), 'Pod')).toEqual([]);
    const pods = writes(wait(world, 1), 'Pod').map(({ change }) => change.next);
    expect(pods.map((each) => each?.status.phase)).toEqual(phases);
    expect([condition(pods[0], 'DisruptionTarget')?.reason, timers(world)]).toEqual([reason, []]);
  });

  it('asks the server before it believes that a node is gone', () => {
    const world = boot([]);
    addMachine(world, node('n1') as any);
    request(world, { verb: 'create', kind: 'Pod', object: pod('a', { nodeName: 'n1' }) });
    wait(world, 5 * MINUTE, { hold: ['controller-manager Node'] });
    expect(states(world)).toEqual({ a: 'Running' });
  });

  it("frees a StatefulSet's pod from a node that is out of service", () => {
    const world = lost([statefulSet]);
    wait(world, MINUTE);
    const taint = { key: 'node.kubernetes.io/out-of-service', effect: 'NoExecute' };
    patchNode(world, 'n1', { spec: { taints: [...getNode(world, 'n1').spec.taints, taint] } });
    wait(world, 20 * SECOND);
    expect([getPod(world, 'db-0').spec.nodeName, ready(getPod(world, 'db-0'))]).toEqual(['n2', 'True']);
  });

  it('takes evicted pods first beyond the threshold, then the oldest', () => {
    const ended = (name, second, status) => {
      const { metadata, ...rest } = pod(name, { nodeName: 'n1', ...runs('succeed') });
      return {
        ...rest,
        metadata: { ...metadata, uid: name, creationTimestamp: `2025-01-01T00:00:0${second}Z` },
        status,
      };
    };
    const [ok, failed] = [{ phase: 'Succeeded' }, { phase: 'Failed' }];
    const pods = [ok, failed, ok, failed, { ...failed, reason: 'Evicted' }].map((status, index) =>
      ended(`p${9 - index}`, index, status),
    );
    const world = boot([node('n1'), ...pods], { settings: { 'terminated-pod-gc-threshold': '3' } });
    wait(world, 20 * SECOND);
    expect([Object.keys(states(world)), timers(world)]).toEqual([['p8', 'p7', 'p6'], []]);
  });

  it('fails an unscheduled pod that a finalizer keeps Terminating, and then rests', () => {
    const { metadata, ...rest } = pod('a');
    const world = boot([{ ...rest, metadata: { ...metadata, finalizers: ['example.com/hold'] } }]);
    request(world, { verb: 'delete', kind: 'Pod', key: 'default/a' });
    wait(world, 20 * SECOND);
    expect(states(world)).toEqual({ a: 'Failed' });
    expect(timers(world)).toEqual([]);
  });
});
