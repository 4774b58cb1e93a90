import { describe, expect, it } from 'vitest';
import { explore } from '../../catalogue/testing.ts';
import { loadScenario } from '../../manifests/load.ts';
import { isFault } from '../../model/client/actions.ts';
import { slicesOf } from './slices.ts';

function app(name, pod: object = {}, more: any = {}) {
  const labels = { app: name };
  const spec = {
    containers: [{ name: 'main', image: 'app:1', envFrom: [{ configMapRef: { name: 'shared' } }] }],
    ...pod,
  };
  const template = { metadata: { labels, annotations: more.podAnnotations }, spec };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, annotations: more.annotations },
    spec: { replicas: 1, selector: { matchLabels: labels }, strategy: more.strategy, template },
  };
}

const object = (kind, name, spec?, apiVersion = 'v1') => ({ apiVersion, kind, metadata: { name }, spec });
const crowd = [object('ConfigMap', 'shared'), ...Array.from({ length: 9 }, (_, index) => app(`app-${index}`))];
const load = (objects, options = {}) => loadScenario([{ objects: [...crowd, ...objects] }], options).scenario;

function besides(name, objects) {
  const slice = slicesOf(load(objects)).find((each) => each.objects.some(({ metadata }) => metadata.name === name));
  return slice!.objects.filter(({ kind }) => kind === 'Deployment').map(({ metadata }) => metadata.name);
}

describe('slices', () => {
  it('part workloads that only read one ConfigMap, and give it to each', () => {
    const slices = slicesOf(load([]));
    expect(slices).toHaveLength(9);
    for (const { objects } of slices) expect(objects.map(({ kind }) => kind)).toContain('ConfigMap');
  });

  const mounts = { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] };
  const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'b' } } };
  const both = { matchExpressions: [{ key: 'app', operator: 'In', values: ['a', 'b'] }] };
  it.each([
    ['a claim', [app('a', mounts), app('b', mounts)]],
    [
      'affinity',
      [app('a', { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } }), app('b')],
    ],
    [
      'a budget',
      [app('a'), app('b'), object('PodDisruptionBudget', 'both', { minAvailable: 1, selector: both }, 'policy/v1')],
    ],
    [
      'what one needs',
      [
        app('a', {}, { podAnnotations: { 'kubeweave/needs': 'svc/db' } }),
        app('b'),
        object('Service', 'db', { selector: { app: 'b' }, ports: [{ port: 80 }] }),
      ],
    ],
  ])('keep together those that %s ties', (_tie, objects) => {
    expect(besides('a', objects)).toEqual(['a', 'b']);
  });

  it("are not made where the user's steps act on the whole", () => {
    expect(slicesOf(load([], { steps: [{ do: 'drain node-1 --ignore-daemonsets' }] }))).toEqual([]);
  });
});

it('a failure among workloads that were struck together is told with one fault', async () => {
  const bad = app('bad', {}, { strategy: { type: 'Recreate' }, annotations: { 'kubeweave/min-available': '1' } });
  const { counterexamples } = await explore(load([bad], { faults: ['rollout'] }), { runs: 5 });
  expect(counterexamples.map(({ actions }) => actions.filter(isFault))).toMatchObject([[{ subject: 'default/bad' }]]);
});
