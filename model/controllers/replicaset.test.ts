import { describe, expect, test } from 'vitest';
import { breakWatch } from '../client/informer.ts';
import { requestFails } from '../environment/faults/control-plane.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
import { all, pod, settle, wait, workload } from '../testing.ts';
import { apply } from '../transitions.ts';
import {
  conditionOf,
  create,
  edit,
  livePods,
  makeReady,
  names,
  one,
  remove,
  setImage,
  start,
  unreadyPods,
} from './shared/testing.ts';

const labels = { app: 'web' };
const replicaSet = (replicas, spec = {}, podOptions = {}) =>
  workload('ReplicaSet', 'web', { replicas, ...spec }, podOptions);
const controller = (replicas) => ({
  ...workload('ReplicationController', 'web', { replicas, selector: labels }),
  apiVersion: 'v1',
});
const POD_WATCH = 'controller-manager Pod';

describe.each([
  ['ReplicaSet', replicaSet],
  ['ReplicationController', controller],
])('a %s', (kind, make) => {
  test('replaces a deleted pod and a failed one, and leaves the failed one in place', () => {
    const world = start([make(3)]);
    const [deleted, failed, kept] = all(world, 'Pod');
    remove(world, deleted);
    edit(world, failed, { status: { phase: 'Failed' } }, 'status');
    makeReady(world, [kept]);
    settle(world);
    expect(all(world, 'Pod')).toHaveLength(4);
    expect(one(world, kind).status).toEqual({
      replicas: 3,
      fullyLabeledReplicas: 3,
      readyReplicas: 1,
      availableReplicas: 1,
      observedGeneration: 1,
    });
    expect(world.timers).toEqual([]);
  });

  test('releases a relabelled pod, adopts it again, and then deletes the newer one', () => {
    const world = start([make(1)]);
    const first = one(world, 'Pod');
    wait(world, MINUTE);
    edit(world, first, { metadata: { labels: { app: 'debug' } } });
    settle(world);
    expect(all(world, 'Pod').map((each) => each.metadata.ownerReferences?.length ?? 0)).toEqual([0, 1]);
    wait(world, SECOND);
    edit(world, first, { metadata: { labels } });
    settle(world);
    expect(names(all(world, 'Pod'))).toEqual(names([first]));
    expect(one(world, 'Pod').metadata.ownerReferences).toMatchObject([{ kind, controller: true }]);
  });
});

test('a matching bare pod is adopted whatever its image, but a failed one is not', () => {
  const world = start([replicaSet(0)]);
  remove(world, one(world, 'ReplicaSet'));
  create(world, pod('bare', { labels, containers: [{ name: 'other', image: 'other' }] }));
  create(world, pod('dead', { labels }));
  edit(world, all(world, 'Pod')[1], { status: { phase: 'Failed' } }, 'status');
  settle(world);
  create(world, replicaSet(2));
  settle(world);
  expect(names(all(world, 'Pod').filter((each) => each.metadata.ownerReferences))).toEqual([
    'bare',
    expect.stringMatching(/^web-/),
  ]);
});

test('a set that is gone adopts nothing, although the cache still has it', () => {
  const world = start([replicaSet(0)]);
  remove(world, one(world, 'ReplicaSet'));
  create(world, pod('bare', { labels }));
  settle(world, { hold: ['controller-manager ReplicaSet'], horizon: 0 });
  settle(world);
  expect(one(world, 'Pod').metadata).toMatchObject({ name: 'bare' });
  expect(one(world, 'Pod').metadata.ownerReferences).toBeUndefined();
});

test('a template change affects only new pods', () => {
  const world = start([replicaSet(1)]);
  setImage(world, one(world, 'ReplicaSet'), 'app:2');
  edit(world, one(world, 'ReplicaSet'), { spec: { replicas: 2 } });
  settle(world);
  expect(all(world, 'Pod').map((each) => each.spec.containers[0].image)).toEqual(['app:1', 'app:2']);
});

test('minReadySeconds delays availability', () => {
  const world = start([replicaSet(1, { minReadySeconds: 30 })]);
  makeReady(world);
  wait(world, 29 * SECOND);
  expect(one(world, 'ReplicaSet').status).toMatchObject({ readyReplicas: 1 });
  expect(one(world, 'ReplicaSet').status.availableReplicas).toBeUndefined();
  wait(world, SECOND);
  expect(one(world, 'ReplicaSet').status.availableReplicas).toBe(1);
});

test('a failed create ends the slow start and sets ReplicaFailure until a retry succeeds', () => {
  const world = start([replicaSet(0)], { faults: [requestFails.id] });
  edit(world, one(world, 'ReplicaSet'), { spec: { replicas: 5 } });
  const sync = { actor: 'replicaset-controller', subject: 'default/web' };
  settle(world, { hold: [sync.actor] });
  apply(world, { ...sync, verb: 'sync' });
  apply(world, { ...sync, verb: 'request-fails' });
  settle(world, { horizon: 0, hold: ['controller-manager ReplicaSet'] });
  expect(all(world, 'Pod')).toEqual([]);
  expect(conditionOf(one(world, 'ReplicaSet'), 'ReplicaFailure')).toMatchObject({ reason: 'FailedCreate' });
  settle(world);
  expect(all(world, 'Pod')).toHaveLength(5);
  expect(one(world, 'ReplicaSet').status.conditions).toBeUndefined();
});

