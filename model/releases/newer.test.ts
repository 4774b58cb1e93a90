// What no binary can judge yet, each against the release before it.
import { expect, test } from 'vitest';
import { all, boot, node, pod, request, settle, workload } from '../testing.ts';

const ZONE = 'topology.kubernetes.io/zone';

function started(kubernetes: string, ...objects) {
  const world = boot([node('n', { cpu: '4', labels: { [ZONE]: 'a' } }), ...objects], { kubernetes });
  settle(world);
  return world;
}

test("from 1.35, a pod has its node's zone, whether it is bound or names its node", () => {
  const zones = (release) =>
    all(started(release, pod('a'), pod('b', { nodeName: 'n' })), 'Pod').map(({ metadata }) => metadata.labels?.[ZONE]);
  expect([zones('1.34'), zones('1.35')]).toEqual([
    [undefined, undefined],
    ['a', 'a'],
  ]);
});

test('from 1.35, a Deployment counts its Terminating pods', () => {
  const counts = (release) => {
    const world = started(release, workload('Deployment', 'web', { replicas: 2 }));
    const count = () => all(world, 'Deployment')[0].status.terminatingReplicas;
    const before = count();
    const key = `default/${all(world, 'Pod')[0].metadata.name}`;
    request(world, { verb: 'delete', kind: 'Pod', key });
    settle(world, { hold: ['kubelet/n'] });
    const during = count();
    settle(world);
    return [before, during, count()];
  };
  expect([counts('1.34'), counts('1.35')]).toEqual([
    [undefined, undefined, undefined],
    [0, 1, 0],
  ]);
});

test('from 1.36, a pod is resized as a whole, if its node has the room', () => {
  const resized = (release, cpu) => {
    const world = started(release, pod('a', { resources: { requests: { cpu: '1' } } }));
    const patch = { spec: { resources: { requests: { cpu } } } };
    const { code } = request(world, {
      verb: 'patch',
      kind: 'Pod',
      key: 'default/a',
      patchType: 'merge',
      patch,
      subresource: 'resize',
    });
    settle(world);
    const [{ spec, status }] = all(world, 'Pod');
    return [
      code,
      spec.resources.requests.cpu,
      status.conditions.find(({ type }) => type === 'PodResizePending')?.reason,
    ];
  };
  expect(resized('1.35', '2')).toEqual([422, '1', undefined]);
  expect(resized('1.36', '2')).toEqual([200, '2', undefined]);
  expect(resized('1.36', '9')).toEqual([200, '9', 'Infeasible']);
});
