import { expect, test } from 'vitest';
import { pod } from '../testing.ts';
import { applyPatch, PatchError } from './patch.ts';

const containers = ['a', 'b', 'c'].map((name) => ({ name, image: 'app:1' }));
const target: any = pod('a', { containers, labels: { app: 'web' }, tolerations: [{ key: 'gpu' }] });
const names = (spec) => applyPatch(target, 'strategic', { spec }).spec.containers.map((each) => each.name);

test('a merge patch replaces lists, removes by null, and shares what it leaves alone', () => {
  const result = applyPatch(target, 'merge', { metadata: { labels: { app: null } }, spec: { tolerations: [] } });
  expect([result.metadata.labels, result.spec.tolerations]).toEqual([{}, []]);
  expect(result.spec.containers).toBe(containers);
  expect(applyPatch(target, 'merge', { metadata: { labels: { app: 'web' } } })).toBe(target);
});

test('a strategic patch merges a list by its key, and puts a new item first', () => {
  const { spec } = applyPatch(target, 'strategic', {
    spec: { containers: [{ name: 'b', image: 'app:2' }], tolerations: [] },
  });
  expect([spec.containers.map((each) => each.image), spec.tolerations]).toEqual([['app:1', 'app:2', 'app:1'], []]);
  expect(names({ containers: [{ name: 'd' }] })).toEqual(['d', 'a', 'b', 'c']);
});

test('a strategic patch obeys its directives', () => {
  expect(names({ containers: [{ name: 'b', $patch: 'delete' }] })).toEqual(['a', 'c']);
  expect(names({ containers: [{ $patch: 'replace' }, { name: 'd' }] })).toEqual(['d']);
  expect(names({ '$setElementOrder/containers': [{ name: 'c' }, { name: 'b' }, { name: 'a' }] })).toEqual([
    'c',
    'b',
    'a',
  ]);
  expect(applyPatch(target, 'strategic', { spec: { $retainKeys: ['containers'] } }).spec).toEqual({ containers });
});

test('a directive for a field that is absent adds nothing', () => {
  expect(applyPatch(target, 'strategic', { metadata: { annotations: { $patch: 'replace', a: 'b' } } })).toBe(target);
});

test('a JSON patch applies its operations in order, and fails whole', () => {
  const move = { op: 'move', from: '/spec/containers/0', path: '/spec/containers/-' };
  expect(applyPatch(target, 'json', [move, move]).spec.containers.map((each) => each.name)).toEqual(['c', 'a', 'b']);
  for (const bad of [
    { op: 'test', path: '/kind', value: 'Job' },
    { op: 'remove', path: '/spec/containers/3' },
    'add',
  ]) {
    expect(() => applyPatch(target, 'json', [move, bad])).toThrow(PatchError);
  }
});

test('a field named like a member of every object is only a field', () => {
  const patch = JSON.parse('{"metadata":{"labels":{"constructor":"x","__proto__":{"inherited":"y"}}}}');
  for (const type of ['merge', 'strategic'] as const) {
    const { labels } = applyPatch(target, type, patch).metadata;
    expect([labels.constructor, labels.inherited]).toEqual(['x', undefined]);
  }
});
