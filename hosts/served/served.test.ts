import { existsSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { kubeweave, scratch, web } from '../../cli/testing.ts';
import { loadScenario } from '../../manifests/load.ts';
import { IN_CODE } from '../../model/environment/scenario.ts';
import { serveScenario } from './server.ts';

const PODS = '/api/v1/namespaces/default/pods';
const DEPLOYMENTS = '/apis/apps/v1/namespaces/default/deployments';
const PATIENCE = { timeout: 20_000 };

async function cluster(objects: object[] = [], options = {}) {
  const { scenario } = loadScenario(objects.length > 0 ? [{ objects }] : [], { ...options, controller: IN_CODE });
  const served = await serveScenario(scenario, { onWarning: () => {} });
  onTestFinished(served.close);
  const { server, certificate: ca, token } = served.access;
  const open = (method, path, body?, authorization = `Bearer ${token}`) =>
    new Promise<any>((resolve, reject) =>
      request(server + path, { method, ca, headers: { authorization } }, resolve)
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body),
    );
  const ask = async (...args: Parameters<typeof open>) => (await json(await open(...args))) as any;
  return { open, ask };
}

test('a watch sees a Deployment get its pods, and lose them to the garbage collector', async () => {
  const { open, ask } = await cluster();
  const events: string[] = [];
  createInterface(await open('GET', `${PODS}?watch=true`))
    .on('line', (line) => events.push(`${JSON.parse(line).type} ${JSON.parse(line).object.status.phase}`))
    .on('error', () => {});
  await ask('POST', DEPLOYMENTS, web());
  await vi.waitFor(() => expect(events).toContain('MODIFIED Running'), PATIENCE);
  await ask('DELETE', `${DEPLOYMENTS}/web`);
  await vi.waitFor(() => expect(events.at(-1)).toMatch(/^DELETED/), PATIENCE);
  expect(events[0]).toBe('ADDED Pending');
});

test('the children of a kind that a client defines are collected', async () => {
  const { ask } = await cluster();
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  await ask('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: 'sites.example.com' },
    spec: { group: 'example.com', scope: 'Namespaced', names: { plural: 'sites', kind: 'Site' }, versions },
  });
  const sites = '/apis/example.com/v1/namespaces/default/sites';
  const type = { apiVersion: 'example.com/v1', kind: 'Site' };
  const { metadata } = await ask('POST', sites, { ...type, metadata: { name: 'shop' } });
  const ownerReferences = [{ ...type, name: 'shop', uid: metadata.uid }];
  await ask('POST', DEPLOYMENTS, { ...web(), metadata: { name: 'web', ownerReferences } });
  await vi.waitFor(async () => expect((await ask('GET', PODS)).items).toHaveLength(1), PATIENCE);
  await ask('DELETE', `${sites}/shop`);
  await vi.waitFor(async () => expect((await ask('GET', DEPLOYMENTS)).items).toEqual([]), PATIENCE);
});

test("the input's steps are taken, and its timers fire by the real clock", async () => {
  const { ask } = await cluster([web()], { steps: [{ do: 'wait 1s' }, { do: 'scale deploy/web --replicas=2' }] });
  await vi.waitFor(async () => expect((await ask('GET', PODS)).items).toHaveLength(2), PATIENCE);
  const [first, second] = (await ask('GET', PODS)).items.map(({ metadata }) => Date.parse(metadata.creationTimestamp));
  expect(Math.abs(second - first)).toBeGreaterThanOrEqual(1000);
});

test('what a real server refuses is refused, and the cluster goes on', async () => {
  const { ask } = await cluster();
  expect((await ask('GET', PODS, undefined, 'Bearer guess')).code).toBe(401);
  expect((await ask('POST', DEPLOYMENTS, '{"cut')).code).toBe(400);
  expect((await ask('POST', DEPLOYMENTS, ' '.repeat(4 << 20))).code).toBe(413);
  expect((await ask('POST', DEPLOYMENTS.replace('default', 'absent'), web())).code).toBe(404);
  expect((await ask('POST', DEPLOYMENTS, web())).kind).toBe('Deployment');
});

test('--exec gets a kubeconfig that only its user can read, and gives the exit status', async () => {
  const { file, folder } = scratch();
  const [kubeconfig, copy] = [join(folder, 'kubeconfig'), join(folder, 'copy')];
  const script = file(
    'copy.cjs',
    'require("fs").copyFileSync(process.env.KUBECONFIG, process.argv[2]); process.exit(7)',
  );
  const { status } = await kubeweave([
    'serve',
    '--kubeconfig',
    kubeconfig,
    '--exec',
    `'${process.execPath}' ${script} ${copy}`,
  ]);
  expect(status).toBe(7);
  expect(readFileSync(copy, 'utf8')).toContain('server: https://127.0.0.1:');
  expect(statSync(copy).mode & 0o077).toBe(0);
  expect(existsSync(kubeconfig)).toBe(false);
});

test("another cluster's kubeconfig is left as it is", async () => {
  const text = 'clusters: [{ name: production }]';
  const kubeconfig = scratch().file('config', text);
  const { status, stderr } = await kubeweave(['serve', '--kubeconfig', kubeconfig]);
  expect([status, stderr, readFileSync(kubeconfig, 'utf8')]).toEqual([
    2,
    expect.stringContaining('is not replaced'),
    text,
  ]);
});
