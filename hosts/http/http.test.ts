import { expect, test } from 'vitest';
import { pod } from '../../model/testing.ts';
import { toHttp } from './client.ts';
import { requestFromHttp } from './server.ts';

const target = { kind: 'Pod', key: 'default/a' };
const filter = {
  namespace: 'default',
  fieldSelector: [{ field: 'status.phase', operator: '!=', value: 'Failed' }],
};

test.each<[string, any]>([
  ['GET /api/v1/nodes/a', { verb: 'get', kind: 'Node', key: 'a' }],
  ['GET /api/v1/namespaces/a/status', { verb: 'get', kind: 'Namespace', key: 'a', subresource: 'status' }],
  [
    'GET /apis/apps/v1/namespaces/n/deployments/a/scale',
    { verb: 'get', kind: 'Deployment', key: 'n/a', subresource: 'scale' },
  ],
  ['GET /api/v1/namespaces/default/pods?fieldSelector=status.phase%21%3DFailed', { verb: 'list', kind: 'Pod', filter }],
  ['GET /api/v1/pods?watch=true&resourceVersion=7', { verb: 'watch', kind: 'Pod', resourceVersion: '7' }],
  ['POST /api/v1/namespaces/default/pods', { verb: 'create', kind: 'Pod', object: pod('a') }],
  [
    'PUT /api/v1/namespaces/default/pods/a/status',
    { verb: 'update', ...target, object: pod('a'), subresource: 'status' },
  ],
  ['PATCH /api/v1/namespaces/default/pods/a', { verb: 'patch', ...target, patchType: 'strategic', patch: {} }],
  ['DELETE /api/v1/namespaces/default/pods/a', { verb: 'delete', ...target, options: { gracePeriodSeconds: 0 } }],
  ['POST /api/v1/namespaces/default/pods/a/binding', { verb: 'bind', ...target, node: 'node-1', uid: 'u' }],
  [
    'POST /api/v1/namespaces/default/pods/a/eviction',
    { verb: 'evict', ...target, options: { preconditions: { uid: 'u' } } },
  ],
])('%s is read back as the request that it spells', (line, request) => {
  const http = toHttp(request);
  expect(`${http.method} ${http.path}`).toBe(line);
  expect(requestFromHttp(http)).toMatchObject(request);
});

test.each([
  [404, { method: 'GET', path: '/apis/example.com/v1/widgets' }],
  [404, { method: 'GET', path: '/api/v1/namespaces/default/pods/a/log' }],
  [400, { method: 'GET', path: '/api/v1/pods?labelSelector=a+in+b' }],
  [400, { method: 'POST', path: '/api/v1/namespaces/default/pods', body: [] }],
  [400, { method: 'POST', path: '/api/v1/namespaces/other/pods', body: pod('a') }],
  [400, { method: 'POST', path: '/api/v1/nodes', body: { metadata: { name: 'a' }, status: { conditions: 7 } } }],
  [405, { method: 'DELETE', path: '/api/v1/namespaces/default/pods' }],
  [415, { method: 'PATCH', path: '/api/v1/nodes/a', contentType: 'application/json' }],
])('%i for %j', (code, http) => {
  expect(requestFromHttp(http)).toMatchObject({ ok: false, code });
});
