import { expect, it } from 'vitest';
import { condition, getNode, getPod, patchNode, running, states, taints } from '../../kubelet/testing.ts';
import { MINUTE } from '../../objects/time.ts';
import { boot, node, pod, request, settle, wait } from '../../testing.ts';
import { apply, faultOptions, HEAL, HOLD, undoActions } from '../../transitions.ts';
import { powerOff, setPressure } from '../machines.ts';

const options = (world) => faultOptions(world, world.config.faults[0]);
const subjects = (world) => [...new Set(options(world).map((action) => action.subject))];
const ready = (object) => condition(object, 'Ready').status;

function cluster(fault, more = {}, second = node('n2')) {
  const world = boot([node('n1'), second, pod('a', { nodeName: 'n1' })], { faults: [fault], ...more });
  settle(world);
  return world;
}

function strike(world, variant?) {
  apply(
    world,
    options(world).find(({ choice }) => choice === variant)!,
  );
  return world;
}

function end(world) {
  for (const phase of [HOLD, HEAL]) {
    apply(world, phase);
    settle(world, { horizon: Infinity });
  }
}

it.each(['node-loss', 'node-delete', 'node-partition'])('%s spares the last node that can take pods', (fault) => {
  const world = cluster(fault, {}, node('n2', { taints: [{ key: 'control-plane', effect: 'NoSchedule' }] as any }));
  expect(subjects(world)).toEqual(['n2']);
});

it.each(['node-loss', 'node-delete', 'node-pressure'])('%s aims at the nodes of the pods in focus', (fault) => {
  expect(subjects(cluster(fault, { focus: ['Pod/default/a'] }))).toEqual(['n1']);
});

it('healing pressure leaves what the user brought about afterwards', () => {
  const [healed, kept] = [0, 1].map(() => strike(cluster('node-pressure'), 'disk'));
  setPressure(kept, 'n1', 'disk');
  [healed, kept].forEach(end);
  expect([taints(healed, 'n1'), taints(kept, 'n1')]).toEqual([[], ['disk-pressure:NoSchedule']]);
});

it('a lost node comes back, unless the user has switched it off or deleted it', () => {
  const worlds = [0, 1, 2].map(() => strike(cluster('node-loss')));
  powerOff(worlds[1], 'n1');
  request(worlds[2], { verb: 'delete', kind: 'Node', key: 'n1' });
  worlds.forEach(end);
  expect(worlds.map((world) => getNode(world, 'n1') && ready(getNode(world, 'n1')))).toEqual([
    'True',
    'Unknown',
    undefined,
  ]);
});

it('a deleted node comes back with its labels and taints, once its pods are gone', () => {
  const world = cluster('node-delete');
  patchNode(world, 'n1', {
    metadata: { labels: { disk: 'ssd' } },
    spec: { taints: [{ key: 'k', effect: 'NoSchedule' }] },
  });
  strike(world, 'power-off');
  expect(undoActions(world)).toEqual([]);
  wait(world, MINUTE);
  expect([states(world), undoActions(world).length]).toEqual([{}, 1]);
  end(world);
  expect([getNode(world, 'n1').metadata.labels.disk, taints(world, 'n1')]).toEqual(['ssd', ['k:NoSchedule']]);
});

it('a node that returns at once keeps its pods', () => {
  const world = cluster('node-delete');
  const { uid } = getNode(world, 'n1').metadata;
  wait(strike(world, 'returns'), 10 * MINUTE);
  expect(getNode(world, 'n1').metadata.uid).not.toBe(uid);
  expect([states(world), taints(world, 'n1'), world.unhealed]).toEqual([{ a: 'Running' }, [], []]);
});

it('a node that a later line refers to is not deleted', () => {
  const cordon = { line: 'cordon n1', verb: 'edit', targets: [{ kind: 'Node', name: 'n1' }], edit: { type: 'cordon' } };
  expect(subjects(cluster('node-delete', { operations: [cordon] }))).toEqual(['n2']);
});

it('a partitioned node runs on, and makes its pods ready again without restarting them', () => {
  const world = strike(cluster('node-partition'));
  wait(world, MINUTE);
  expect([ready(getPod(world, 'a')), running(world, 'n1')]).toEqual(['False', ['a']]);
  apply(world, undoActions(world)[0]);
  settle(world);
  expect([ready(getPod(world, 'a')), getPod(world, 'a').status.containerStatuses[0].restartCount]).toEqual(['True', 0]);
});

it('a crashed pod is reported unready, and then restarted', () => {
  const world = strike(cluster('pod-crash'));
  const written = settle(world).flatMap((fact) => (fact.type === 'write' ? fact.change.next : []));
  expect(written.map((each) => [ready(each), each.status.containerStatuses[0].restartCount])).toEqual([
    ['False', 0],
    ['True', 1],
  ]);
});
