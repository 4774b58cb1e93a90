import { describe, expect, it } from 'vitest';
import { breakWatch } from '../client/informer.ts';
import { HOSTNAME_LABEL } from '../objects/node.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
import { node, pod, settle, wait } from '../testing.ts';
import { apply, enabled, step } from '../transitions.ts';
import { SCHEDULER } from './scheduler.ts';
import {
  cluster,
  cpuOn,
  create,
  memoryOf,
  messageOf,
  nodeOf,
  ofType,
  patch,
  remove,
  required,
  settled,
  stored,
  web,
  webTerm,
} from './testing.ts';

const small = (name, more = {}) => node(name, { cpu: '1', ...more });
const big = (name, more = {}) => pod(name, { cpu: '1', ...more });
const act = (world, verb, name) =>
  expect(apply(world, { actor: SCHEDULER, verb, subject: `default/${name}` })).toBeDefined();
const catchUp = (world) => settle(world, { hold: [SCHEDULER], horizon: 0 });
const breakPodWatch = (world) => breakWatch(world, world.processes.get(SCHEDULER).informers.get('Pod'), 'lost');
const LAGGING = { hold: ['scheduler Pod'] };
const FAULTS = { faults: ['request-fails', 'reply-lost'] };

describe('the cache', () => {
  it('charges a pod before its bind, and once only when the watch confirms it', () => {
    const world = cluster([small('a'), big('p')]);
    catchUp(world);
    act(world, 'sync', 'p');
    expect([cpuOn(world, 'a'), nodeOf(world, 'p')]).toEqual([1000, undefined]);
    expect(ofType(settle(world), 'confirmed')).toMatchObject([{ assumedOn: 'a', requested: { cpu: 1000 } }]);
  });

  it('holds the room of a terminating pod until it leaves the store', () => {
    const world = settled([small('a'), big('p'), big('q')]);
    remove(world, 'p', { grace: 30 });
    wait(world, MINUTE);
    expect(nodeOf(world, 'q')).toBeUndefined();
    remove(world, 'p');
    settle(world);
    expect(nodeOf(world, 'q')).toBe('a');
  });

  it('releases a failed pod at once, and not again when it is deleted', () => {
    const world = settled([small('a'), big('p'), big('q')]);
    patch(world, 'Pod', 'p', { status: { phase: 'Failed' } });
    expect(ofType(settle(world), 'released')).toHaveLength(1);
    remove(world, 'p');
    expect(settle(world)).toEqual([]);
    expect([nodeOf(world, 'q'), cpuOn(world, 'a')]).toEqual(['a', 1000]);
  });

  it('forgets a failed bind, and tries again after a second', () => {
    const world = cluster([small('a'), big('p')], FAULTS);
    catchUp(world);
    act(world, 'sync', 'p');
    act(world, 'request-fails', 'p');
    wait(world, SECOND - 1);
    expect([cpuOn(world, 'a'), nodeOf(world, 'p')]).toEqual([0, undefined]);
    expect(messageOf(world, 'p')).toMatch(/^running Bind plugin/);
    wait(world, 1);
    expect(nodeOf(world, 'p')).toBe('a');
  });

  it('moves an assumption to the node that an earlier, unanswered bind took', () => {
    const world = cluster([small('a'), small('b'), big('p')], FAULTS);
    catchUp(world);
    apply(world, { actor: SCHEDULER, verb: 'sync', subject: 'default/p', choice: 'b' });
    act(world, 'reply-lost', 'p');
    act(world, 'send', 'p');
    apply(world, { actor: 'clock', verb: 'advance' });
    act(world, 'sync', 'p');
    expect([cpuOn(world, 'a'), cpuOn(world, 'b')]).toEqual([1000, 0]);
    catchUp(world);
    settle(world);
    expect([cpuOn(world, 'a'), cpuOn(world, 'b')]).toEqual([0, 1000]);
  });

  it('keeps the pods of a deleted node, and offers the node only once it is back', () => {
    const world = settled([small('a'), big('p')]);
    remove(world, 'a', { kind: 'Node' });
    create(world, big('q'));
    settle(world);
    expect(messageOf(world, 'q')).toBe('no nodes available to schedule pods');
    create(world, small('a'));
    patch(world, 'Node', 'a', { spec: { taints: null } });
    settle(world);
    expect(messageOf(world, 'q')).toMatch(/1 Insufficient cpu/);
  });

  it.each([false, true])('drops an assumption whose pod went during a watch gap (made again: %s)', (again) => {
    const world = cluster([small('a'), big('p')]);
    catchUp(world);
    settle(world, LAGGING);
    const old = stored(world, 'p');
    const { holds } = world.workQueues.get(SCHEDULER)!.controller;
    breakPodWatch(world);
    remove(world, 'p');
    if (again) create(world, pod('p', { cpu: '500m' }));
    expect(holds!(memoryOf(world), old)).toBe(true);
    settle(world);
    expect([holds!(memoryOf(world), old), cpuOn(world, 'a')]).toEqual([false, again ? 500 : 0]);
    expect(memoryOf(world).snapshot.groups.all.size).toBe(Number(again));
  });

  it('in 1.20 lets each assumption expire at its own time, and none that the watch has confirmed', () => {
    const world = cluster([node('a'), big('confirmed')], { kubernetes: '1.20' });
    settle(world);
    expect(world.timers).toEqual([]);
    const expiredIn = (seconds) => ofType(wait(world, seconds * SECOND, LAGGING), 'expired');
    for (const name of ['p', 'q']) create(world, big(name));
    catchUp(world);
    act(world, 'sync', 'p');
    act(world, 'send', 'p');
    wait(world, 10 * SECOND, { hold: [SCHEDULER, ...LAGGING.hold] });
    expect(expiredIn(19)).toEqual([]);
    expect(expiredIn(1)).toMatchObject([{ pod: { metadata: { name: 'p' } }, after: 30 * SECOND }]);
    expect(expiredIn(10)).toMatchObject([{ pod: { metadata: { name: 'q' } } }]);
    expect(cpuOn(world, 'a')).toBe(1000);
  });

  it('gives the room of an assumption that it forgets to a pod that waits', () => {
    const world = cluster([small('a'), big('p'), big('q')], FAULTS);
    catchUp(world);
    act(world, 'sync', 'p');
    act(world, 'sync', 'q');
    act(world, 'send', 'q');
    remove(world, 'p');
    wait(world, 5 * SECOND);
    expect(nodeOf(world, 'q')).toBe('a');
  });

  it('in 1.20 gives the room of an assumption that expires to a pod that waits', () => {
    const world = cluster([small('a'), big('p'), big('q')], { kubernetes: '1.20' });
    catchUp(world);
    wait(world, 29 * SECOND, LAGGING);
    expect(nodeOf(world, 'q')).toBeUndefined();
    wait(world, 2 * MINUTE, LAGGING);
    expect(nodeOf(world, 'q')).toBe('a');
  });

  it.each([
    ['1.20', 0],
    ['1.25', 1000],
    ['1.34', 1000],
  ])('in %s counts %dm for an assumption that is 30 s old', (kubernetes, cpu) => {
    const world = cluster([small('a'), big('p')], { kubernetes });
    catchUp(world);
    wait(world, 30 * SECOND, LAGGING);
    expect(cpuOn(world, 'a')).toBe(cpu);
    settle(world);
    expect([cpuOn(world, 'a'), world.timers]).toEqual([1000, []]);
  });
});

