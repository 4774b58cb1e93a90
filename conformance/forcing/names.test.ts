import { expect, test } from 'vitest';
import { pod } from '../../model/testing.ts';
import { Names } from './names.ts';
import { nodes } from './testing.ts';

function owned(object, owner, kind = 'ReplicaSet') {
  return { ...object, metadata: { ...object.metadata, ownerReferences: [{ kind, name: owner, controller: true }] } };
}
const replicaSet = (name) =>
  owned({ kind: 'ReplicaSet', metadata: { name, namespace: 'default' } }, 'web', 'Deployment');
const placed = (set, ...where) => [
  replicaSet(set),
  ...where.map((nodeName, index) => owned(pod(`${set}-${index}`, { nodeName }), set)),
];

test('nodes trade places until something has told them apart', () => {
  const names = new Names({ objects: nodes(3), operations: [] });
  expect(names.pairNodes('node-1', 'node-2')).toBe(true);
  expect(names.action({ actor: 'kubelet/node-1', verb: 'restart' }).actor).toBe('kubelet/node-2');
  expect(names.action({ actor: 'machine', verb: 'node-loss', subject: 'node-2' }).subject).toBe('node-1');
  expect([names.pairNodes('node-3', 'node-2'), names.pairNodes('node-3', 'node-1')]).toEqual([false, false]);
});

test('a node that the input names keeps its place', () => {
  const names = new Names({ objects: [...nodes(2), pod('a', { nodeName: 'node-2' })], operations: [] });
  expect(names.pairNodes('node-1', 'node-2')).toBe(false);
});

test('after a free run, objects pair by owner, and nodes by what they hold', () => {
  const names = new Names({ objects: nodes(3), operations: [] });
  const model = placed('web-model', 'node-1', 'node-1', 'node-2');
  expect(names.pairAll(model, placed('web-real', 'node-1', 'node-3', 'node-3'))).toBe(true);
  expect(['node-1', 'node-2', 'default/web-model', 'default/web-model-2'].map(names.real)).toEqual([
    ...['node-3', 'node-1', 'default/web-real', 'default/web-real-0'],
  ]);
});

test('a placement that no renaming gives is reported', () => {
  const names = new Names({ objects: nodes(2), operations: [] });
  expect(names.pairAll(placed('web-model', 'node-1', 'node-1'), placed('web-real', 'node-1', 'node-2'))).toBe(false);
});

test('equal pods trade parts with their nodes, unless a node holds something else', () => {
  const names = new Names({ objects: nodes(2), operations: [] });
  const real = placed('web-real', 'node-1', 'node-2');
  names.pairAll(placed('web-model', 'node-1', 'node-2'), real);
  const [, first, second] = real;
  expect(names.tradePods(first, second, [first, second, pod('other', { nodeName: 'node-2' })])).toBe(false);
  expect(names.tradePods(first, second, [first, second])).toBe(true);
  expect(['default/web-model-0', 'node-1'].map(names.real)).toEqual(['default/web-real-1', 'node-2']);
});
