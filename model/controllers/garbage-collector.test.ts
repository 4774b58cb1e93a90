import { expect, test } from 'vitest';
import { breakWatch } from '../client/informer.ts';
import { restartProcess } from '../client/process.ts';
import { all, boot, settle, workload } from '../testing.ts';
import { apply, fairAction } from '../transitions.ts';
import { create, edit, names, one, remove, start } from './shared/testing.ts';

const COLLECTOR = 'garbage-collector-controller';
const deployment = workload('Deployment', 'web', { replicas: 2 }, { nodeName: 'node-1' });
const counts = (world) => ['Deployment', 'ReplicaSet', 'Pod'].map((kind) => all(world, kind).length);

const reference = ({ apiVersion, kind, metadata: { name, uid } }) => ({
  apiVersion,
  kind,
  name,
  uid,
  blockOwnerDeletion: true,
});
const object = (kind, name, ...owners) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace: 'default', ownerReferences: owners.length > 0 ? owners.map(reference) : undefined },
});
const withOwners = (more = {}) =>
  start([object('ConfigMap', 'a'), object('ConfigMap', 'b'), object('Secret', 'other')], more);

function finishPods(world) {
  for (const pod of all(world, 'Pod')) remove(world, pod, { gracePeriodSeconds: 0 });
  settle(world);
}

test('nothing is queued while every owner is in the cache, even after a restart', () => {
  const world = boot([deployment]);
  settle(world, { hold: [COLLECTOR], horizon: 0 });
  expect(world.workQueues.get(COLLECTOR)!.items.size).toBe(0);
  restartProcess(world, 'controller-manager');
  expect(world.workQueues.get(COLLECTOR)!.items.size).toBe(0);
});

test('a background delete removes the owner first', () => {
  const world = start([deployment]);
  remove(world, deployment);
  settle(world);
  expect(counts(world)).toEqual([0, 0, 2]);
  expect(all(world, 'Pod').every((pod) => pod.metadata.deletionTimestamp)).toBe(true);
});

test.each([
  ['is made again', (world, child) => [remove(world, child), create(world, object('ConfigMap', 'child'))]],
  ['loses its reference', (world, child) => edit(world, child, { metadata: { ownerReferences: null } })],
])('a dependent that %s after the collector has read it is not deleted', (_case, interfere) => {
  const world = start([object('ConfigMap', 'owner'), object('Secret', 'other')]);
  const owner = one(world, 'ConfigMap');
  const child = create(world, object('ConfigMap', 'child', owner));
  settle(world);
  remove(world, owner);
  const items = () => [...world.workQueues.get(COLLECTOR)!.items.values()];
  while (!items().some(({ request }) => request?.verb === 'delete')) apply(world, fairAction(world)!);
  interfere(world, child);
  settle(world);
  expect(names(all(world, 'ConfigMap'))).toContain('child');
});

test('a foreground delete keeps each owner until its dependents are gone', () => {
  const world = start([deployment]);
  remove(world, deployment, { propagationPolicy: 'Foreground' });
  settle(world);
  expect(counts(world)).toEqual([1, 1, 2]);
  expect(one(world, 'ReplicaSet').metadata.finalizers).toEqual(['foregroundDeletion']);
  finishPods(world);
  expect(counts(world)).toEqual([0, 0, 0]);
});

test('a foreground delete ends although the references form a cycle', () => {
  const world = withOwners();
  const [a, b] = all(world, 'ConfigMap');
  edit(world, a, { metadata: { ownerReferences: [reference(b)] } });
  edit(world, b, { metadata: { ownerReferences: [reference(a)] } });
  remove(world, a, { propagationPolicy: 'Foreground' });
  settle(world);
  expect(all(world, 'ConfigMap')).toEqual([]);
});

test('an orphaning delete leaves the pods, and a new set adopts them', () => {
  const set = workload('ReplicaSet', 'web', { replicas: 2 });
  const world = start([set]);
  const before = names(all(world, 'Pod'));
  expect(remove(world, set, { propagationPolicy: 'Orphan' }).metadata.finalizers).toEqual(['orphan']);
  settle(world);
  expect(counts(world)).toEqual([0, 0, 2]);
  expect(all(world, 'Pod').map((pod) => pod.metadata.ownerReferences)).toEqual([undefined, undefined]);
  create(world, set);
  settle(world);
  expect(names(all(world, 'Pod'))).toEqual(before);
});

test('a dependent lives as long as one of its owners, and loses the references to the others', () => {
  const world = withOwners();
  const [a, b] = all(world, 'ConfigMap');
  create(world, object('Secret', 'shared', a, b));
  remove(world, a);
  settle(world);
  expect(all(world, 'Secret')[1].metadata.ownerReferences).toEqual([reference(b)]);
  remove(world, b);
  settle(world);
  expect(names(all(world, 'Secret'))).toEqual(['other']);
});

test('an owner that the cache lacks is looked up live, until it is seen or gone', () => {
  const world = withOwners();
  const owner = create(world, object('ConfigMap', 'brief'));
  create(world, object('Secret', 'child', owner));
  settle(world, { hold: ['controller-manager ConfigMap'], horizon: 100 });
  expect(names(all(world, 'Secret'))).toEqual(['child', 'other']);
  remove(world, owner);
  breakWatch(world, world.processes.get('controller-manager')!.informers.get('ConfigMap')!, 'lost');
  settle(world);
  expect(names(all(world, 'Secret'))).toEqual(['other']);
});

test('a namesake does not stand in for the owner, but an assumed owner exists', () => {
  const world = withOwners({ assumedOwners: ['assumed'] });
  const namesake = (uid) => ({ ...one(world, 'ConfigMap'), metadata: { name: 'a', uid } });
  create(world, object('Secret', 'dangling', namesake('earlier')));
  create(world, object('Secret', 'kept', namesake('assumed')));
  settle(world);
  expect([names(all(world, 'Secret')), world.timers]).toEqual([['kept', 'other'], []]);
});

test('a reference from another namespace costs only the object that holds it', () => {
  const world = withOwners();
  const stray = object('Secret', 'stray', one(world, 'ConfigMap'));
  create(world, { ...stray, metadata: { ...stray.metadata, namespace: 'kube-system' } });
  settle(world);
  create(world, object('Secret', 'child', ...all(world, 'ConfigMap')));
  remove(world, all(world, 'ConfigMap')[1]);
  settle(world);
  expect(names(all(world, 'Secret'))).toEqual(['child', 'other']);
});
