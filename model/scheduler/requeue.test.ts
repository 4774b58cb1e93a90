// Which changes give a pod that fits nowhere another try at once. The others leave it for the periodic flush.
import { describe, expect, it } from 'vitest';
import { restartProcess } from '../client/process.ts';
import { SECOND } from '../objects/time.ts';
import { node, pod, settle, wait } from '../testing.ts';
import { SCHEDULER } from './scheduler.ts';
import { create, memoryOf, nodeOf, ofType, patch, priorityClass, remove, settled, stored } from './testing.ts';

const withPorts = (...ports) => ({
  containers: [{ name: 'main', image: 'app:1', ports: ports.map((port) => ({ containerPort: 1, ...port })) }],
});
const HTTP = withPorts({ hostPort: 80 });
const allocatable = (room) => (world) => patch(world, 'Node', 'a', { status: { allocatable: room } });
const added = (object) => (world) => create(world, object);
const removed = (name) => (world) => remove(world, name);

type Row = [change: string, act: (world) => void, isRetried: boolean];

function retries(objects, act): boolean {
  const world = settled([node('a', { cpu: '2', pods: '3' }), ...objects]);
  expect(nodeOf(world, 'waiting')).toBeUndefined();
  wait(world, 20 * SECOND);
  act(world);
  const facts = wait(world, 20 * SECOND);
  return facts.some(({ type }) => type === 'assumed' || type === 'unschedulable');
}

describe('a pod that lacks CPU', () => {
  const objects = [pod('holder', { cpu: '2', nodeName: 'a' }), pod('waiting', { cpu: '1', memory: '0' })];
  it.each<Row>([
    ['a pod goes', removed('holder'), true],
    ['a pod comes', added(pod('other', { nodeName: 'a' })), false],
    ['a pod is relabelled', (world) => patch(world, 'Pod', 'holder', { metadata: { labels: { a: 'b' } } }), false],
    ['a node comes', added(node('b')), true],
    ['a node comes that is too small for it', added(node('b', { cpu: '500m' })), false],
    ['its node goes', (world) => remove(world, 'a', { kind: 'Node' }), false],
    ['the CPU grows', allocatable({ cpu: '2100m' }), true],
    ['the CPU shrinks', allocatable({ cpu: '1900m' }), false],
    ['more pods fit', allocatable({ pods: '4' }), true],
    ['the memory grows, of which it asks none', allocatable({ memory: '32Gi' }), false],
  ])('when %s', (_change, act, isRetried) => expect(retries(objects, act)).toBe(isRetried));
});

describe('a pod whose host port is taken', () => {
  const objects = [
    pod('holder', { ...withPorts({ hostPort: 81 }, { containerPort: 2, hostPort: 80 }), nodeName: 'a' }),
    pod('bystander', { ...withPorts({ hostPort: 82 }), nodeName: 'a' }),
    pod('waiting', withPorts({ hostPort: 80 }, { containerPort: 2, hostPort: 83 })),
  ];
  it.each<Row>([
    ['the holder goes', removed('holder'), true],
    ['the holder of another port goes', removed('bystander'), false],
    ['the holder is relabelled', (world) => patch(world, 'Pod', 'holder', { metadata: { labels: { a: 'b' } } }), false],
    ['a node comes', added(node('b')), true],
    ['its node grows', allocatable({ cpu: '3' }), false],
  ])('when %s', (_change, act, isRetried) => expect(retries(objects, act)).toBe(isRetried));
});

const asInit = (more) => ({ initContainers: [{ ...HTTP.containers[0], name: 'init', ...more }] });
const at = (hostIP) => withPorts({ hostPort: 80, hostIP });

it.each([
  ['the same address', at('10.0.0.1'), at('10.0.0.1'), true],
  ['two addresses', at('10.0.0.1'), at('10.0.0.2'), false],
  ['one address, and all', HTTP, at('10.0.0.1'), true],
  ['no host port', withPorts({}), withPorts({}), false],
  ["a sidecar's port", asInit({ restartPolicy: 'Always' }), HTTP, true],
  ["an init container's port", asInit({}), HTTP, false],
])('host ports with %s', (_case, holder, waiting, clash) => {
  const world = settled([node('a'), pod('holder', { ...holder, nodeName: 'a' }), pod('waiting', waiting)]);
  expect(nodeOf(world, 'waiting')).toBe(clash ? undefined : 'a');
});

it('a pod that gains the toleration that it lacked is tried again', () => {
  const taints = [{ key: 'reserved', effect: 'NoSchedule' }];
  const world = settled([node('a', { taints }), pod('waiting')]);
  const tolerations = [...stored(world, 'waiting').spec.tolerations, { key: 'reserved', operator: 'Exists' }];
  patch(world, 'Pod', 'waiting', { spec: { tolerations } });
  settle(world);
  expect(nodeOf(world, 'waiting')).toBe('a');
});

describe('the room that a preemptor has freed', () => {
  function nominated() {
    const urgent = pod('urgent', { cpu: '2', priorityClassName: 'high', priority: 10 });
    const world = settled([
      priorityClass('high', 10),
      node('a', { cpu: '3' }),
      pod('victim', { cpu: '2', nodeName: 'a' }),
      urgent,
    ]);
    create(world, pod('lesser', { cpu: '1' }));
    settle(world);
    expect([stored(world, 'urgent').status.nominatedNodeName, nodeOf(world, 'lesser')]).toEqual(['a', undefined]);
    return world;
  }

  it('is still kept for it after a restart', () => {
    const world = nominated();
    restartProcess(world, SCHEDULER);
    expect([...memoryOf(world).nominations.values()].map((each) => each.node)).toEqual(['a']);
  });

  it('stays kept when its status changes in another way', () => {
    const world = nominated();
    patch(world, 'Pod', 'urgent', { metadata: { annotations: { note: 'new' } } });
    expect(ofType(wait(world, 20 * SECOND), 'unschedulable')).toEqual([]);
    expect(memoryOf(world).nominations.size).toBe(1);
  });

  it('is tried by the others at once when its nomination is cleared', () => {
    const world = nominated();
    patch(world, 'Pod', 'urgent', { status: { nominatedNodeName: null } });
    expect(ofType(wait(world, 20 * SECOND), 'queued').map((fact) => fact.pod.metadata.name)).toContain('lesser');
  });
});
