import { expect, test } from 'vitest';
import { search } from '../../../catalogue/testing.ts';
import { fork } from '../../fork.ts';
import { SECOND } from '../../objects/time.ts';
import { all, boot, node, pod, request, settle, wait, workload } from '../../testing.ts';
import { apply, undoActions } from '../../transitions.ts';
import { storedLease } from './election.ts';

const MANAGER = 'controller-manager';
const cluster = [node('node-1'), workload('ReplicaSet', 'web', { replicas: 1 })];
const pause = (world, actor) => expect(apply(world, { actor, verb: 'leader-pause' })).toBeDefined();
const wake = (world) => expect(apply(world, undoActions(world)[0]!)).toBeDefined();
const holder = (world, component) => storedLease(world, component)?.spec.holderIdentity;

test('a healthy election takes no step, and without one there is no Lease', () => {
  const [plain, elected] = [boot(cluster), boot(cluster, { settings: { 'leader-elect': 'true' } })];
  expect(settle(elected, { horizon: Infinity }).length).toBe(settle(plain, { horizon: Infinity }).length);
  expect(all(plain, 'Lease')).toEqual([]);
  expect(all(elected, 'Lease').map(({ metadata }) => metadata.name)).toEqual([`kube-${MANAGER}`, 'kube-scheduler']);
});

test.each([
  [15, {}],
  [40, { 'leader-elect-lease-duration': '40s' }],
])("a crashed leader's successor waits %d s for the Lease", (seconds, durations) => {
  const world = boot([node('node-1')], { faults: ['restart'], settings: { 'leader-elect': 'true', ...durations } });
  apply(world, { actor: 'scheduler', verb: 'restart' });
  request(world, { verb: 'create', kind: 'Pod', object: pod('a') });
  wait(world, (seconds - 1) * SECOND);
  expect(all(world, 'Pod')[0].spec.nodeName).toBeUndefined();
  wait(world, SECOND);
  expect(all(world, 'Pod')[0].spec.nodeName).toBe('node-1');
  expect(storedLease(world, 'scheduler')?.spec).toMatchObject({ holderIdentity: 'scheduler-2', leaseTransitions: 1 });
});

test('a leader that wakes in time renews, catches up and stays', () => {
  const world = boot(cluster, { faults: ['leader-pause'] });
  pause(world, MANAGER);
  wait(world, 14 * SECOND);
  expect(all(world, 'Pod')).toEqual([]);
  wake(world);
  settle(world, { horizon: Infinity });
  expect([holder(world, MANAGER), all(world, 'Pod').length]).toEqual([`${MANAGER}-1`, 1]);
  expect([...world.processes.keys()].sort()).toEqual([MANAGER, 'kubelet/node-1', 'scheduler']);
});

test('a deposed leader acts on its old caches until its renew deadline, in a fork too', () => {
  const original = boot(cluster, { faults: ['leader-pause'] });
  settle(original, { hold: ['replicaset-controller'] });
  pause(original, MANAGER);
  wait(original, 15 * SECOND);
  const world = fork(original);
  expect([holder(world, MANAGER), all(world, 'Pod').length]).toEqual([`${MANAGER}-2`, 1]);
  wake(world);
  const facts = wait(world, 9 * SECOND, { hold: [`deposed-${MANAGER} Pod`, `deposed-${MANAGER} ReplicaSet`] });
  const creates = facts.filter(({ type, request }) => type === 'request' && request.verb === 'create');
  expect(creates.map(({ actor }) => actor)).toEqual(['deposed-replicaset-controller']);
  expect(world.processes.has(`deposed-${MANAGER}`)).toBe(true);
  wait(world, SECOND);
  expect(world.processes.has(`deposed-${MANAGER}`)).toBe(false);
  expect([holder(world, MANAGER), all(world, 'Pod').length]).toEqual([`${MANAGER}-2`, 1]);
});

test.each([
  [[], {}],
  [['taken-early'], { patience: () => 5 * SECOND }],
  [['leads-unrecorded'], { wins: () => true }],
])('one-recorded-leader finds %j', async (causes, election) => {
  const faults = ['leader-pause', 'restart', 'request-fails'];
  const options = { faults, properties: ['one-recorded-leader'], failFast: true, runs: causes.length ? 2000 : 100 };
  const found = await search([node('node-1')], { ...options, broken: { election } });
  expect(found.map(({ cause }) => cause)).toEqual(causes);
});
