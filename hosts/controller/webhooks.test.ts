import https from 'node:https';
import { json } from 'node:stream/consumers';
import * as k8s from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { always, simulate } from '../../library/index.ts';
import { files, note, NOTES, outcome } from '../testing.ts';

const configuration = (kind: string, path: string) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: `${kind}WebhookConfiguration`,
  metadata: { name: path },
  webhooks: [
    {
      name: `${path}.example.com`,
      clientConfig: { service: { namespace: 'default', name: 'operator', path: `/${path}` } },
      rules: [
        { operations: ['CREATE', 'UPDATE'], apiGroups: ['example.com'], apiVersions: ['v1'], resources: ['notes'] },
      ],
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
    },
  ],
});
const objects = [
  configuration('Mutating', 'mutate'),
  configuration('Validating', 'validate'),
  configuration('Validating', 'other'),
];

async function controller(config: k8s.KubeConfig) {
  const custom = config.makeApiClient(k8s.CustomObjectsApi);
  const server = https.createServer({ key: 'none', cert: 'none' }, async (request, response) => {
    if (request.url === '/other') return response.writeHead(404).end();
    const { object, operation } = ((await json(request)) as any).request;
    const patch = btoa(JSON.stringify([{ op: 'add', path: '/spec/length', value: object.spec.text.length }]));
    const { items } = await custom.listClusterCustomObject(NOTES);
    const isTwin = operation === 'CREATE' && items.some(({ spec }: any) => spec.text === object.spec.text);
    const answer =
      request.url === '/mutate' ? { allowed: true, patch } : { allowed: !isTwin, status: { message: 'a twin' } };
    return response.end(JSON.stringify({ response: answer }));
  });
  server.listen(9443);
  setInterval(() => void custom.listClusterCustomObject(NOTES).catch(() => {}), 60_000);
}

test('its mutations reach the input and later writes, and a webhook that it does not serve admits', async () => {
  const cluster = await simulate({ files, objects, controller, steps: [{ apply: note('three', 'b') }] });
  expect(cluster.list<any>('Note').map(({ spec }) => spec.length)).toEqual([3, 5]);
});

test('it refuses by what it reads from the cluster', async () => {
  await expect(simulate({ files, objects, controller, steps: [{ apply: note('one', 'b') }] })).rejects.toThrow(
    /"validate.example.com" denied the request: a twin/,
  );
});

test("the search's edits go through it, and none gets past while it restarts", async () => {
  const properties = [
    always(
      'counted',
      (_cluster, { actor, before, after }: any) =>
        actor !== 'user' || !before?.spec.length || !after || after.spec.length === after.spec.text.length,
      { anySpec: true },
    ),
  ];
  const options = {
    objects,
    properties,
    faults: ['resource-edit', 'restart'],
    only: ['no-crash'],
    steps: ['wait 2m', { apply: note('three') }],
  };
  expect(await outcome(controller, options)).toMatchObject({ verdict: 'pass' });
});
