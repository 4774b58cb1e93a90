// What holds for the store after any sequence of requests.
import fc from 'fast-check';
import { freeze } from 'immer';
import { expect, test } from 'vitest';
import { keyOf } from '../objects/meta.ts';
import { pod } from '../testing.ts';
import { apiServer, UNFINISHED } from './testing.ts';
import { watchFrom } from './watch-from.ts';

const name = fc.constantFrom('a', 'b');
const kind = fc.constant('Pod');
const key = name.map((each) => `default/${each}`);
const patch = fc.constantFrom<object>(
  ...['web', 'db', null].map((app) => ({ metadata: { labels: { app } } })),
  ...[['example.com/hold'], null].map((finalizers) => ({ metadata: { finalizers } })),
  ...['Running', 'Failed'].map((phase) => ({ status: { phase } })),
  { metadata: { deletionTimestamp: null, deletionGracePeriodSeconds: null } },
  { spec: { activeDeadlineSeconds: 5 } },
);
const subresource = fc.constantFrom(undefined, 'status');
const requests = fc.array(
  fc.oneof(
    name.map((each) => ({ verb: 'create', kind: 'Pod', object: pod(each, { labels: { app: 'web' } }) })),
    name.map((each) => ({
      verb: 'update',
      kind: 'Pod',
      key: `default/${each}`,
      object: pod(each),
      subresource: 'status',
    })),
    {
      weight: 4,
      arbitrary: fc.record({
        verb: fc.constant('patch'),
        kind,
        key,
        subresource,
        patchType: fc.constantFrom('merge', 'strategic'),
        patch,
      }),
    },
    fc.record({ verb: fc.constant('bind'), kind, key, node: fc.constantFrom('node-1', 'node-2') }),
    fc.record({
      verb: fc.constantFrom('delete', 'evict'),
      kind,
      key,
      options: fc.record({
        gracePeriodSeconds: fc.constantFrom(undefined, 0, 5),
        propagationPolicy: fc.constantFrom(undefined, 'Background', 'Orphan'),
      }),
    }),
  ),
  { maxLength: 40, size: 'max' },
);

/** Requests and stored objects are frozen, so a write in place throws. */
function law(holds: (api: ReturnType<typeof apiServer>) => void, policies = {}) {
  const property = fc.property(requests, (sent) => {
    const api = apiServer({ policies });
    for (const request of sent) {
      api.send(freeze(request, true));
      freeze(api.store.history.at(-1), true);
      api.now += 2000;
    }
    holds(api);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
}

const watchRebuildsList = (filter) => (api) => {
  const cache = new Map();
  for (const { type, object } of (watchFrom(api, 'Pod', filter, '1') as any).value) {
    expect(cache.has(keyOf(object))).toBe(type !== 'ADDED');
    if (type === 'DELETED') cache.delete(keyOf(object));
    else cache.set(keyOf(object), object);
  }
  expect(new Set(cache.values())).toEqual(new Set(api.send({ verb: 'list', kind: 'Pod', filter }).value));
};

test.each([
  ['everything', undefined],
  ['a label', { labelSelector: { matchLabels: { app: 'web' } } }],
  ['unfinished pods', UNFINISHED],
  ["one node's pods", { fieldSelector: [{ field: 'spec.nodeName', operator: '=', value: 'node-1' }] }],
])('replaying a watch of %s rebuilds its list', (_name, filter) => law(watchRebuildsList(filter)));

test('a watch that ignores its filter breaks that law', () => {
  const eventFor = (change) => apiServer().config.policies.apiServer.eventFor(change, undefined);
  expect(() => law(watchRebuildsList(UNFINISHED), { eventFor })).toThrow();
});

test('every write changes its object, and takes the next resourceVersion', () =>
  law(({ store }) => {
    for (const [index, { revision, previous, next }] of store.history.entries()) {
      expect(revision).toBe(index + 2);
      if (!next) continue;
      expect(next.metadata.resourceVersion).toBe(String(revision));
      expect(next).not.toEqual(
        previous && { ...previous, metadata: { ...previous.metadata, resourceVersion: String(revision) } },
      );
    }
  }));

test('an object keeps its UID, its generation never falls, and its deletion is never undone', () =>
  law(({ store }) => {
    for (const { previous, next } of store.history) {
      if (!previous || !next) continue;
      const [before, after] = [previous.metadata, next.metadata];
      expect(after.uid).toBe(before.uid);
      expect(after.generation).toBeGreaterThanOrEqual(before.generation!);
      if (!before.deletionTimestamp) continue;
      expect(after.deletionTimestamp).toBeDefined();
      expect(after.deletionGracePeriodSeconds).toBeLessThanOrEqual(before.deletionGracePeriodSeconds!);
    }
  }));

test('no UID is given twice, and nothing lingers with neither grace nor finalizers', () =>
  law((api) => {
    const uids = api.store.history.flatMap(({ previous, next }) => (previous ? [] : next!.metadata.uid));
    expect(new Set(uids).size).toBe(uids.length);
    for (const { metadata } of api.send({ verb: 'list', kind: 'Pod' }).value) {
      if (metadata.deletionGracePeriodSeconds === 0) expect(metadata.finalizers).not.toHaveLength(0);
    }
  }));
