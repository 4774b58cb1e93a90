import { expect, test } from 'vitest';
import { node, pod, scenario } from '../model/testing.ts';
import { sight } from './reductions.ts';

const properties = ['terminating-pods-held', 'no-double-count', 'no-overcommit', 'no-lost-delete', 'no-churn'];

test.each([
  { without: 'all', delays: 0, nodes: 2, faults: ['pod-delete'], bugs: [] },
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
  // Each way to settle a tie is tried.
  for (const { metadata } of nodes) expect(reduced.verdicts.ends.join()).toContain(metadata.name);
  expect(reduced.states).toBeLessThan(plain.states);
});
