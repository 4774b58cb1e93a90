import { describe, expect, it } from 'vitest';
import { keyOf } from '../objects/meta.ts';
import { all, boot, request, settle } from '../testing.ts';
import { ADVANCE, apply, fairAction, HOLD } from '../transitions.ts';
import { api } from './api.ts';
import { watch } from './controller.ts';
import { breakWatch, deliver, relist, resync } from './informer.ts';
import { restartProcess, startProcess } from './process.ts';
import { orRetry } from './sync.ts';

const map = (name, data = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'default' },
  data,
});
const create = (world, name) => request(world, { verb: 'create', kind: 'ConfigMap', object: map(name) });
const remove = (world, name) => request(world, { verb: 'delete', kind: 'ConfigMap', key: `default/${name}` });
const edit = (world, name, value) =>
  request(world, { verb: 'update', kind: 'ConfigMap', key: `default/${name}`, object: map(name, { value }) });

/** A controller that notes what its handlers are told, and queues each object's key. */
function probe(sync: any = function* () {}) {
  const world = boot([]);
  const seen: string[] = [];
  const note = (text, object, context) => {
    seen.push(`${text} ${object.metadata.name}`);
    context.enqueue(keyOf(object));
  };
  const handlers = {
    add: (object, context) => note('add', object, context),
    update: (old, next, context) =>
      note(old === next ? 'resync' : old.metadata.uid === next.metadata.uid ? 'update' : 'other-uid', next, context),
    delete: (object, context, tombstone) => note(tombstone ? 'tombstone' : 'delete', object, context),
  };
  startProcess(world, 'probe', {
    controllers: [{ name: 'probe', memory: () => ({}), watches: [watch('ConfigMap', handlers)], sync }],
  });
  return { world, seen, informer: world.processes.get('probe')!.informers.get('ConfigMap')! };
}

describe('an informer', () => {
  it('sees every event of a healthy watch, in order', () => {
    const { world, seen } = probe();
    create(world, 'a');
    edit(world, 'a', '1');
    remove(world, 'a');
    settle(world);
    expect(seen).toEqual(['add a', 'update a', 'delete a']);
  });

  it('sees only the end state after a relist: tombstones first, and a reused name as one update', () => {
    const { world, seen, informer } = probe();
    for (const name of ['reused', 'gone', 'same']) create(world, name);
    settle(world);
    seen.length = 0;
    breakWatch(world, informer, 'lost');
    for (const name of ['reused', 'gone']) remove(world, name);
    for (const name of ['reused', 'brief']) create(world, name);
    remove(world, 'brief');
    settle(world);
    expect(seen).toEqual(['tombstone gone', 'resync same', 'other-uid reused']);
  });

  it('gives a tombstone to an object that was only queued', () => {
    const { world, seen, informer } = probe();
    create(world, 'a');
    breakWatch(world, informer, 'queued');
    remove(world, 'a');
    relist(world, informer);
    settle(world);
    expect(seen).toEqual(['add a', 'tombstone a']);
    expect(informer.cache.objects.size).toBe(0);
  });

  it('resyncs from its cache, not from the server', () => {
    const { world, seen, informer } = probe();
    create(world, 'a');
    settle(world);
    remove(world, 'a');
    resync(world, informer);
    expect(seen).toEqual(['add a', 'resync a']);
  });
});

describe('a work queue', () => {
  const read = (syncs) =>
    function* (key) {
      syncs.push(key);
      yield* api.get('ConfigMap', key);
    };

  it('merges events for a queued key, and syncs again for one that arrives meanwhile', () => {
    const syncs = [];
    const { world, informer } = probe(read(syncs));
    create(world, 'a');
    edit(world, 'a', '1');
    deliver(world, informer);
    deliver(world, informer);
    apply(world, { actor: 'probe', verb: 'sync', subject: 'default/a' });
    edit(world, 'a', '2');
    deliver(world, informer);
    expect(apply(world, { actor: 'probe', verb: 'sync', subject: 'default/a' })).toBeUndefined();
    settle(world);
    expect(syncs).toHaveLength(2);
  });

  it('retries from 5 ms, doubling, and a refusal that writes nothing comes to rest in the ending', () => {
    const times: number[] = [];
    const { world } = probe(function* (_key, sync) {
      times.push(sync.now() - world.config.scenario.start);
      orRetry(yield* api.get('ConfigMap', 'default/missing'));
    });
    create(world, 'a');
    apply(world, HOLD);
    for (let action; (action = fairAction(world));) apply(world, action);
    expect(times).toEqual([0, 5, 15]);
    request(world, { verb: 'create', kind: 'Secret', object: { ...map('other'), kind: 'Secret' } });
    expect(fairAction(world)).toBe(ADVANCE);
  });

  it('never sends the request that a restart overtook', () => {
    let syncs = 0;
    const { world, informer } = probe(function* () {
      if (syncs++ === 0) yield* api.create(map('late'));
    });
    create(world, 'a');
    deliver(world, informer);
    apply(world, { actor: 'probe', verb: 'sync', subject: 'default/a' });
    restartProcess(world, 'probe');
    settle(world);
    expect(all(world, 'ConfigMap').map(keyOf)).toEqual(['default/a']);
    expect(syncs).toBe(2);
  });
});