describe('the queues', () => {
  const offered = (world) =>
    enabled(world)
      .filter(({ verb }) => verb === 'sync')
      .map(({ subject }) => subject);

  it('offer one pod at a time, by priority and then arrival, without waiting for binds', () => {
    const world = cluster([node('a'), big('p'), big('q'), big('r', { priorityClassName: 'system-node-critical' })]);
    catchUp(world);
    for (const name of ['r', 'p', 'q']) {
      expect(offered(world)).toEqual([`default/${name}`]);
      act(world, 'sync', name);
    }
  });

  it('neither lose nor wait for a pod whose namesake is still binding', () => {
    const world = cluster([node('a'), big('p')]);
    catchUp(world);
    act(world, 'sync', 'p');
    remove(world, 'p');
    create(world, big('p'));
    create(world, big('q'));
    catchUp(world);
    expect(offered(world)).toEqual(['default/q']);
    settle(world);
    expect([nodeOf(world, 'p'), nodeOf(world, 'q'), cpuOn(world, 'a')]).toEqual(['a', 'a', 2000]);
  });

  it('keep an event that arrives while the failure is being reported', () => {
    const world = settled([small('a'), big('p')]);
    create(world, big('q'));
    catchUp(world);
    act(world, 'sync', 'q');
    remove(world, 'p');
    catchUp(world);
    settle(world, { horizon: 0 });
    expect(nodeOf(world, 'q')).toBe('a');
  });

  it('leave no timer for a pod that nothing could help, and repeat no patch', () => {
    const world = settled([small('a'), pod('p'), pod('q', { cpu: '2' })]);
    expect(world.timers).toEqual([]);
    remove(world, 'p');
    const facts = settle(world);
    expect([ofType(facts, 'unschedulable').length, ofType(facts, 'request'), world.timers]).toEqual([1, [], []]);
  });

  it('retry at once when the taint that was in the way goes', () => {
    const world = settled([small('a', { taints: [{ key: 'gpu', effect: 'NoSchedule' }] }), big('p')]);
    patch(world, 'Node', 'a', { spec: { taints: null } });
    settle(world, { horizon: 0 });
    expect(nodeOf(world, 'p')).toBe('a');
  });

  it.each([
    ['1.34', 330],
    ['1.25', 1],
  ])("in %s retry a pod that another's anti-affinity kept away after %d s", (kubernetes, seconds) => {
    const loner = pod('loner', required('podAntiAffinity', webTerm(HOSTNAME_LABEL)));
    const world = settled([node('a'), loner, web('p')], { kubernetes });
    remove(world, 'loner');
    wait(world, seconds * SECOND - 1);
    expect(nodeOf(world, 'p')).toBeUndefined();
    wait(world, 1);
    expect(nodeOf(world, 'p')).toBe('a');
  });

  it("pass over other schedulers' pods, and gated ones until the gate is gone", () => {
    const world = settled([
      node('a'),
      pod('p', { schedulerName: 'other' }),
      pod('q', { schedulingGates: [{ name: 'g' }] }),
    ]);
    expect([nodeOf(world, 'p'), nodeOf(world, 'q')]).toEqual([undefined, undefined]);
    patch(world, 'Pod', 'q', { spec: { schedulingGates: null } });
    settle(world);
    expect([nodeOf(world, 'p'), nodeOf(world, 'q')]).toEqual([undefined, 'a']);
  });

  it('survive a fork at every step', () => {
    let world = cluster([small('a'), small('b'), big('p'), big('q'), big('r')]);
    const next = () => enabled(world).find(({ actor }) => actor === SCHEDULER);
    for (let action = next(); action; action = next()) world = step(world, action);
    expect(['p', 'q', 'r'].map((name) => nodeOf(world, name))).toEqual(['a', 'b', undefined]);
  });
});
