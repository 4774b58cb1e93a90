import { expect, test } from 'vitest';
import { search } from '../../catalogue/testing.ts';
import { loadScenario } from '../../manifests/load.ts';
import { boot, node, pod, request, settle } from '../testing.ts';
import { condition, create, getPod, remove, states } from './testing.ts';

const size = (cpu) => ({ spec: { containers: [{ name: 'main', resources: { requests: { cpu } } }] } });

function resize(world, name, cpu) {
  const patch = size(cpu);
  const reply = request(world, {
    verb: 'patch',
    kind: 'Pod',
    key: `default/${name}`,
    patchType: 'strategic',
    patch,
    subresource: 'resize',
  });
  expect(reply.code).toBe(200);
  settle(world);
}

function started(...pods) {
  const world = boot([node('n', { cpu: '4' }), ...pods]);
  settle(world);
  return world;
}

function shown(world, name) {
  const found = getPod(world, name);
  const [{ resources, restartCount }] = found.status.containerStatuses;
  return [resources.requests.cpu, condition(found, 'PodResizePending')?.reason, restartCount];
}

test('a resize that fits is granted without a restart, unless its policy asks for one', () => {
  const restarting: any = pod('b', { cpu: '1' });
  restarting.spec.containers[0].resizePolicy = [{ resourceName: 'cpu', restartPolicy: 'RestartContainer' }];
  const world = started(pod('a', { cpu: '1' }), restarting);
  resize(world, 'a', '2');
  resize(world, 'b', '2');
  settle(world, { horizon: 60_000 });
  expect([shown(world, 'a'), shown(world, 'b')]).toEqual([
    ['2', undefined, 0],
    ['2', undefined, 1],
  ]);
});

test('one that lacks room is deferred, keeps newcomers out, and is granted when room comes free', () => {
  const world = started(pod('a', { cpu: '1' }), pod('b', { cpu: '2' }));
  resize(world, 'a', '3');
  expect(shown(world, 'a')).toEqual(['1', 'Deferred', 0]);
  create(world, pod('c', { cpu: '1' }));
  settle(world);
  expect(states(world).c).toBe('Pending');
  remove(world, 'b');
  settle(world, { horizon: 60_000 });
  expect([shown(world, 'a'), states(world).c]).toEqual([['3', undefined, 0], 'Running']);
});

test('one beyond the node is infeasible, holds no room, and can be taken back', () => {
  const world = started(pod('a', { cpu: '1' }));
  resize(world, 'a', '9');
  create(world, pod('b', { cpu: '3' }));
  settle(world);
  expect([shown(world, 'a'), states(world).b]).toEqual([['1', 'Infeasible', 0], 'Running']);
  resize(world, 'a', '1');
  expect(shown(world, 'a')).toEqual(['1', undefined, 0]);
});

test('shrinking a pod wakes one that waits for its room', () => {
  const world = started(pod('a', { cpu: '3' }), pod('b', { cpu: '2' }));
  expect(states(world).b).toBe('Pending');
  resize(world, 'a', '1');
  expect(states(world).b).toBe('Running');
});

test('a dump in the middle of an infeasible resize is counted by what it was granted', () => {
  const wanting = pod('a', { cpu: '9', nodeName: 'n' });
  const conditions = [
    { type: 'Ready', status: 'True' },
    { type: 'PodResizePending', status: 'True', reason: 'Infeasible' },
  ];
  const containerStatuses = [
    { name: 'main', ready: true, restartCount: 0, state: { running: {} }, resources: { requests: { cpu: '1' } } },
  ];
  const dumped = {
    ...wanting,
    metadata: { ...wanting.metadata, uid: 'a', generation: 2 },
    status: { phase: 'Running', conditions, containerStatuses },
  };
  const world = started(dumped, pod('b', { cpu: '3' }));
  expect([shown(world, 'a'), states(world).b]).toEqual([['1', 'Infeasible', 0], 'Running']);
});

const line = (name, cpu) => ({ do: `patch pod ${name} --subresource resize -p '${JSON.stringify(size(cpu))}'` });
const objects = [node('n', { cpu: '4' }), pod('a', { cpu: '1' }), pod('b', { cpu: '2' }), pod('c', { cpu: '1' })];

test('resizes among faults raise no alarm', async () => {
  const { scenario } = loadScenario([{ objects }], { steps: [line('a', '2'), line('b', '1')] });
  expect(await search(scenario, { runs: 60 })).toEqual([]);
});

test('a release without the subresource names one that has it', () => {
  expect(() => loadScenario([{ objects }], { steps: [line('a', '2')], kubernetes: '1.32' })).toThrow(
    '--kubernetes 1.33',
  );
});
