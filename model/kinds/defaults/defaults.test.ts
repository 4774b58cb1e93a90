import { expect, test } from 'vitest';
import { node, pod, workload } from '../../testing.ts';
import { withDefaults } from './index.ts';
import { canonicalQuantity } from '../../objects/canonical-quantity.ts';
import { apiServer } from '../../apiserver/testing.ts';

test.each([
  [0.5, '500m'],
  ['1000m', '1'],
  ['0.0001', '1m'],
  ['2000', '2k'],
  ['1.5Gi', '1536Mi'],
  ['1024Mi', '1Gi'],
  ['0.5Ki', '512'],
  ['1.2e4', '12e3'],
  ['0Gi', '0'],
])('the quantity %s is stored as %s', (given, stored) => {
  expect(canonicalQuantity(given)).toBe(stored);
});

test('a pod, but not a template, requests its limits and takes host ports on the host network', () => {
  const containers = [
    { name: 'main', image: 'app', ports: [{ containerPort: 80 }], resources: { limits: { cpu: 1 } } },
  ];
  const options = { hostNetwork: true, containers };
  const [inPod] = withDefaults('Pod', pod('a', options)).spec.containers;
  expect(inPod).toMatchObject({
    imagePullPolicy: 'Always',
    ports: [{ hostPort: 80 }],
    resources: { requests: { cpu: '1' } },
  });
  const [inTemplate] = withDefaults('Deployment', workload('Deployment', 'a', {}, options)).spec.template.spec
    .containers;
  expect([inTemplate.resources, inTemplate.ports]).toEqual([
    { limits: { cpu: '1' } },
    [{ containerPort: 80, protocol: 'TCP' }],
  ]);
});

test("a pod with limits of its own requests its containers' total, or else those limits", () => {
  const { spec } = withDefaults('Pod', pod('a', { cpu: '250m', resources: { limits: { cpu: '1', memory: '1Gi' } } }));
  expect(spec.resources.requests).toEqual({ cpu: '250m', memory: '1Gi' });
});

test('an object that has its defaults is returned as it is', () => {
  const workloads = ['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet', 'Job'].map((kind) => workload(kind, 'a'));
  for (const object of [pod('a'), node('a'), ...workloads] as any[]) {
    const copy = structuredClone(withDefaults(object.kind, object));
    expect(withDefaults(object.kind, copy)).toBe(copy);
  }
});

test('the pods of one template share its containers, and one spec', () => {
  const api = apiServer();
  const { template } = api.create(workload('ReplicaSet', 'a', {}, { cpu: '1' })).value.spec;
  const [first, second] = ['a', 'b'].map((name) => api.create({ ...pod(name), spec: template.spec }).value);
  expect(first.spec.containers).toBe(template.spec.containers);
  expect(second.spec).toBe(first.spec);
});
