import { expect, test } from 'vitest';
import { search } from '../../../catalogue/testing.ts';
import { HOUR, MINUTE, SECOND } from '../../objects/time.ts';
import { all, request, settle, wait, workload } from '../../testing.ts';
import { argoRollout, load, service, start } from '../testing.ts';
import { splitByWeight } from './canary.ts';

const sizes = (world) => all(world, 'ReplicaSet').map(({ status }) => status.readyReplicas ?? 0);

/** Which ReplicaSet each Service selects, by age. */
function selected(world) {
  const hashes = all(world, 'ReplicaSet').map(({ metadata }) => metadata.labels['rollouts-pod-template-hash']);
  return all(world, 'Service').map(({ spec }) => hashes.indexOf(spec.selector['rollouts-pod-template-hash']));
}

function changed(objects) {
  const world = start(objects);
  settle(world);
  const patch = { spec: { template: { metadata: { annotations: { version: '2' } } } } };
  request(world, { verb: 'patch', kind: 'Rollout.argoproj.io', key: 'default/web', patchType: 'merge', patch });
  wait(world, SECOND);
  return world;
}

const STEPS = [{ setWeight: 25 }, { pause: { duration: '10m' } }, { setWeight: 50 }, { pause: {} }];

test('a canary goes by its weights and pauses', () => {
  const strategy = { canary: { steps: STEPS, stableService: 'stable', canaryService: 'canary' } };
  const world = changed([argoRollout(strategy), service('stable'), service('canary')]);
  expect([sizes(world), selected(world)]).toEqual([
    [3, 1],
    [0, 1],
  ]);
  wait(world, 10 * MINUTE);
  expect(sizes(world)).toEqual([2, 2]);
  wait(world, HOUR);
  expect([sizes(world), selected(world)]).toEqual([
    [0, 4],
    [1, 1],
  ]);
});

test('with a traffic router the stable set stays whole until after the end', () => {
  const world = changed([argoRollout({ canary: { steps: STEPS.slice(0, 2), trafficRouting: { nginx: {} } } })]);
  expect(sizes(world)).toEqual([4, 1]);
  wait(world, 10 * MINUTE);
  expect(sizes(world)).toEqual([4, 4]);
  wait(world, 30 * SECOND);
  expect(sizes(world)).toEqual([0, 4]);
});

test('blue-green previews, switches the active Service, and drops the old set 30 s later', () => {
  const blueGreen = { activeService: 'live', previewService: 'next', previewReplicaCount: 1, autoPromotionSeconds: 60 };
  const world = changed([argoRollout({ blueGreen }), service('live'), service('next')]);
  expect([...sizes(world), ...selected(world)]).toEqual([4, 1, 0, 1]);
  wait(world, MINUTE);
  expect([...sizes(world), ...selected(world)]).toEqual([4, 4, 1, 1]);
  wait(world, 30 * SECOND);
  expect(sizes(world)).toEqual([0, 4]);
});

test("a workloadRef lends a Deployment's template, and is scaled down on success", () => {
  const workloadRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', scaleDown: 'onsuccess' };
  const world = start([
    argoRollout({ canary: {} }, { workloadRef, template: undefined }),
    workload('Deployment', 'web'),
  ]);
  settle(world);
  expect(sizes(world).sort()).toEqual([0, 4]);
});

test.each([
  [10, 41, 3, { canary: 4, stable: 6 }],
  [1, 20, 1, { canary: 1, stable: 1 }],
  [3, 5, 1, { canary: 1, stable: 3 }],
  [3, 5, 0, { canary: 1, stable: 2 }],
])('%i replicas at weight %i with a surge of %i are split as near as can be', (replicas, weight, surge, split) => {
  expect(splitByWeight(replicas, weight, surge)).toEqual(split);
});

test.each([
  ['canary', { canary: { steps: STEPS } }],
  ['blue-green', { blueGreen: { activeService: 'web' } }],
])('a sound %s Rollout passes the search', async (_name, strategy) => {
  expect(await search(load([argoRollout(strategy, { replicas: 2 }), service()]), { runs: 30 })).toEqual([]);
});

test('a blue-green Rollout with no room for its second set is stuck', async () => {
  const rollout = argoRollout({ blueGreen: { activeService: 'web' } }, { replicas: 2 }, { cpu: '1' });
  const scenario = load([rollout, service()], { nodes: 1, nodeSize: 'cpu=3', faults: ['rollout'] });
  expect(await search(scenario, { runs: 4 })).toMatchObject([{ property: 'rollout-completes' }]);
});

test.each([
  [argoRollout({}), /Rollout web: spec.strategy: must have exactly one/],
  [argoRollout({ canary: { steps: [{ pause: { duration: 'soon' } }] } }), /steps\[0\].pause.duration/],
  [argoRollout({ canary: {} }, {}, { cpu: 'much' }), /Rollout web: spec.template.spec.containers\[0\]/],
])('a malformed Rollout is refused', (rollout, message) => {
  expect(() => load([rollout])).toThrow(message);
});
