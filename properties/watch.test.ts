// Laws of an informer, over any interleaving of writes, deliveries, breaks, reconnections and pauses.
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { watch } from '../model/client/controller.ts';
import {
  breakWatch,
  deliver,
  isCaughtUp,
  openWatch,
  reconnect,
  resync,
  stopInformer,
} from '../model/client/informer.ts';
import { startProcess } from '../model/client/process.ts';
import { all, boot, request } from '../model/testing.ts';

const KIND = 'ConfigMap';
const name = fc.constantFrom('a', 'b', 'c');
const events = (...breaks) =>
  fc.array(
    fc.oneof(
      { weight: 4, arbitrary: fc.record({ put: name, shown: fc.boolean() }) },
      { weight: 2, arbitrary: fc.record({ remove: name }) },
      { weight: 3, arbitrary: fc.constant({ delivers: true }) },
      { weight: 2, arbitrary: fc.record({ breaks: fc.constantFrom(...breaks) }) },
      { weight: 2, arbitrary: fc.constant({ reconnects: true }) },
      { weight: 1, arbitrary: fc.constant({ togglesPause: true }) },
      { weight: 1, arbitrary: fc.constant({ writesOtherKind: true }) },
    ),
    { maxLength: 40, size: 'max' },
  );

const isShown = (object) => object?.metadata.labels.shown === 'true';
const versionOf = (object) => Number(object.metadata.resourceVersion);

/** Plays the events on a process that watches the ConfigMaps labelled `shown`, and then lets it catch up. */
function play(script) {
  const world = boot([]);
  const calls: any[] = [];
  const handlers = {
    add: (next) => calls.push({ call: 'add', next }),
    update: (previous, next) => calls.push({ call: 'update', previous, next }),
    delete: (previous, _context, isTombstone) => calls.push({ call: isTombstone ? 'tombstone' : 'delete', previous }),
  };
  const watcher = { name: 'watcher', memory: () => ({}), watches: [watch(KIND, handlers)], *sync() {} };
  const filters = { [KIND]: { labelSelector: { matchLabels: { shown: 'true' } } } };
  startProcess(world, 'watcher', { controllers: [watcher], filters });
  const informer = world.processes.get('watcher')!.informers.get(KIND)!;
  const stored = (name) => all(world, KIND).find(({ metadata }) => metadata.name === name);
  const changes: string[] = [];

  function write({ put, remove, shown }, serial) {
    const name = put ?? remove;
    const [key, before] = [`default/${name}`, stored(name)];
    const metadata = { name, namespace: 'default', labels: { shown: String(shown) } };
    const object = { apiVersion: 'v1', kind: KIND, metadata, data: { serial: String(serial) } };
    request(world, { verb: remove ? 'delete' : before ? 'update' : 'create', kind: KIND, key, object, options: {} });
    const after = stored(name);
    if (isShown(after)) changes.push(`${isShown(before) ? 'update' : 'add'} ${name} ${serial}`);
    else if (isShown(before)) changes.push(`delete ${name} ${before.data.serial}`);
  }

  let pausedAt: number | undefined;
  function togglePause() {
    if (pausedAt === undefined) stopInformer(world, informer);
    else openWatch(world, informer, pausedAt);
    pausedAt = pausedAt === undefined ? world.store.revision : undefined;
  }
  const queued = () => world.agenda.tasks.filter((task) => task.informer === informer).map(({ verb }) => verb);

  script.forEach((event, serial) => {
    const metadata = { name: `other-${serial}`, namespace: 'default', labels: { shown: 'true' } };
    if (event.put ?? event.remove) write(event, serial);
    else if (event.writesOtherKind)
      request(world, { verb: 'create', kind: 'Secret', object: { apiVersion: 'v1', kind: 'Secret', metadata } });
    else if (event.togglesPause) togglePause();
    if (pausedAt !== undefined) return expect(queued()).toEqual([]);
    if (event.delivers) deliver(world, informer);
    else if (event.breaks && !informer.broken) breakWatch(world, informer, event.breaks);
    else if (event.reconnects && informer.broken) reconnect(world, informer);
    expect(queued().sort()).toEqual(
      [informer.pending.length > 0 ? 'deliver' : [], informer.broken ? 'relist' : []].flat(),
    );
  });
  if (pausedAt !== undefined) togglePause();
  while (!isCaughtUp(informer)) (informer.broken ? reconnect : deliver)(world, informer);
  return { world, informer, calls, changes, shown: all(world, KIND).filter(isShown) };
}

it("a watch that resumes after any breaks delivers exactly the store's changes, in order", () => {
  const law = fc.property(events('dropped'), (script) => {
    const { calls, changes } = play(script);
    const told = calls.map(
      ({ call, previous, next = previous }) => `${call} ${next.metadata.name} ${next.data.serial}`,
    );
    expect(told).toEqual(changes);
  });
  fc.assert(law, { seed: 1, numRuns: 100 });
});

it('after any breaks the cache is the store, and the handlers heard a history that leads there', () => {
  const law = fc.property(events('dropped', 'lost', 'queued'), (script) => {
    const { informer, calls, shown } = play(script);
    const heard = new Map();
    for (const { call, previous, next } of calls) {
      const { name } = (next ?? previous).metadata;
      // A deleted object carries the version of its deletion, so only its content is as it was last heard.
      expect(heard.get(name)?.data).toEqual(previous?.data);
      if (call === 'update') expect(versionOf(next)).toBeGreaterThanOrEqual(versionOf(previous));
      if (next) heard.set(name, next);
      else heard.delete(name);
    }
    expect(new Set(heard.values())).toEqual(new Set(shown));
    expect(new Set(informer.cache.objects.values())).toEqual(new Set(shown));
  });
  fc.assert(law, { seed: 2, numRuns: 150 });
});

it('a relist tells of a missed deletion by a tombstone, and a resync repeats what is cached and not queued', () => {
  const put = (name) => ({ put: name, shown: true });
  const gap = [{ breaks: 'lost' }, { remove: 'a' }, { reconnects: true }];
  const { world, informer, calls } = play([put('a'), put('b'), put('c'), ...Array(3).fill({ delivers: true }), ...gap]);
  const told = () => calls.splice(0).map(({ call, previous, next = previous }) => `${call} ${next.metadata.name}`);
  expect(told()).toEqual(['add a', 'add b', 'add c', 'tombstone a', 'update b', 'update c']);
  request(world, { verb: 'delete', kind: KIND, key: 'default/b', options: {} });
  breakWatch(world, informer, 'queued');
  resync(world, informer);
  expect(told()).toEqual(['update c']);
});
