import { request as httpsRequest } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { toHttp } from '../hosts/http/client.ts';
import { send } from '../model/client/cluster.ts';
import { boot, node, pod } from '../model/testing.ts';
import { withControlPlane } from './control-plane.ts';

const lease = (name) => ({
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  metadata: { name, namespace: 'kube-node-lease' },
  spec: {},
});
const create = (object) => ({ verb: 'create', kind: object.kind, object });
const patch = (kind, key, body, subresource?) => ({
  verb: 'patch',
  kind,
  key,
  patchType: 'merge',
  patch: body,
  subresource,
});
const label = (key) => ({ metadata: { labels: { [key]: 'x' } } });

const SET_UP = ['a', 'b'].flatMap((name) => [create(node(name)), create(pod(name, { nodeName: name }))]);
const OF_KUBELET_A = [
  ...['a', 'b'].flatMap((name) => [
    patch('Node', name, label('topology.kubernetes.io/zone')),
    patch('Node', name, label('node-role.kubernetes.io/admin')),
    patch('Node', name, { spec: { taints: [{ key: 'mine', effect: 'NoSchedule' }] } }),
    patch('Pod', `default/${name}`, { status: { phase: 'Running' } }, 'status'),
    patch('Pod', `default/${name}`, label('tier'), 'status'),
    patch('Pod', `default/${name}`, label('tier')),
    create(lease(name)),
    { verb: 'evict', kind: 'Pod', key: `default/${name}` },
    { verb: 'delete', kind: 'Pod', key: `default/${name}` },
  ]),
  create(pod('c', { nodeName: 'a' })),
];

/** The group system:masters leaves RBAC out of it. */
function asKubelet({ endpoint, client }, request): Promise<number | undefined> {
  const { method, path, contentType, body } = toHttp(request, client.kinds);
  const headers = {
    authorization: `Bearer ${endpoint.token}`,
    'impersonate-user': 'system:node:a',
    'impersonate-group': ['system:nodes', 'system:masters'],
    'content-type': contentType ?? 'application/json',
  };
  const payload = body === undefined ? '' : JSON.stringify(body);
  const options = { method, headers: { ...headers, 'content-length': payload.length }, ca: endpoint.certificate };
  return new Promise((resolve, reject) =>
    httpsRequest(endpoint.server + path, options, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(payload),
  );
}

test('a real server refuses a kubelet what the model refuses it', async () => {
  const world = boot([], { settings: { 'enable-admission-plugins': 'NodeRestriction' } });
  for (const request of SET_UP) send(world, 'user', request as any);
  const model = OF_KUBELET_A.map((request) => send(world, 'kubelet/a', request as any).code);
  expect(model).toEqual(expect.arrayContaining([200, 201, 403]));

  const flags = { 'kube-apiserver': ['--enable-admission-plugins=NodeRestriction'] };
  await withControlPlane({ components: [], flags }, async (plane) => {
    for (const request of SET_UP) await plane.client.send(request as any);
    // The plugin reads a cache of pods.
    await sleep(1000);
    const real: unknown[] = [];
    for (const request of OF_KUBELET_A) real.push(await asKubelet(plane, request));
    expect(real).toEqual(model);
  });
});
