import { expect, test } from 'vitest';
import { budget, runLines, twoNodes } from '../../../manifests/lines/testing.ts';
import { findCondition } from '../../objects/meta.ts';
import { MINUTE, toTimestamp } from '../../objects/time.ts';
import { all, pod, request, wait, workload } from '../../testing.ts';

const web = (replicas, kind = 'Deployment') => workload(kind, 'web', { replicas });
const bare = (name) => pod(name, { labels: { app: 'web' } });
const start = (spec, objects, lines: string[] = []) =>
  runLines([...twoNodes, ...objects, budget('web', spec)], lines).world;
const statusOf = (world) => all(world, 'PodDisruptionBudget')[0].status;
const counts = (world) =>
  ['expectedPods', 'desiredHealthy', 'currentHealthy', 'disruptionsAllowed'].map((field) => statusOf(world)[field]);
const patchStatus = (world, kind, name, status) =>
  request(world, {
    verb: 'patch',
    kind,
    key: `default/${name}`,
    patchType: 'strategic',
    patch: { status },
    subresource: 'status',
  });

test.each([
  ['a whole minAvailable counts pods', { minAvailable: 1 }, [web(2), bare('a')], [3, 1, 3, 2]],
  ['a percentage of minAvailable rounds up', { minAvailable: '50%' }, [web(3)], [3, 2, 3, 1]],
  ['a percentage of maxUnavailable rounds up', { maxUnavailable: '10%' }, [web(3, 'StatefulSet')], [3, 2, 3, 1]],
  ['controllers add up', { maxUnavailable: 9 }, [web(2), web(1, 'StatefulSet')], [3, 0, 3, 3]],
  ['bare pods alone expect nothing, and so allow nothing', { maxUnavailable: 1 }, [bare('a')], [0, 0, 1, 0]],
  ['a budget with neither field allows nothing', {}, [web(2)], [0, 0, 2, 0]],
])('%s', (_rule, spec, objects, expected) => expect(counts(start(spec, objects))).toEqual(expected));

test("a Deployment's ReplicaSets count once, and unready pods are not healthy", () => {
  const stuck = `patch deploy web -p '{"spec":{"template":{"spec":{"nodeSelector":{"no":"where"}}}}}'`;
  expect(counts(start({ maxUnavailable: 1 }, [web(4)], [stuck]))).toEqual([4, 3, 3, 0]);
});

test('a changed selector counts other pods', () => {
  const line = `patch pdb web -p '{"spec":{"selector":{"matchLabels":{"app":"db"}}}}'`;
  expect(counts(start({ minAvailable: 1 }, [web(1), workload('Deployment', 'db', { replicas: 3 })], [line]))).toEqual([
    3, 1, 3, 2,
  ]);
});

test('an owner without a scale puts the budget in its fail-safe', () => {
  const status = statusOf(start({ maxUnavailable: 1 }, [workload('DaemonSet', 'web')]));
  expect(status).toMatchObject({ disruptionsAllowed: 0, conditions: [{ status: 'False', reason: 'SyncFailed' }] });
});

test('a pod that was charged to the budget and never deleted counts as gone for two minutes', () => {
  const world = start({ minAvailable: 1 }, [bare('a'), bare('b')]);
  patchStatus(world, 'PodDisruptionBudget', 'web', { disruptedPods: { a: toTimestamp(world.now) } });
  wait(world, 2 * MINUTE - 1000);
  expect(statusOf(world)).toMatchObject({ disruptionsAllowed: 0, conditions: [{ reason: 'InsufficientPods' }] });
  wait(world, 2000);
  expect(statusOf(world)).toMatchObject({
    disruptionsAllowed: 1,
    conditions: [{ status: 'True', reason: 'SufficientPods' }],
  });
  expect([statusOf(world).disruptedPods, world.timers]).toEqual([undefined, []]);
});

test('a DisruptionTarget condition that no delete follows is cleared after two minutes', () => {
  const world = start({ minAvailable: 1 }, [bare('a')]);
  const target = () => findCondition(all(world, 'Pod')[0].status.conditions, 'DisruptionTarget')?.status;
  patchStatus(world, 'Pod', 'a', {
    conditions: [{ type: 'DisruptionTarget', status: 'True', lastTransitionTime: toTimestamp(world.now) }],
  });
  wait(world, 2 * MINUTE - 1000);
  expect(target()).toBe('True');
  wait(world, 2000);
  expect(target()).toBe('False');
});
