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
const onWarning = () => {};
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
    const fault = object.spec.text === 'bad' ? 'a bad text' : isTwin && 'a twin';
    const answer =
      request.url === '/mutate' ? { allowed: true, patch } : { allowed: !fault, status: { message: fault } };
    return response.end(JSON.stringify({ response: answer }));
  });
  server.listen(9443);
  setInterval(() => void custom.listClusterCustomObject(NOTES).catch(() => {}), 60_000);
}

test('its mutations reach the input and later writes, and a webhook that it does not serve admits', async () => {
  const cluster = await simulate({ files, objects, controller, onWarning, steps: [{ apply: note('three', 'b') }] });
  expect(cluster.list<any>('Note').map(({ spec }) => spec.length)).toEqual([3, 5]);
});

test('it refuses by what it reads from the cluster', async () => {
  await expect(
    simulate({ files, objects, controller, onWarning, steps: [{ apply: note('one', 'b') }] }),
  ).rejects.toThrow(/"validate.example.com" denied the request: a twin/);
});

test('a custom resource of the input that it denies is bad input, and one that it takes for its own twin a warning', async () => {
  await expect(simulate({ files, objects: [...objects, note('bad', 'b')], controller, onWarning })).rejects.toThrow(
    /denies Note b of the input: .*a bad text/,
  );
  const warnings: string[] = [];
  await simulate({ files, objects, controller, onWarning: (message) => warnings.push(message) });
  expect(warnings).toContainEqual(expect.stringMatching(/may deny Note a of the input: .*a twin/));
});

test('a deletion that it was taken to admit, and never did, excuses what is left', async () => {
  const [rules, [webhook]] = [[{ ...objects[0]!.webhooks[0]!.rules[0], operations: ['DELETE'] }], objects[0]!.webhooks];
  const slow = (allowed: boolean) => async (config: k8s.KubeConfig) => {
    https
      .createServer({}, (_request, response) => {
        setTimeout(() => response.end(JSON.stringify({ response: { allowed } })), 2000);
      })
      .listen(9443);
    const { items } = await config.makeApiClient(k8s.CustomObjectsApi).listClusterCustomObject(NOTES);
    for (const { metadata } of items) {
      const body = { metadata: { name: `copy-of-${metadata.name}` } };
      await config.makeApiClient(k8s.CoreV1Api).createNamespacedConfigMap({ namespace: 'default', body });
    }
  };
  const options = {
    objects: [{ ...objects[0], webhooks: [{ ...webhook, rules }] }],
    steps: ['delete note/a'],
    only: ['nothing-outlives-owner'],
    runs: 1,
    maxFaults: 0,
    onWarning,
  };
  expect(await outcome(slow(true), options)).toMatchObject({ verdict: 'violation' });
  expect((await outcome(slow(false), options)).report).toContain('deferred-reviews-admit');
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
    onWarning,
    faults: ['resource-edit', 'restart'],
    only: ['no-crash'],
    steps: ['wait 2m', { apply: note('three') }],
  };
  expect(await outcome(controller, options)).toMatchObject({ verdict: 'pass' });
});
