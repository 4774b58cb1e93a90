import { expect, test } from 'vitest';
import { fork } from '../../model/fork.ts';
import { all, boot, node, pod, request, settle } from '../../model/testing.ts';
import { fingerprinter } from './fingerprint.ts';

const fingerprint = fingerprinter([]);
const of = (world) => fingerprint(world).world;
const create = (world, kind, name) =>
  request(world, {
    verb: 'create',
    kind,
    object: { apiVersion: 'v1', kind, metadata: { name, namespace: 'default' } },
  });
const write = (world, data) =>
  request(world, {
    verb: 'update',
    kind: 'ConfigMap',
    key: 'default/a',
    object: { ...all(world, 'ConfigMap')[0], data },
  });

function settled() {
  const world = boot([node('node-1'), pod('a')]);
  settle(world);
  return world;
}

test('a fork is the same state, and stays so when both take the same steps', () => {
  const world = boot([node('node-1'), pod('a'), pod('b')]);
  settle(world, { hold: ['kubelet/node-1'] });
  const [copy, before] = [fork(world), of(world)];
  settle(world);
  expect(of(world)).not.toBe(before);
  expect(of(copy)).toBe(before);
  settle(copy);
  expect(of(copy)).toBe(of(world));
});

test('the order of unrelated writes, which numbers revisions and UIDs, makes no difference', () => {
  const [first, second] = [settled(), settled()];
  for (const kind of ['ConfigMap', 'Secret']) expect(create(first, kind, kind.toLowerCase()).ok).toBe(true);
  for (const kind of ['Secret', 'ConfigMap']) create(second, kind, kind.toLowerCase());
  expect(all(first, 'Secret')[0].metadata.uid).not.toBe(all(second, 'Secret')[0].metadata.uid);
  expect(of(first)).toBe(of(second));
});

test.each([
  ['copy', (object) => object],
  ['precondition', ({ metadata: { resourceVersion } }) => ({ resourceVersion })],
])('a stale %s is not a current one, although the contents are equal', (_name, keep) => {
  const [stale, current] = [true, false].map((early) => {
    const world: any = settled();
    create(world, 'ConfigMap', 'a');
    const old = write(world, { x: '1' }).value;
    write(world, { x: '2' });
    const latest = write(world, { x: '1' }).value;
    world.kept = keep(early ? old : latest);
    return of(world);
  });
  expect(stale).not.toBe(current);
});

test('an object is not the earlier one of its name', () => {
  const [earlier, later] = [true, false].map((early) => {
    const world: any = settled();
    const old = create(world, 'ConfigMap', 'a').value;
    request(world, { verb: 'delete', kind: 'ConfigMap', key: 'default/a' });
    const made = create(world, 'ConfigMap', 'a').value;
    world.kept = (early ? old : made).metadata.uid;
    return of(world);
  });
  expect(earlier).not.toBe(later);
});

test('state that the fingerprint has never heard of tells worlds apart', () => {
  const places = [
    (world) => world,
    (world) => world.store,
    (world) => world.machines.get('node-1'),
    (world) => world.workQueues.get('scheduler').memory,
  ];
  const values = [0, 0.5, 2 ** 40, 'a', [1, 2], [2, 1], [[1], 2], new Set([1, 2]), new Map([[1, 2]]), { a: null }];
  const base = settled();
  const prints = places.flatMap((place) =>
    values.map((value) => {
      const world = fork(base);
      place(world).novel = value;
      return of(world);
    }),
  );
  expect(new Set([of(base), ...prints]).size).toBe(prints.length + 1);
});

test('what a property remembers counts, as far as its canonical form goes', () => {
  const printer = (id) => {
    const fingerprint = fingerprinter([{ id } as any]);
    return (keys) => {
      const world = settled();
      world.monitors.set(
        id,
        keys.map((key) => [key, 'node-1']),
      );
      return fingerprint(world).world;
    };
  };
  const [whole, sorted] = [printer('own'), printer('no-double-count')];
  expect(whole(['a', 'b'])).not.toBe(whole(['b', 'a']));
  expect(sorted(['a', 'b'])).toBe(sorted(['b', 'a']));
  expect(sorted(['a', 'b'])).not.toBe(sorted(['a', 'c']));
});
