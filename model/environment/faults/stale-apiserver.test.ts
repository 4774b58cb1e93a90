import { expect, test } from 'vitest';
import { isCaughtUp } from '../../client/informer.ts';
import { all, boot, node, pod, request, settle, wait } from '../../testing.ts';
import { apply, faultOptions } from '../../transitions.ts';
import { defaultFaults } from './index.ts';
import { staleApiServer } from './stale-apiserver.ts';

const KUBELET = 'kubelet/node-1';
const moment = (actor, choice) => ({ actor, verb: 'stale-apiserver', kind: 'Pod', subject: 'default/a', choice });

function afterDeletion(more = {}) {
  const world = boot([node('node-1'), node('node-2'), pod('a', { nodeName: 'node-1' })], {
    faults: ['stale-apiserver'],
    ...more,
  });
  settle(world);
  request(world, { verb: 'delete', kind: 'Pod', key: 'default/a' });
  settle(world, { horizon: Infinity });
  expect(all(world, 'Pod')).toEqual([]);
  return world;
}

test('a process lists the past, and its watch then replays what followed', () => {
  const world = afterDeletion();
  expect(apply(world, moment('scheduler', 'deleted'))).toBeDefined();
  const informer = world.processes.get('scheduler')!.informers.get('Pod')!;
  expect(informer.cache.objects.get('default/a')).toMatchObject({ status: { phase: 'Running' } });
  expect(informer.pending[0]?.object.metadata.deletionTimestamp).toBeDefined();
  settle(world);
  expect([isCaughtUp(informer), informer.cache.objects.size]).toEqual([true, 0]);
});

test('a kubelet in the past runs a pod that is gone, while its writes meet the present', () => {
  const world = afterDeletion();
  apply(world, moment(KUBELET, 'deleted'));
  const facts = settle(world, { hold: [`${KUBELET} Pod`] });
  expect(facts.filter(({ type }) => type === 'pod-started')).toHaveLength(1);
  expect(all(world, 'Pod')).toEqual([]);
});

test('the moments are writes that the process watches, named without revisions', () => {
  const options = faultOptions(afterDeletion(), staleApiServer);
  const about = (actor) => options.filter((each) => each.actor === actor && each.kind === 'Pod');
  expect(about(KUBELET)).toEqual(
    expect.arrayContaining(['created', 'deleted', 'removed'].map((what) => moment(KUBELET, what))),
  );
  expect(about('kubelet/node-2')).toEqual([]);
  expect(options.filter(({ kind, choice }) => kind === 'Node' && choice === 'created')).toEqual([]);
  expect(defaultFaults).not.toContain('stale-apiserver');
});

test.each([
  ['1', [false, false, false]],
  ['2', [true, false, true]],
  ['3', [true, true, true]],
])('one of %s API servers is current, and none goes back', (count, possible) => {
  const world = afterDeletion({ settings: { 'apiserver-count': count } });
  const taken = ['deleted', 'created', 'removed'].map((what) => apply(world, moment(KUBELET, what)) !== undefined);
  expect(taken).toEqual(possible);
});

test('a watch from a past that is compacted gets 410, and lists again', () => {
  const world = afterDeletion({ settings: { 'etcd-compaction-interval': '1m' } });
  wait(world, 120_000);
  apply(world, moment('scheduler', 'deleted'));
  const { cache } = world.processes.get('scheduler')!.informers.get('Pod')!;
  expect(cache.objects.size).toBe(1);
  expect(settle(world).map(({ type }) => type)).toContain('relisted');
  expect(cache.objects.size).toBe(0);
});
