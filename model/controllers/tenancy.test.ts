import { expect, test } from 'vitest';
import { MINUTE, SECOND } from '../objects/time.ts';
import { all, boot, node, pod, request, settle, wait, workload } from '../testing.ts';
import { ttlOf } from './ttl.ts';

const shop = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
const inShop = (object) => ({ ...object, metadata: { ...object.metadata, namespace: 'shop' } });
const quota = {
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  metadata: { name: 'team', namespace: 'default' },
  spec: { hard: { pods: '5' } },
};
const used = (world) => all(world, 'ResourceQuota')[0].status.used.pods;
const touching = (kind) => ({
  operations: [{ line: '', verb: 'delete', targets: [{ kind, name: 'none' }], options: {} }],
});

test('a Namespace and its accounts add no step to an ordinary input', () => {
  const web = workload('Deployment', 'web', { replicas: 2 });
  const account = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'robot', namespace: 'shop' } };
  const types = (objects, more = {}) =>
    settle(boot([node('a'), ...objects], more), { horizon: Infinity }).map(({ type }) => type);
  const without = types([web], {
    settings: { controllers: '*,-namespace,-serviceaccount,-serviceaccount-token,-ttl' },
  });
  expect(types([shop, account, inShop(web)])).toEqual(without);
});

test('a charge for a create that failed stays until the periodic recount, which then leaves no timer', () => {
  const world = boot([node('a'), quota, pod('a')]);
  settle(world);
  expect([used(world), world.timers.length]).toEqual(['1', 0]);
  expect(request(world, { verb: 'create', kind: 'Pod', object: pod('a') }).code).toBe(409);
  wait(world, 4 * MINUTE);
  expect(used(world)).toBe('2');
  wait(world, MINUTE);
  expect([used(world), world.timers.length]).toEqual(['1', 0]);
});

test('a pod that stays Terminating stops counting', () => {
  const world = boot([node('a'), quota, pod('a')]);
  settle(world);
  request(world, { verb: 'delete', kind: 'Pod', key: 'default/a' });
  wait(world, 5 * MINUTE, { hold: ['kubelet/a'] });
  expect([used(world), all(world, 'Pod').length]).toEqual(['0', 1]);
});

test.each([
  ['1.34', 1],
  ['1.25', 0],
])('in %s, %i of the other objects outlast a pod in a deleted namespace', (kubernetes, left) => {
  const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'shop' } };
  const world = boot([node('a'), shop, settings, inShop(pod('a'))], { kubernetes });
  settle(world);
  request(world, { verb: 'delete', kind: 'Namespace', key: 'shop' });
  wait(world, 10 * SECOND, { hold: ['kubelet/a'] });
  expect(all(world, 'ConfigMap')).toHaveLength(left);
  wait(world, MINUTE);
  expect(all(world, 'Namespace')).toEqual([]);
});

test.each([
  ['1.34', 0],
  ['1.20', 1],
])("in %s, a new namespace's account gets %i tokens, also after losing them", (kubernetes, tokens) => {
  const world = boot([], { kubernetes, ...touching('Namespace') });
  request(world, { verb: 'create', kind: 'Namespace', object: shop });
  settle(world);
  for (const { metadata } of all(world, 'Secret'))
    request(world, { verb: 'delete', kind: 'Secret', key: `shop/${metadata.name}` });
  settle(world);
  const names = all(world, 'Secret').map(({ metadata: { name } }) => ({ name }));
  expect(names).toHaveLength(tokens);
  expect(all(world, 'ServiceAccount').map(({ secrets = [] }) => secrets)).toEqual([names]);
});

test('the node TTL rises above 100 nodes, and falls only below 90', () => {
  const nodes = Array.from({ length: 101 }, (_, index) => node(`n${index}`));
  const world = boot(nodes, { ...touching('Node'), settings: { controllers: 'ttl' } });
  const ttlsAt = (count) => {
    for (const { metadata } of all(world, 'Node').slice(count))
      request(world, { verb: 'delete', kind: 'Node', key: metadata.name });
    wait(world, 5 * MINUTE);
    return [...new Set(all(world, 'Node').map(ttlOf))];
  };
  expect([101, 90, 89].map(ttlsAt)).toEqual([['15'], ['15'], ['0']]);
});
