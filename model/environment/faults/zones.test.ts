import { expect, test } from 'vitest';
import { apply, faultOptions, undoActions } from '../../transitions.ts';
import { boot, node, settle, workload } from '../../testing.ts';
import { zoneLoss } from './zones.ts';

function cluster(...names) {
  const nodes = names.map((name) => node(name, { labels: { 'topology.kubernetes.io/zone': name[0] } }));
  const world = boot([...nodes, workload('DaemonSet', 'agent')], { faults: ['zone-loss'] });
  settle(world);
  return world;
}
const powered = (world) => [...world.machines.values()].flatMap(({ name, poweredOn }) => (poweredOn ? name : []));

test("a zone's nodes lose power in one step, and come back in one", () => {
  const world = cluster('a1', 'a2', 'b1');
  const options = faultOptions(world, zoneLoss);
  expect(options.map(({ subject }) => subject)).toEqual(['a', 'b']);
  apply(world, options[0]);
  expect(powered(world)).toEqual(['b1']);
  expect(faultOptions(world, zoneLoss)).toEqual([]);
  apply(world, undoActions(world)[0]);
  expect(powered(world)).toEqual(['a1', 'a2', 'b1']);
});

test('the only zone is never lost', () => {
  expect(faultOptions(cluster('a1', 'a2'), zoneLoss)).toEqual([]);
});
