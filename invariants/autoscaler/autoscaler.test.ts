import { describe, expect, it } from 'vitest';
import { autoscaler, load } from '../../model/controllers/autoscaler/testing.ts';
import { node, workload } from '../../model/testing.ts';
import { search } from '../../catalogue/testing.ts';
import { findings } from '../availability/testing.ts';

const web = (spec = {}, pods = {}) => workload('Deployment', 'web', spec, { cpu: '100m', ...pods });
const found = async (objects, options = {}) =>
  (await search([node('a'), ...objects], { runs: 1, ...options })).map(({ property, cause }) => `${property} ${cause}`);

describe('autoscaler-bounds', () => {
  it('fires for an autoscaler that ignores its maximum', async () => {
    const broken = { autoscaler: { allow: ({ recommended }) => ({ replicas: recommended, until: Infinity }) } };
    const options = { broken, operations: [load('web', 150)], properties: ['autoscaler-bounds'] };
    expect(await found([web(), autoscaler('web', { maxReplicas: 2 })], options)).toContain(
      'autoscaler-bounds autoscaler',
    );
  });

  it('fires for an autoscaler that never reaches its minimum', async () => {
    const broken = { autoscaler: { enforcesRange: false } };
    expect(await found([web(), autoscaler('web', { minReplicas: 2 })], { broken })).toEqual([
      'autoscaler-bounds never-reached',
    ]);
  });

  it.each([
    [undefined, ['autoscaler-bounds replicas-dropped']],
    [5, ['autoscaler-bounds applied']],
    [3, []],
    [0, []],
  ])('judges an apply of replicas: %s', async (replicas, expected) => {
    const objects = [web({ replicas: 2 }), autoscaler('web', { minReplicas: 2, maxReplicas: 3 })];
    const operations = [{ line: 'apply', verb: 'apply', objects: [web(replicas === undefined ? {} : { replicas })] }];
    expect(await found(objects, { operations })).toEqual(expected);
  });
});

it.each([
  [{}, 'replicas-dropped'],
  [{ replicas: 5 }, 'applied'],
])('autoscaler-bounds blames a Helm upgrade with %j on the chart', async (spec, cause) => {
  const scaler = autoscaler('web', { minReplicas: 2, maxReplicas: 3 });
  const steps = ['settle', { upgrade: { objects: [web(spec), scaler] } }];
  const [finding] = await findings([web({ replicas: 2 }), scaler], { steps, runs: 1 });
  expect(finding).toMatchObject({ cause, remedy: expect.stringMatching(/Helm|chart/) });
});

describe('autoscaler-active', () => {
  it('fires for a container without a request', async () => {
    expect(await found([web({}, { cpu: undefined }), autoscaler('web')])).toEqual(['autoscaler-active no-request']);
  });

  it('fires without a metrics server, and without the controller', async () => {
    const objects = [web(), autoscaler('web')];
    expect(await found(objects, { settings: { 'metrics-server': 'false' } })).toEqual([
      'autoscaler-active no-metrics-server',
    ]);
    expect(await found(objects, { settings: { controllers: '*,-horizontalpodautoscaling' } })).toEqual([
      'autoscaler-active controller-off',
    ]);
  });

  it('takes a missing target to exist, unless told not to', async () => {
    const objects = [web(), autoscaler('wbe')];
    expect(await found(objects)).toEqual([]);
    expect(await found(objects, { settings: { 'assume-missing': 'false' } })).toEqual(['autoscaler-active no-target']);
  });

  it('leaves pods that never become ready to replicas-converge', async () => {
    const annotations = { 'kubeweave/run': 'never-ready' };
    expect(await found([web({}, { annotations }), autoscaler('web')])).toEqual(['replicas-converge never-ready']);
  });
});

it("min-available blames an autoscaler's minimum", async () => {
  const guarded = web({ replicas: 2 }, { annotations: { 'kubeweave/usage': 'cpu=1m' } });
  const metadata = { ...guarded.metadata, annotations: { 'kubeweave/min-available': '2' } };
  expect(await found([{ ...guarded, metadata }, autoscaler('web')])).toEqual(['min-available autoscaled-down']);
});
