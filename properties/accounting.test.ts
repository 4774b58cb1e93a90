// The scheduler's running totals, against sums that are made afresh.
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { ZONE_LABEL } from '../model/objects/node.ts';
import { findFeasibleNodes } from '../model/scheduler/feasibility.ts';
import {
  charge,
  createSnapshot,
  listNodes,
  recharge,
  refund,
  removeNode,
  SAMPLING_THRESHOLD,
  setNode,
} from '../model/scheduler/snapshot.ts';
import { node, pod } from '../model/testing.ts';

const MEBIBYTE = 1024 ** 2;
const where = fc.constantFrom('c', 'a', 'b');
const who = fc.constantFrom('p', 'q', 'r', 's');
const change = fc.oneof(
  fc.record({ add: where }),
  fc.record({ drop: where }),
  fc.record({ place: who, on: where, millicores: fc.nat(2), mebibytes: fc.nat(2) }),
  fc.record({ edit: who, part: fc.constantFrom('status', 'labels', 'deletion', 'requests') }),
  fc.record({ free: who }),
);

const requesting = (name, millicores, mebibytes): any =>
  pod(name, { cpu: millicores && `${millicores}m`, memory: mebibytes && `${mebibytes}Mi`, labels: { app: 'old' } });

function edited(held, part) {
  const { metadata } = held.pod;
  if (part === 'status') return { ...held, pod: { ...held.pod, status: { phase: 'Running' } } };
  if (part === 'requests')
    return { ...held, millicores: 7, pod: { ...held.pod, spec: requesting('', 7, held.mebibytes).spec } };
  const edit = part === 'labels' ? { labels: { app: 'new' } } : { deletionTimestamp: '2025-01-01T00:00:00Z' };
  return { ...held, pod: { ...held.pod, metadata: { ...metadata, ...edit } } };
}

/** The groups' counts of the pods on one node, by their label. */
function countsOn({ groups }, name) {
  const counts = { old: { all: 0, live: 0 }, new: { all: 0, live: 0 } };
  for (const [app, sum] of Object.entries(counts)) {
    for (const group of groups.index.get(`app=${app}`) ?? []) {
      sum.all += group.counts.get(name)?.all ?? 0;
      sum.live += group.counts.get(name)?.live ?? 0;
    }
  }
  return counts;
}

it("after any changes, each node's entry is the sum of the pods charged to it", () => {
  const law = fc.property(fc.array(change, { maxLength: 30, size: 'max' }), (changes: any[]) => {
    const snapshot = createSnapshot();
    const nodes = new Set<string>();
    const pods = new Map();
    for (const { add, drop, place, edit, free, part, ...rest } of changes) {
      const held = pods.get(place ?? edit ?? free);
      if (add) setNode(snapshot, node(add) as any);
      if (add) nodes.add(add);
      if (nodes.delete(drop)) removeNode(snapshot, drop);
      if (place && !held) {
        pods.set(place, { ...rest, pod: requesting(place, rest.millicores, rest.mebibytes) });
        charge(snapshot, pods.get(place).pod, rest.on);
      }
      if (edit && held) recharge(snapshot, held.pod, pods.set(edit, edited(held, part)).get(edit).pod, held.on);
      if (pods.delete(free)) refund(snapshot, held.pod, held.on);
      expect(listNodes(snapshot).map(({ name }) => name)).toEqual([...nodes].sort());
    }

    const entries = new Set([...nodes, ...[...pods.values()].map(({ on }) => on)]);
    expect(new Set(snapshot.nodes.keys())).toEqual(entries);
    for (const [name, info] of snapshot.nodes) {
      const here = [...pods.values()].filter(({ on }) => on === name);
      const sum = (amount) => here.reduce((total, each) => total + amount(each), 0);
      const labelled = (app) => ({
        all: sum(({ pod }) => Number(pod.metadata.labels.app === app)),
        live: sum(({ pod }) => Number(pod.metadata.labels.app === app && !pod.metadata.deletionTimestamp)),
      });
      expect(new Set(info.pods)).toEqual(new Set(here.map(({ pod }) => pod)));
      expect(countsOn(snapshot, name)).toEqual({ old: labelled('old'), new: labelled('new') });
      expect(info).toMatchObject({
        allocatable: { cpu: nodes.has(name) ? 4000 : 0 },
        requested: { cpu: sum((each) => each.millicores), memory: MEBIBYTE * sum((each) => each.mebibytes) },
        nonZeroCpu: sum((each) => each.millicores || 100),
        nonZeroMemory: MEBIBYTE * sum((each) => each.mebibytes || 200),
      });
    }
  });
  fc.assert(law, { seed: 1, numRuns: 150 });
});

it('the nodes of a large cluster are visited one zone after another, also once a label has changed', () => {
  const snapshot = createSnapshot();
  const put = (index, zone) => setNode(snapshot, node(`n${1000 + index}`, { labels: { [ZONE_LABEL]: zone } }) as any);
  const first = () => listNodes(snapshot).map(({ name }) => name)[1];
  for (let index = 0; index < SAMPLING_THRESHOLD - 1; index++) put(index, index < 50 ? 'a' : 'b');
  expect(first()).toBe('n1001');
  put(SAMPLING_THRESHOLD, 'b');
  expect(first()).toBe('n1050');
  put(7, 'c');
  expect(first()).toBe('n1007');
});

it('a pod fits exactly where there is a place for it, and enough of each resource that it asks for', () => {
  const RESOURCES = ['cpu', 'memory', 'example.com/gpu'];
  const amounts = fc.tuple(fc.nat(2), fc.nat(2), fc.nat(1));
  const named = (values) =>
    Object.fromEntries(RESOURCES.flatMap((name, at) => (values[at] ? [[name, `${values[at]}`]] : [])));
  const asking = (name, values): any =>
    pod(name, { containers: [{ name: 'main', image: 'app:1', resources: { requests: named(values) } }] });
  const law = fc.property(
    amounts,
    fc.nat(2),
    fc.array(amounts, { maxLength: 2 }),
    amounts,
    (room, places, held, asked) => {
      const snapshot = createSnapshot();
      setNode(snapshot, node('a', { cpu: '0', memory: '0', pods: `${places}`, ...named(room) }) as any);
      held.forEach((values, index) => charge(snapshot, asking(`p${index}`, values), 'a'));
      const lacks = (at) => asked[at] > 0 && held.reduce((sum, each) => sum + each[at], asked[at]) > room[at];
      const reasons = RESOURCES.flatMap((name, at) => (lacks(at) ? `Insufficient ${name}` : []));
      if (held.length >= places) reasons.push('Too many pods');
      const { rejected } = findFeasibleNodes({ snapshot, nominations: new Map(), nextNode: 0 }, asking('new', asked));
      const [rejection] = rejected.values();
      expect(new Set(rejection?.reasons)).toEqual(new Set(reasons));
      // Preemption cannot help where the empty node is too small.
      if (rejection) expect(rejection.resolvable).toBe(asked.every((amount, at) => amount <= room[at]));
    },
  );
  fc.assert(law, { seed: 1, numRuns: 500 });
});
