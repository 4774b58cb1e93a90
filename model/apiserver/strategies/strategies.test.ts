// What real API servers turned out to do with particular kinds.
import { expect, test } from 'vitest';
import { releaseNamed } from '../../releases/index.ts';
import { pod, template, workload } from '../../testing.ts';
import { apiServer, withMetadata } from '../testing.ts';

const batch = (kind, spec) => ({ apiVersion: 'batch/v1', kind, metadata: { name: 'a', namespace: 'default' }, spec });
const jobSpec = (labels?) => ({ template: template({ labels, restartPolicy: 'Never' }) });

test("a pod's status keeps its QoS class and observed generations when a client leaves them out", () => {
  const api = apiServer();
  const ready = { type: 'Ready', status: 'True' };
  api.create(pod('a'));
  api.patch(
    pod('a'),
    { status: { observedGeneration: 1, conditions: [{ ...ready, observedGeneration: 1 }] } },
    'status',
  );
  const { status } = api.update({ ...pod('a'), status: { conditions: [ready] } }, 'status').value;
  expect(status).toEqual({
    qosClass: 'BestEffort',
    observedGeneration: 1,
    conditions: [{ ...ready, observedGeneration: 1 }],
  });
});

test("a Job without labels takes its template's, the generated ones too", () => {
  const labelsOf = (labels?, policies?) =>
    apiServer({ policies }).create(batch('Job', jobSpec(labels))).value.metadata.labels;
  expect(labelsOf({ app: 'web' })).toMatchObject({ app: 'web', 'job-name': 'a' });
  expect(labelsOf()).toMatchObject({ 'batch.kubernetes.io/job-name': 'a', 'job-name': 'a' });
  expect(Object.keys(labelsOf(undefined, releaseNamed('1.25').policies.apiServer))).toEqual([
    'controller-uid',
    'job-name',
  ]);
});

test("a CronJob's template gets the defaults of a failure policy, but not a Job's own", () => {
  const podFailurePolicy = { rules: [{ action: 'Ignore', onPodConditions: [{ type: 'DisruptionTarget' }] }] };
  const cronJob = batch('CronJob', { schedule: '@daily', jobTemplate: { spec: { ...jobSpec(), podFailurePolicy } } });
  const { spec } = apiServer().create(cronJob).value.spec.jobTemplate;
  expect([spec.podFailurePolicy.rules[0].onPodConditions[0].status, spec.backoffLimit]).toEqual(['True', undefined]);
});

test('a CronJob orphans its Jobs by default only in 1.20', () => {
  const cronJob = batch('CronJob', { schedule: '@daily', jobTemplate: { spec: jobSpec() } });
  const finalizers = [{}, releaseNamed('1.20').policies.apiServer].map((policies) => {
    const api = apiServer({ policies });
    return api.remove(api.create(cronJob).value).value.metadata.finalizers;
  });
  expect(finalizers).toEqual([undefined, ['orphan']]);
});

test("a DaemonSet's count of templates follows its template, and no client can remove it", () => {
  const api = apiServer();
  const agent = workload('DaemonSet', 'agent');
  const replies = [
    api.create(agent),
    api.update(agent, 'status'),
    api.update(workload('DaemonSet', 'agent', {}, { cpu: '1' })),
  ];
  expect(replies.map((reply) => Object.values(reply.value.metadata.annotations))).toEqual([['1'], ['1'], ['2']]);
});

test('bounds that an OnDelete DaemonSet gives in part are completed with zeros', () => {
  const updateStrategy = { type: 'OnDelete', rollingUpdate: { maxSurge: 1 } };
  const { spec } = apiServer().create(workload('DaemonSet', 'agent', { updateStrategy })).value;
  expect(spec.updateStrategy.rollingUpdate).toEqual({ maxSurge: 1, maxUnavailable: 0 });
});

test('a status leaves out most zeros, and cannot have more ready replicas than replicas', () => {
  const api = apiServer();
  const web = api.create(workload('ReplicaSet', 'web')).value;
  expect(api.update({ ...web, status: { replicas: 0, readyReplicas: 0, conditions: [] } }, 'status').value).toBe(web);
  expect(api.patch(web, { status: { readyReplicas: 1 } }, 'status').code).toBe(422);
});

test('a negative scale is invalid before its UID conflicts', () => {
  const api = apiServer();
  const web = api.create(workload('ReplicaSet', 'web')).value;
  const codes = [-1, 2].map(
    (replicas) => api.patch(web, { metadata: { uid: 'other' }, spec: { replicas } }, 'scale').code,
  );
  expect(codes).toEqual([422, 409]);
});

test('an update that names the UID of a missing object conflicts only in older releases', () => {
  const codes = [{}, releaseNamed('1.25').policies.apiServer].map(
    (policies) => apiServer({ policies }).update(withMetadata(pod('a'), { uid: 'gone' })).code,
  );
  expect(codes).toEqual([404, 409]);
});

test('a custom resource has a status subresource if its definition says so, and takes no strategic patch', () => {
  const api = apiServer();
  const kind = 'Widget.example.com';
  const create = (name) =>
    api.send({
      verb: 'create',
      kind,
      object: { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name }, status: { seen: 1 } },
    }).value;
  expect(create('a').status).toEqual({ seen: 1 });
  const spec = {
    group: 'example.com',
    names: { kind: 'Widget', plural: 'widgets' },
    scope: 'Cluster',
    versions: [
      { name: 'v1', storage: true, subresources: { status: {} }, schema: { openAPIV3Schema: { type: 'object' } } },
    ],
  };
  api.create({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
    spec,
  });
  expect(create('b').status).toBeUndefined();
  expect(api.send({ verb: 'patch', kind, key: 'missing', patchType: 'strategic', patch: {} }).code).toBe(415);
});

test('a Service that stops being a load balancer loses what only those may have', () => {
  const api = apiServer();
  const only = { externalTrafficPolicy: 'Local', healthCheckNodePort: 30054, loadBalancerClass: 'a.b/c' };
  const spec = { type: 'LoadBalancer', ports: [{ port: 80 }], ...only };
  api.create({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'a', namespace: 'default' }, spec });
  const patch = { spec: { type: 'ClusterIP' } };
  const reply: any = api.send({ verb: 'patch', kind: 'Service', key: 'default/a', patchType: 'merge', patch });
  expect(reply.code).toBe(200);
  for (const field of Object.keys(only)) expect(reply.value.spec[field]).toBeUndefined();
});
