import { expect, test } from 'vitest';
import { budget, parseLines, runLines, twoNodes } from '../../../manifests/lines/testing.ts';
import { all, boot, node, pod, settle, workload } from '../../testing.ts';
import { apply, faultOptions, HEAL, HOLD, operationAction, undoActions } from '../../transitions.ts';
import { requestFails, restart, watchBreak } from './control-plane.ts';
import { drain, forceDelete, podDelete, reapply, rollout } from './operations.ts';

const faults = [podDelete, forceDelete, rollout, reapply, drain].map(({ id }) => id);
const web = workload('Deployment', 'web', { replicas: 2 }, { cpu: 0.5 });
const start = (objects, lines: string[] = [], more = {}) =>
  runLines([...twoNodes, ...objects], lines, { faults, ...more }).world;
const subjects = (world, fault) => faultOptions(world, fault).map(({ subject }) => subject);
const strike = (world, fault) => apply(world, faultOptions(world, fault)[0]!);
const rest = (world) => settle(world, { horizon: Infinity });
const cordoned = (world) => all(world, 'Node').filter(({ spec }) => spec?.unschedulable).length;

test('pod-delete strikes a live pod in focus once; force-delete also strikes it while it terminates', () => {
  const world = start([web, pod('solo')], [], { focus: ['Pod/default/solo'] });
  expect(subjects(world, podDelete)).toEqual(['default/solo']);
  strike(world, podDelete);
  expect([subjects(world, podDelete), subjects(world, forceDelete)]).toEqual([[], ['default/solo']]);
  strike(world, forceDelete);
  expect(all(world, 'Pod')).toHaveLength(2);
});

test('rollout strikes every kind that rolls, unless paused, and each time with a new template', () => {
  const world = start([
    web,
    workload('DaemonSet', 'agent'),
    workload('StatefulSet', 'db'),
    workload('Deployment', 'held', { paused: true }),
  ]);
  expect(subjects(world, rollout)).toEqual(['default/web', 'default/agent', 'default/db']);
  strike(world, rollout);
  strike(world, rollout);
  expect(all(world, 'Deployment')[0].metadata.generation).toBe(3);
});

test('reapply is offered only where it changes something that the user still wants', () => {
  expect(subjects(start([web, pod('solo')], ['rollout restart deploy/web', 'delete pod solo']), reapply)).toEqual([]);
  const scaled = start([web], ['scale deploy/web --replicas=3']);
  strike(scaled, reapply);
  expect([all(scaled, 'Deployment')[0].spec.replicas, subjects(scaled, reapply)]).toEqual([2, []]);
  const world = start([pod('solo')]);
  strike(world, forceDelete);
  strike(world, reapply);
  expect(all(world, 'Pod')).toHaveLength(1);
});

test('drain spares the last usable node', () => {
  expect(subjects(start([web]), drain)).toEqual(['node-1', 'node-2']);
  expect(subjects(start([web], ['cordon node-2']), drain)).toEqual([]);
  const reserved = node('control', { taints: [{ key: 'reserved', effect: 'NoSchedule' }] as any });
  expect(subjects(runLines([node('node-1'), reserved, web], [], { faults }).world, drain)).toEqual([]);
});

test('a drain can be undone only once it has ended, and no other fault strikes its kubectl', () => {
  const world = start([web]);
  strike(world, drain);
  apply(world, { actor: 'kubectl/node-1', verb: 'sync', subject: 'list' });
  const actors = [watchBreak, restart, requestFails].flatMap((fault) => fault.options(world)).map(({ actor }) => actor);
  expect([undoActions(world), actors.includes('kubectl/node-1')]).toEqual([[], false]);
  rest(world);
  apply(world, undoActions(world)[0]!);
  expect([cordoned(world), world.processes.has('kubectl/node-1')]).toEqual([0, false]);
});

test.each([
  ['settle', 0],
  ['cordon node-1', 1],
  ['drain node-1', 1],
])('healing a blocked drain after "%s" leaves %i nodes cordoned', (line, count) => {
  const objects = [...twoNodes, web, budget('web', { maxUnavailable: 0 })];
  const world = boot(objects, { faults, operations: parseLines(objects, [line]) });
  rest(world);
  strike(world, drain);
  apply(world, operationAction(world)!);
  for (const phase of [HOLD, HEAL]) expect([rest(world), apply(world, phase)][1]).toBeDefined();
  expect(cordoned(world)).toBe(count);
});
