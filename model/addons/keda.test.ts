import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { search } from '../../catalogue/testing.ts';
import { findings } from '../../invariants/availability/testing.ts';
import { loadScenario } from '../../manifests/load.ts';
import { MINUTE } from '../objects/time.ts';
import { all, request, wait, workload } from '../testing.ts';
import { budget, load, scaledObject, start } from './testing.ts';

const web = (spec = {}, podOptions = {}) => workload('Deployment', 'web', spec, { cpu: '100m', ...podOptions });
const replicas = (world) => all(world, 'Deployment')[0].status.readyReplicas;

test.each([
  ['its minimum', { minReplicaCount: 3 }, web(), 3],
  ['one from zero', {}, web({ replicas: 0 }), 1],
  [
    'what a cpu trigger asks for',
    { maxReplicaCount: 4, triggers: [{ type: 'cpu', metricType: 'Utilization', metadata: { value: '50' } }] },
    web({}, { annotations: { 'kubeweave/usage': 'cpu=100m' } }),
    4,
  ],
])('a ScaledObject takes its target to %s', (_name, spec, target, expected) => {
  const world = start([target, scaledObject(spec)]);
  wait(world, 5 * MINUTE);
  expect(replicas(world)).toBe(expected);
  expect(all(world, 'HorizontalPodAutoscaler').map(({ metadata }) => metadata.name)).toEqual(['keda-hpa-web']);
});

test('a pause removes the autoscaler and holds the replicas', () => {
  const world = start([web(), scaledObject({ minReplicaCount: 3 })]);
  wait(world, MINUTE);
  const patch = { metadata: { annotations: { 'autoscaling.keda.sh/paused-replicas': '2' } } };
  request(world, { verb: 'patch', kind: 'ScaledObject.keda.sh', key: 'default/web', patchType: 'merge', patch });
  wait(world, MINUTE);
  expect([replicas(world), all(world, 'HorizontalPodAutoscaler')]).toEqual([2, []]);
});

test('a budget is judged against the replicas that KEDA keeps', async () => {
  const check = (minReplicaCount) =>
    search(load([web(), scaledObject({ minReplicaCount }), budget({ minAvailable: 2 })]), { runs: 30 });
  expect(await check(3)).toEqual([]);
  expect(await check(2)).toMatchObject([{ property: 'drain-completes' }]);
});

test.each([
  [{ minReplicaCount: '3' }, /ScaledObject web: spec.minReplicaCount/],
  [{ minReplicaCount: 5, maxReplicaCount: 2 }, /its autoscaler would be refused: spec.maxReplicas/],
])('%j is refused', (spec, message) => {
  expect(() => load([web(), scaledObject(spec)])).toThrow(message);
});

test("a chart's empty triggers get a warning, and are no null for an apply to be refused for", () => {
  const path = join(mkdtempSync(join(tmpdir(), 'kubeweave-')), 'chart.json');
  onTestFinished(() => rmSync(dirname(path), { recursive: true }));
  writeFileSync(path, JSON.stringify(scaledObject({ triggers: null })));
  const { scenario, notices } = loadScenario([path]);
  expect(notices).toContainEqual(expect.objectContaining({ message: expect.stringContaining('has no trigger') }));
  expect(scenario.objects).toEqual(load([scaledObject({ triggers: undefined })]).objects);
});

test('a second autoscaler that KEDA overrules is the one to remove', async () => {
  const spec = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 2 };
  const own = { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name: 'own' }, spec };
  const options = { properties: ['autoscaler-bounds'], faults: ['none'], runs: 1 };
  const [finding] = await findings([web({ replicas: 1 }), own, scaledObject({ minReplicaCount: 3 })], options);
  expect(finding.remedy).toMatch(/^Remove the HorizontalPodAutoscaler/);
});
