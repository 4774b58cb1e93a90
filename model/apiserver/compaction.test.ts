import { expect, test } from 'vitest';
import { MINUTE } from '../objects/time.ts';
import { boot, node, pod, request, settle, wait } from '../testing.ts';
import { apply } from '../transitions.ts';
import { watchFrom } from './watch-from.ts';

const compacting = { settings: { 'etcd-compaction-interval': '5m' }, faults: ['watch-break'] };

function started(more: any = compacting) {
  const world = boot([node('node-1'), pod('a')], more);
  settle(world);
  return world;
}

test.each([
  [9, compacting, 200],
  [10, compacting, 410],
  [60, {}, 200],
])('after %d minutes with %j, a watch and an exact list from an old revision get %d', (minutes, more, code) => {
  const world = started(more);
  const asOf = world.store.revision - 1;
  wait(world, minutes * MINUTE);
  expect(watchFrom(world, 'Pod', undefined, String(asOf)).code).toBe(code);
  expect(request(world, { verb: 'list', kind: 'Pod', asOf, exact: true }).code).toBe(code);
  expect(watchFrom(world, 'Pod', undefined, String(world.store.revision)).code).toBe(200);
});

test.each([
  [1, 'watch-resumed', 'DELETED'],
  [10, 'relisted', 'TOMBSTONE'],
])('a watch that was down for %d minutes is %s', (minutes, how, last) => {
  const world = started();
  request(world, { verb: 'delete', kind: 'Pod', key: 'default/a', options: { gracePeriodSeconds: 0 } });
  expect(apply(world, { actor: 'scheduler', verb: 'watch-break', kind: 'Pod', choice: 'dropped' })).toBeDefined();
  wait(world, minutes * MINUTE, { hold: ['scheduler Pod'] });
  const facts = settle(world).filter(({ process }) => process === 'scheduler');
  expect([facts[0].type, facts.at(-1).delta.type]).toEqual([how, last]);
});
