// A cluster of workload controllers alone, in which the test plays the kubelet.
import { expect } from 'vitest';
import { toTimestamp } from '../../objects/time.ts';
import { all, boot, request, settle } from '../../testing.ts';

const settings = { controllers: 'deployment,replicaset,replicationcontroller,garbage-collector' };

export function start(objects, more = {}, broken = {}) {
  const world = boot(objects, { settings, ...more }, broken);
  settle(world);
  return world;
}

const keyOf = ({ metadata }) => (metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name);

function ask(world, body) {
  const reply = request(world, body);
  expect(reply.message).toBeUndefined();
  return reply.value;
}

export const create = (world, object) => ask(world, { verb: 'create', kind: object.kind, object });

export const edit = (world, object, patch, subresource?) =>
  ask(world, { verb: 'patch', kind: object.kind, key: keyOf(object), patchType: 'merge', patch, subresource });

export const remove = (world, object, options = {}) =>
  ask(world, { verb: 'delete', kind: object.kind, key: keyOf(object), options });

export const setImage = (world, workload, image) =>
  edit(world, workload, { spec: { template: { spec: { containers: [{ name: 'main', image }] } } } });

export const one = (world, kind) => all(world, kind)[0];
export const names = (objects) => objects.map((object) => object.metadata.name).sort();
export const conditionOf = (object, type) => object.status.conditions?.find((condition) => condition.type === type);
export const livePods = (world) => all(world, 'Pod').filter((pod) => !pod.metadata.deletionTimestamp);
export const unreadyPods = (world) => livePods(world).filter((pod) => conditionOf(pod, 'Ready')?.status !== 'True');

export function makeReady(world, pods = unreadyPods(world)) {
  const conditions = [{ type: 'Ready', status: 'True', lastTransitionTime: toTimestamp(world.now) }];
  for (const pod of pods) edit(world, pod, { status: { phase: 'Running', conditions } }, 'status');
}

/** Lets pods become ready, `batch` at a time, until none is left to. Returns the facts. */
export function runPods(world, batch = Infinity) {
  const facts = settle(world);
  while (unreadyPods(world).length > 0) {
    makeReady(world, unreadyPods(world).slice(0, batch));
    facts.push(...settle(world));
  }
  return facts;
}
