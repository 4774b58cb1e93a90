// What the laws of properties/watch.test.ts leave open: where a break cuts, and what a relist costs.
import { expect, it } from 'vitest';
import { create, patch, settled } from '../scheduler/testing.ts';
import { node, pod } from '../testing.ts';
import { breakWatch, deliver, openWatch, reconnect, stopInformer } from './informer.ts';

function watching(objects) {
  const world = settled([node('a'), ...objects]);
  const informer = world.processes.get('scheduler')!.informers.get('Pod')!;
  const pending = () => informer.pending.map(({ type, object }) => `${type} ${object.metadata.name}`);
  return { world, informer, pending };
}

it('a break loses what is on the watch, and nothing that has reached the queue', () => {
  const { world, informer, pending } = watching([]);
  for (const name of ['p', 'q']) create(world, pod(name));
  breakWatch(world, informer, 'lost');
  reconnect(world, informer);
  deliver(world, informer);
  create(world, pod('r'));
  breakWatch(world, informer, 'lost');
  expect(pending()).toEqual(['REPLACED q']);
  expect(world.facts.at(-1)).toMatchObject({ lost: [{ key: 'default/r' }], queued: [{ key: 'default/q' }] });
});

it('a relist takes a step only for what has changed', () => {
  const { world, informer, pending } = watching([pod('p'), pod('q')]);
  patch(world, 'Pod', 'q', { metadata: { labels: { a: 'b' } } });
  breakWatch(world, informer, 'lost');
  world.facts = [];
  reconnect(world, informer);
  expect(pending()).toEqual(['REPLACED q']);
  expect(world.facts).toMatchObject([{ type: 'relisted', deltas: [{ key: 'default/q' }] }]);
});

it('an informer that was stopped for longer than the store remembers has to list again', () => {
  const { world, informer } = watching([]);
  const { revision } = world.store;
  stopInformer(world, informer);
  for (const name of ['p', 'q']) create(world, pod(name));
  world.store.compaction = { oldest: world.store.revision, next: world.store.revision };
  openWatch(world, informer, revision);
  expect([informer.broken, informer.pending]).toEqual([true, []]);
});

it('an informer that was stopped while broken still has to list again', () => {
  const { world, informer } = watching([]);
  breakWatch(world, informer, 'lost');
  stopInformer(world, informer);
  openWatch(world, informer, world.store.revision);
  expect(world.agenda.tasks.map(({ verb }) => verb)).toEqual(['relist']);
});
