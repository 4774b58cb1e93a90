import { describe, expect, it } from 'vitest';
import { HOSTNAME_LABEL as HOST, ZONE_LABEL as ZONE } from '../objects/node.ts';
import { node, pod, settle } from '../testing.ts';
import { enoughNodes, findFeasibleNodes } from './feasibility.ts';
import { charge, createSnapshot, setNode } from './snapshot.ts';
import { create, messageOf, required, settled, spread, web, webTerm } from './testing.ts';

const zoned = (name, zone, more = {}) => node(name, { labels: { [ZONE]: zone }, ...more });
const NODES = [zoned('a', 'east'), zoned('b', 'east'), zoned('c', 'west'), node('d')];
const on = (nodeName, object, metadata = {}) => ({
  ...object,
  metadata: { ...object.metadata, ...metadata },
  spec: { ...object.spec, nodeName },
});
const port = (more = {}) => ({
  containers: [{ name: 'c', image: 'i', ports: [{ containerPort: 1, hostPort: 80, ...more }] }],
});
const LEAVING = { deletionTimestamp: '2026-01-01T00:00:00Z' };

function viewOf(nodes, placed: any[] = []) {
  const snapshot = createSnapshot();
  for (const each of nodes) setNode(snapshot, each);
  for (const each of placed) charge(snapshot, each, each.spec.nodeName);
  snapshot.namespaces.set('shop', { team: 'sales' });
  return { snapshot, nominations: new Map(), nextNode: 0 };
}
const feasible = (incoming, placed, nodes = NODES) =>
  findFeasibleNodes(viewOf(nodes, placed), incoming)
    .feasible.map(({ name }) => name)
    .join('');

describe('the filters', () => {
  const inShop = on('a', web('x'), { namespace: 'shop' });
  const apart = (more = {}) => web('p', required('podAntiAffinity', webTerm(ZONE, more)));
  const revision = (hash) => ({ labels: { app: 'web', hash } });
  it.each<[string, any, any[], string]>([
    ['a host port is taken', pod('p', port()), [on('a', pod('x', port({ hostIP: '10.0.0.1' })))], 'bcd'],
    ['another protocol is another port', pod('p', port()), [on('a', pod('x', port({ protocol: 'UDP' })))], 'abcd'],
    [
      'a resource that is not requested may be overfull',
      pod('p', { memory: '1Gi' }),
      [on('a', pod('x', { cpu: '9' }))],
      'abcd',
    ],
    ['spread needs the label and the emptier zone', web('p', spread(ZONE)), [on('a', web('x'))], 'c'],
    ['spread ignores terminating pods', web('p', spread(ZONE)), [on('a', web('x'), LEAVING)], 'abc'],
    ['spread ignores other namespaces', web('p', spread(ZONE)), [inShop], 'abc'],
    [
      'spread counts from zero below minDomains',
      web('p', spread(ZONE, { minDomains: 3 })),
      [on('a', web('x')), on('c', web('y'))],
      '',
    ],
    [
      'spread counts only eligible nodes',
      web('p', { ...spread(ZONE), nodeSelector: { [ZONE]: 'east' } }),
      [on('a', web('x'))],
      'ab',
    ],
    [
      'spread honours matchLabelKeys',
      web('p', { ...spread(ZONE, { matchLabelKeys: ['hash'] }), ...revision('2') }),
      [on('a', web('x', revision('1')))],
      'abc',
    ],
    ['affinity follows a matching pod', pod('p', required('podAffinity', webTerm(ZONE))), [on('a', web('x'))], 'ab'],
    ['affinity waits for a matching pod', pod('p', required('podAffinity', webTerm(ZONE))), [], ''],
    ['the first pod that matches itself may start', web('p', required('podAffinity', webTerm(ZONE))), [], 'abc'],
    ['anti-affinity counts terminating pods', apart(), [on('a', web('x'), LEAVING)], 'cd'],
    ['anti-affinity keeps to its namespace', apart(), [inShop], 'abcd'],
    ['a namespaceSelector widens it', apart({ namespaceSelector: { matchLabels: { team: 'sales' } } }), [inShop], 'cd'],
    [
      "an existing pod's anti-affinity binds the newcomer",
      web('p'),
      [on('b', pod('x', required('podAntiAffinity', webTerm(HOST))))],
      'acd',
    ],
  ])('%s', (_rule, incoming, placed, expected) => expect(feasible(incoming, placed)).toBe(expected));

  it('count a tainted zone as empty unless nodeTaintsPolicy is Honor', () => {
    const nodes = [zoned('a', 'east'), zoned('c', 'west', { taints: [{ key: 'k', effect: 'NoSchedule' }] })];
    const withPolicy = (nodeTaintsPolicy) =>
      feasible(web('p', spread(ZONE, { nodeTaintsPolicy })), [on('a', web('x'))], nodes);
    expect([withPolicy('Ignore'), withPolicy('Honor')]).toEqual(['', 'a']);
  });

  it("give each node the first filter's reason, in upstream's words", () => {
    const world = settled([
      node('a', { cpu: '1', taints: [{ key: 'k', value: 'v', effect: 'NoSchedule' }] }),
      node('b', { cpu: '1' }),
      node('c'),
    ]);
    create(world, pod('x', { cpu: '3', nodeName: 'c' }));
    create(world, pod('p', { cpu: '2' }));
    settle(world);
    expect(messageOf(world, 'p')).toBe(
      '0/3 nodes are available: 1 node(s) had untolerated taint(s), 2 Insufficient cpu. ' +
        'no new claims to deallocate, preemption: 0/3 nodes are ' +
        'available: 1 No preemption victims found for incoming pod, 2 Preemption is not helpful for scheduling.',
    );
  });

  it('try only the node that a daemon pod names', () => {
    const terms = [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['b'] }] }];
    const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } } };
    const world = settled([...NODES, pod('p', { cpu: '9', affinity })]);
    expect(messageOf(world, 'p')).toContain("1 Insufficient cpu, 3 node(s) didn't satisfy plugin(s) [NodeAffinity].");
  });

  it('sample a large cluster, each cycle going on where the last stopped', () => {
    expect([99, 150, 1000, 5000].map(enoughNodes)).toEqual([99, 100, 420, 500]);
    const view = viewOf(Array.from({ length: 150 }, (_, index) => node(`n${100 + index}`)));
    const ends = () =>
      findFeasibleNodes(view, pod('p') as any)
        .feasible.filter((_, at) => at % 99 === 0)
        .map(({ name }) => name);
    expect([ends(), ends()]).toEqual([
      ['n100', 'n199'],
      ['n200', 'n149'],
    ]);
  });
});
