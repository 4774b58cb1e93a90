// Each moment at which the property looks. catalogue/catalogue.test.ts has the search find the defects that break it.
import { expect, it } from 'vitest';
import { breakWatch, reconnect } from '../../model/client/informer.ts';
import { put } from '../../model/objects/table.ts';
import { create, memoryOf, remove, stored } from '../../model/scheduler/testing.ts';
import { pod } from '../../model/testing.ts';
import { schedulerInformer } from '../scheduler/scheduler-view.ts';
import { monitor } from '../scheduler/testing.ts';
import { noLostDelete } from './no-lost-delete.ts';

function withPods(broken = {}) {
  const watched = monitor(noLostDelete, [pod('p'), pod('q')], broken);
  watched.run();
  return { ...watched, informer: schedulerInformer(watched.world, 'Pod')! };
}

it('names each object that a handler still holds after its tombstone', () => {
  const { world, informer, run, violations } = withPods({ unwrapsTombstones: false });
  for (const name of ['p', 'q']) remove(world, name);
  breakWatch(world, informer, 'lost');
  expect(run()).toEqual(['handler:scheduler']);
  expect(new Set(violations.flatMap(({ involved }) => involved))).toEqual(new Set(['Pod/default/p', 'Pod/default/q']));
});

it.each([
  [true, []],
  [false, ['handler:scheduler']],
])('takes an update with another UID for a delete (the handler does: %s)', (splitsChangedUid, causes) => {
  const { world, informer, run } = withPods({ splitsChangedUid });
  remove(world, 'p');
  create(world, pod('p', { nodeName: 'a' }));
  breakWatch(world, informer, 'lost');
  expect(run()).toEqual(causes);
});

it('looks through the cache after a relist that gives no event', () => {
  const { world, informer, run, violations } = withPods();
  const gone = stored(world, 'p');
  remove(world, 'p');
  run();
  breakWatch(world, informer, 'lost');
  reconnect(world, informer);
  put(informer.cache, 'default/p', gone);
  expect(run()).toEqual(['cache']);
  expect(violations[0].message).toMatch(/^Pod p is gone and .* its cache still holds it/);
});

it('at rest looks through every cache that has caught up', () => {
  const { world, informer, at } = withPods();
  remove(world, 'p');
  expect(at('atHold')).toEqual([]);
  informer.pending.length = 0;
  expect(at('atHold')).toEqual(['cache']);
});

it('at rest looks again at what a handler had let go', () => {
  const { world, run, at } = withPods();
  const { cached } = memoryOf(world);
  const { uid } = stored(world, 'p').metadata;
  const entry = cached.get(uid);
  remove(world, 'p');
  expect([run(), at('atHold')]).toEqual([[], []]);
  cached.set(uid, entry);
  expect(at('atHold')).toEqual(['handler:scheduler']);
});
