import { expect, test } from 'vitest';
import { builtInKinds } from '../../model/objects/kinds.ts';
import { pod } from '../../model/testing.ts';
import { toHttp } from './client.ts';
import { requestFromHttp } from './requests.ts';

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
  expect(requestFromHttp(http, builtInKinds)).toMatchObject(request);
});
