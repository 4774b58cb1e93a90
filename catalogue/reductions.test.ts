import { expect, test } from 'vitest';
import { node, pod, scenario } from '../model/testing.ts';
import { sight, sightApart } from './reductions.ts';

const properties = ['terminating-pods-held', 'no-double-count', 'no-overcommit', 'no-lost-delete', 'no-churn'];

test.each([
  { without: 'all', delays: 0, nodes: 2, faults: ['pod-delete'], bugs: ['release-on-deletion-timestamp'] },
  { without: 'all', delays: 1, nodes: 1, faults: [], bugs: [] },
  { without: 'merging', delays: Infinity, nodes: 1, faults: [], bugs: [] },
] as const)('fewer states, and the same verdicts as without reductions: %j', async (each) => {
  const { without, delays, faults, bugs } = each;
  const nodes = ['node-1', 'node-2'].slice(0, each.nodes).map((name) => node(name));
  const input = scenario([...nodes, pod('a')], { faults, bugs, properties, maxFaults: 1 });
  const bounds = { delays, jumps: 2, creates: 2 };
  const [reduced, plain] = [await sight(input, bounds), await sight(input, bounds, without)];
  expect(reduced.verdicts).toEqual(plain.verdicts);
  expect(reduced.verdicts.failures.length > 0).toBe(bugs.length > 0);
  expect(reduced.states).toBeLessThan(plain.states);
});

test.each([
  { nodes: 2, faults: [], bugs: [] },
  { nodes: 1, faults: ['request-fails'], bugs: ['failed-bind-stays-assumed'] },
])('decoupled, the processes come to the same writes, deliveries, failures and ends: %j', async (each) => {
  const { faults, bugs } = each;
  const nodes = ['node-1', 'node-2'].slice(0, each.nodes).map((name) => node(name));
  const input = scenario([...nodes, pod('a')], { faults, bugs, properties, maxFaults: faults.length });
  const [apart, plain] = await sightApart(input, { delays: Infinity, jumps: 1, creates: 2 });
  expect([apart.complete, apart.verdicts]).toEqual([true, plain.verdicts]);
  expect([apart.verdicts.failures.length, apart.verdicts.moments.length > 10]).toEqual([bugs.length, true]);
  expect(10 * apart.states).toBeLessThan(plain.states);
});

const bounds = { delays: 0, jumps: 1, creates: 2 };

test('a tie is settled each way, unless the nodes are interchangeable', async () => {
  const second = node('node-2');
  const marked = { ...second, metadata: { ...second.metadata, annotations: { rack: 'b' } } };
  const ends = async (other) =>
    (await sight(scenario([node('node-1'), other, pod('a')], { properties, maxFaults: 0 }), bounds)).verdicts.ends;
  expect([(await ends(second)).length, (await ends(marked)).length]).toEqual([1, 2]);
});

test("a fault that is not tried again after another process's event leaves out no idle state", async () => {
  const input = scenario([node('node-1'), pod('a')], { faults: ['watch-break', 'restart'], properties, maxFaults: 1 });
  const [reduced, plain] = [await sight(input, bounds), await sight(input, bounds, 'merging')];
  expect([reduced.verdicts, reduced.endings]).toEqual([plain.verdicts, plain.endings]);
});