describe('expectations', () => {
  function blindAfterOneCreate() {
    const world = start([replicaSet(0)]);
    edit(world, one(world, 'ReplicaSet'), { spec: { replicas: 1 } });
    settle(world, { hold: [POD_WATCH] });
    return world;
  }
  const touch = (world) => edit(world, one(world, 'ReplicaSet'), { metadata: { labels: { at: String(world.now) } } });

  test('hold a set at its size until it has seen its own pod', () => {
    const world = blindAfterOneCreate();
    edit(world, one(world, 'ReplicaSet'), { spec: { replicas: 3 } });
    settle(world, { hold: [POD_WATCH] });
    expect(all(world, 'Pod')).toHaveLength(1);
    settle(world);
    expect(all(world, 'Pod')).toHaveLength(3);
  });

  test('stall a set whose pod came and went in a watch gap, until an event after five minutes', () => {
    const world = blindAfterOneCreate();
    remove(world, one(world, 'Pod'));
    breakWatch(world, world.processes.get('controller-manager')!.informers.get('Pod')!, 'lost');
    wait(world, 277 * SECOND);
    touch(world);
    wait(world, 69 * SECOND);
    expect(all(world, 'Pod')).toEqual([]);
    touch(world);
    settle(world);
    expect(all(world, 'Pod')).toHaveLength(1);
  });

  test('are not inherited by a set of the same name', () => {
    const world = blindAfterOneCreate();
    remove(world, one(world, 'ReplicaSet'));
    create(world, replicaSet(1));
    settle(world, { hold: [POD_WATCH] });
    expect(all(world, 'Pod')).toHaveLength(2);
  });
});

describe('scaling down', () => {
  /** Adopts pods made in the order given, ten times as long ago as the next, and deletes them one by one. */
  function deletionOrder(
    pods,
    { owned = false, kubernetes = '1.34', gap = (index) => 10 ** (pods.length - index) } = {},
  ) {
    const world = start([replicaSet(0)], { kubernetes, assumedOwners: ['boss'] });
    const set = one(world, 'ReplicaSet');
    const ownerReferences = [
      { apiVersion: 'apps/v1', kind: 'Deployment', name: 'boss', uid: 'boss', controller: true },
    ];
    if (owned) edit(world, set, { metadata: { ownerReferences } });
    pods.forEach(({ name, phase, ...options }, index) => {
      edit(world, set, { spec: { replicas: index + 1 } });
      const made = create(world, pod(name, { labels, nodeName: name, ...options }));
      if (phase) edit(world, made, { status: { phase } }, 'status');
      else makeReady(world, [made]);
      settle(world, { hold: ['replicaset-controller'] });
      wait(world, gap(index) * SECOND);
    });
    const order: string[] = [];
    for (let replicas = pods.length - 1; replicas >= 0; replicas--) {
      const before = names(livePods(world));
      edit(world, set, { spec: { replicas } });
      settle(world);
      order.push(...before.filter((name) => !names(livePods(world)).includes(name)));
    }
    expect(unreadyPods(world)).toEqual([]);
    return order;
  }
  const costing = (cost) => ({ annotations: { 'controller.kubernetes.io/pod-deletion-cost': cost } });

  test('takes unbound, Pending, Unknown, unready, cheap, young, old and dear pods in that order', () => {
    const pods = [
      { name: 'unbound', nodeName: undefined, phase: 'Pending' },
      { name: 'pending', phase: 'Pending' },
      { name: 'unknown', phase: 'Unknown' },
      { name: 'unready', phase: 'Running' },
      { name: 'cheap', ...costing('-1') },
      { name: 'old' },
      { name: 'young' },
      { name: 'dear', ...costing('1') },
    ];
    expect(deletionOrder(pods)).toEqual(['unbound', 'pending', 'unknown', 'unready', 'cheap', 'young', 'old', 'dear']);
  });

  test('prefers pods that share a node only when the set has a controller', () => {
    const pods = [
      { name: 'twin-1', nodeName: 'shared' },
      { name: 'twin-2', nodeName: 'shared' },
      { name: 'old' },
      { name: 'young' },
    ];
    expect(deletionOrder(pods)).toEqual(['young', 'old', 'twin-2', 'twin-1']);
    expect(deletionOrder(pods, { owned: true })).toEqual(['twin-2', 'young', 'old', 'twin-1']);
  });

  test.each([
    ['1.34', 'a', 'cheap'],
    ['1.25', 'a', 'cheap'],
    ['1.20', 'b', 'young'],
  ])('in %s takes %s of two pods of nearly one age, and the %s pod first', (kubernetes, ofTwo, first) => {
    expect(deletionOrder([{ name: 'a' }, { name: 'b' }], { kubernetes, gap: (index) => (index ? 100 : 1) })[0]).toBe(
      ofTwo,
    );
    expect(deletionOrder([{ name: 'cheap', ...costing('-1') }, { name: 'young' }], { kubernetes })[0]).toBe(first);
  });
});
