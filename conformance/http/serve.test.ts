// What the generated requests cannot show, as each is alone and changes nothing.
import { expect, test } from 'vitest';
import { PATCH_TYPES } from '../../hosts/http/http.ts';
import { FIELD_RULES } from '../../model/kinds/validation/fields/index.ts';
import { structs } from '../../model/objects/schema/structs.ts';
import { changes } from '../../model/releases/changes.ts';
import { FINER_GATED_FIELDS, finerChanges } from '../../model/releases/finer-changes.ts';
import { modelWith } from './compare.ts';
import { json, samplesFor } from './requests.ts';

const MAPS = '/api/v1/namespaces/default/configmaps';

function server(...names: string[]) {
  const { http } = modelWith('1.34', []);
  const ask = (method, path, body?, type?): any => http(json(method, path, body, type));
  const create = (name) => ask('POST', MAPS, { metadata: { name } }).body;
  return { http, ask, create, made: names.map(create) };
}
const namesIn = ({ items }) => items.map(({ metadata }) => metadata.name);
const summary = (events) => events.map(({ type, object }) => `${type} ${object.metadata.name ?? ''}`.trim());

test('the pages of a list are of one revision', () => {
  const { ask, create } = server('a', 'b', 'c');
  const first = ask('GET', `${MAPS}?limit=2`).body;
  expect([namesIn(first), first.metadata.remainingItemCount]).toEqual([['a', 'b'], 1]);
  create('d');
  ask('DELETE', `${MAPS}/c`);
  const second = ask('GET', `${MAPS}?limit=2&continue=${first.metadata.continue}`).body;
  expect([namesIn(second), second.metadata]).toEqual([['c'], { resourceVersion: first.metadata.resourceVersion }]);
});

test('a watch-list sends what there is and marks its end, and a time-out brings a last bookmark', () => {
  const { ask, made } = server('a', 'b');
  const options = 'watch=1&allowWatchBookmarks=true';
  const listed = ask('GET', `${MAPS}?${options}&sendInitialEvents=true&resourceVersionMatch=NotOlderThan`).body;
  expect(summary(listed)).toEqual(['ADDED a', 'ADDED b', 'BOOKMARK']);
  const { resourceVersion } = made[1].metadata;
  expect(listed[2].object.metadata).toEqual({ resourceVersion, annotations: { 'k8s.io/initial-events-end': 'true' } });
  const resumed = ask('GET', `${MAPS}?${options}&timeoutSeconds=5&resourceVersion=${made[0].metadata.resourceVersion}`);
  expect(summary(resumed.body)).toEqual(['ADDED b', 'BOOKMARK']);
});

test('a collection is deleted, but not in a dry run', () => {
  const { ask } = server('a', 'b');
  expect(namesIn(ask('DELETE', `${MAPS}?dryRun=All`).body)).toEqual(['a', 'b']);
  expect(namesIn(ask('DELETE', `${MAPS}?fieldSelector=metadata.name%3Da`).body)).toEqual(['a']);
  expect(namesIn(ask('GET', MAPS).body)).toEqual(['b']);
});

test('a definition is established in a write of its own, after its reply', () => {
  const { ask } = server();
  const { object, collection } = samplesFor('1.34').find(
    ({ object }) => object.kind === 'CustomResourceDefinition',
  ) as any;
  const made = ask('POST', collection, object).body;
  expect(made.status).toEqual({ conditions: null, acceptedNames: { kind: '', plural: '' }, storedVersions: ['v1'] });
  const [event] = ask('GET', `${collection}?watch=1&resourceVersion=${made.metadata.resourceVersion}`).body;
  expect(event.object.status.conditions.map(({ type }) => type)).toEqual(['NamesAccepted', 'Established']);
  expect(ask('PUT', `${collection}/${made.metadata.name}`, made).code).toBe(409);
});

test("the API server's own Service has its endpoints", () => {
  const slice = server().ask('GET', '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes').body;
  expect([slice.endpoints[0].conditions.ready, slice.ports[0].name]).toEqual([true, 'https']);
});

test('writing back what was read changes nothing, in any version', () => {
  const { ask } = server();
  const path = (version) => `/apis/autoscaling/${version}/namespaces/default/horizontalpodautoscalers`;
  const memory = {
    type: 'Resource',
    resource: { name: 'memory', target: { type: 'AverageValue', averageValue: '1Gi' } },
  };
  const spec = {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'a' },
    maxReplicas: 3,
    metrics: [memory],
    behavior: {},
  };
  const made = ask('POST', path('v2'), { metadata: { name: 'a' }, spec }).body;
  for (const version of ['v1', 'v2']) {
    const read = ask('GET', `${path(version)}/a`).body;
    expect(ask('PUT', `${path(version)}/a`, read).body.metadata.resourceVersion).toBe(made.metadata.resourceVersion);
  }
  ask('PATCH', `${path('v1')}/a`, { spec: { targetCPUUtilizationPercentage: 30 } }, PATCH_TYPES.merge);
  expect(ask('GET', `${path('v2')}/a`).body.spec.metrics).toMatchObject([
    memory,
    { resource: { target: { averageUtilization: 30 } } },
  ]);
});

test('a requested token is of its account, and no other token passes a review', () => {
  const { ask } = server();
  const request = (name) => ask('POST', `/api/v1/namespaces/default/serviceaccounts/${name}/token`, { spec: {} });
  const review = (token) => ask('POST', '/apis/authentication.k8s.io/v1/tokenreviews', { spec: { token } }).body.status;
  expect(request('missing').code).toBe(404);
  expect(review(request('default').body.status.token).user.username).toBe('system:serviceaccount:default:default');
  expect(review('a.b.c').authenticated).toBeUndefined();
});

test('a Table has the columns of the kind', () => {
  const accept = 'application/json;as=Table;v=v1;g=meta.k8s.io,application/json';
  const { columnDefinitions, rows } = server().http({ method: 'GET', path: '/api/v1/namespaces/default', accept })
    .body as any;
  expect([columnDefinitions.map(({ name }) => name), rows[0].cells]).toEqual([
    ['Name', 'Status', 'Age'],
    ['default', 'Active', '0s'],
  ]);
});

test('each rule of a field names a place in the schema', () => {
  const isKnown = (place) =>
    place in structs || place.replace(/.*\./, '') in JSON.parse(structs[place.replace(/\.\w+$/, '')] ?? '{}');
  const gated = [...changes, ...finerChanges].flatMap(({ finerFields = [] }) => finerFields);
  expect([...FIELD_RULES.keys(), ...gated, ...FINER_GATED_FIELDS].filter((place) => !isKnown(place))).toEqual([]);
});
