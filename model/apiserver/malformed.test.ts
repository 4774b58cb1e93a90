import fc from 'fast-check';
import { expect, test } from 'vitest';
import { kindOf } from '../objects/kinds.ts';
import { keyOf } from '../objects/meta.ts';
import { typeOfKind } from '../objects/schema/types.ts';
import { node, pod, template, workload } from '../testing.ts';
import { apiServer } from './testing.ts';

const metadata = {
  name: 'a',
  namespace: 'default',
  labels: { app: 'a' },
  annotations: { a: 'b' },
  finalizers: ['a.b/c'],
};
const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'a', uid: 'u' }];
const job = { template: template({ restartPolicy: 'Never' }) };
const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', required: ['size'] } } } };
const samples: any[] = [
  pod('a', { cpu: '1', tolerations: [{ operator: 'Exists' }] }),
  node('a', { taints: [{ key: 'a', effect: 'NoSchedule' }] as any }),
  ...['Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet'].map((kind) => workload(kind, 'a')),
  { apiVersion: 'batch/v1', kind: 'Job', metadata, spec: job },
  { apiVersion: 'batch/v1', kind: 'CronJob', metadata, spec: { schedule: '@daily', jobTemplate: { spec: job } } },
  { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec: { minAvailable: 1, selector: {} } },
  { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ port: 80 }] } },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...metadata, ownerReferences }, data: { a: 'b' } },
  { apiVersion: 'example.com/v1', kind: 'Widget', metadata, spec: { size: 1 } },
  {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'widgets.example.com' },
    spec: {
      group: 'example.com',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', storage: true, schema }],
    },
  },
].map((object) => JSON.parse(JSON.stringify({ status: { conditions: [] }, ...object })));

const pathsIn = (value): string[][] =>
  typeof value === 'object'
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
    : [];

function spoiled(object, [key, ...rest]: string[], junk) {
  const copy = Array.isArray(object) ? [...object] : { ...object };
  copy[key!] = rest.length > 0 ? spoiled(object[key!], rest, junk) : junk;
  return JSON.parse(JSON.stringify(copy));
}

test('a Pod without a spec is invalid', () => {
  const object = { ...pod('a'), spec: undefined };
  expect(apiServer().send({ verb: 'create', kind: 'Pod', object, fieldManager: 'test' })).toMatchObject({ code: 422 });
});

test('a body with a field of the wrong type gets an answer, never an exception', () => {
  const spoiling = fc
    .constantFrom(...samples)
    .chain((sample) => fc.tuple(fc.constant(sample), fc.constantFrom(...pathsIn(sample))));
  const junk = fc.constantFrom<unknown>(undefined, null, 7, 'text', true, [], [null], [7], {}, { a: 7 });
  const property = fc.property(spoiling, junk, ([sample, path], value) => {
    const object = spoiled(sample, path, value);
    const target = { kind: kindOf(sample), key: keyOf(sample), fieldManager: 'test' };
    const apply = { verb: 'patch', ...target, patchType: 'apply', patch: object };
    const edits = [
      { verb: 'update', ...target, object },
      { ...apply, force: true },
      { ...apply, patchType: 'merge' },
    ];
    const changes = [
      ...edits,
      ...['status', 'scale'].flatMap((subresource) => edits.map((edit) => ({ ...edit, subresource }))),
    ];
    for (const first of [{ verb: 'create', ...target, object }, apply, { ...apply, patch: sample }]) {
      const api = apiServer();
      const replies = [first, ...((first as any).patch === sample ? changes : [])].map(api.send);
      for (const { code } of replies) expect([200, 201, 400, 404, 409, 422, 500]).toContain(code);
      api.send({ verb: 'delete', ...target });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

/** The value with one field removed, or one struct emptied, at every place that its type has. */
function* withHoles(value, type, within: string[] = []) {
  if (type.shape === 'list') for (const item of withHoles(value?.[0], type.item(), within)) yield [item];
  if (type.shape !== 'struct' || within.includes(type.type)) return;
  yield {};
  for (const [name, field] of type.fields()) {
    if (value?.[name] !== undefined) yield { ...value, [name]: undefined };
    for (const inner of withHoles(value?.[name], field, [...within, type.type])) yield { ...value, [name]: inner };
  }
}

test('a body that lacks any field gets an answer, never an exception', () => {
  const codes = new Set();
  for (const sample of samples) {
    const { apiVersion, kind } = sample;
    for (const body of withHoles(sample, typeOfKind(kindOf(sample)))) {
      const object = JSON.parse(JSON.stringify({ ...body, apiVersion, kind }));
      codes.add(apiServer().send({ verb: 'create', kind: kindOf(sample), object, fieldManager: 'test' }).code);
    }
  }
  expect([...codes]).toEqual(expect.arrayContaining([201, 422]));
});

test.each(['decode', 'amendErrors'])("a TypeError in the model's %s is never passed off as the client's", (policy) => {
  const broken = () => {
    throw new TypeError('a bug of the model');
  };
  const object = JSON.parse(JSON.stringify(pod('a')));
  const api = apiServer({ policies: { [policy]: broken } });
  expect(() => api.send({ verb: 'create', kind: 'Pod', object, fieldManager: 'test' })).toThrow('a bug of the model');
});
