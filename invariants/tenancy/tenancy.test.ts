import { expect, test } from 'vitest';
import { loadScenario } from '../../manifests/load.ts';
import { recount } from '../../model/objects/quota.ts';
import { pod, workload } from '../../model/testing.ts';
import { search } from '../../catalogue/testing.ts';

const core = (kind, name, body = {}, namespace = 'default') => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, namespace },
  ...body,
});
const sound = (name) => `${import.meta.dirname}/../../catalogue/scenarios/sound/${name}.yaml`;

/** What a run in which nothing goes wrong finds, in a sound scenario or in objects. */
function findings(input, { lines = undefined, set = undefined, broken = {} }: any = {}) {
  const inputs = typeof input === 'string' ? [sound(input)] : [{ text: JSON.stringify(input) }];
  const steps = lines?.map((line) => ({ do: line }));
  return search(loadScenario(inputs, { ...(steps && { steps }), ...(set && { set }) }).scenario, { runs: 1, broken });
}
const causes = async (...given: Parameters<typeof findings>) =>
  (await findings(...given)).map(({ property, cause }) => `${property} ${cause}`);

const blindToSecrets = (quota, served, list, now) =>
  recount(quota, served, (kind) => (kind === 'Secret' ? [] : list(kind)), now);

test.each([
  ['quota-converges status-untrue', 'tenants', { quota: { recount: blindToSecrets } }],
  ['namespace-deletes contents-left', 'tenants', { namespace: { waitsFor: () => false } }],
  ['default-account-exists missing', 'tenants', { serviceAccount: { lacksAccount: () => false } }],
  ['cluster-info-signed stale-signature', 'bootstrap', { signer: { dropsSignatures: false } }],
  ['tokens-expire early', 'bootstrap', { tokenCleaner: { expiryOf: () => 0 } }],
  ['tokens-expire kept', 'bootstrap', { tokenCleaner: { expiryOf: () => Infinity } }],
  ['node-ttls-agree wrong-ttl', 'bootstrap', { ttl: { nextBand: (band) => band + 1 } }],
])('a broken controller trips %s', async (cause, name, broken) => {
  expect(await causes(name, { broken })).toContain(cause);
});

test('a token that outlives its account is found', async () => {
  const lines = ['delete serviceaccount robot -n shop'];
  expect(await causes('tenants', { lines })).toEqual([]);
  expect(await causes('tenants', { lines, broken: { token: { deletesOrphans: false } } })).toEqual([
    'tokens-match-accounts orphaned',
  ]);
});

const guest = { ...pod('web'), metadata: { name: 'web', namespace: 'shop' } };

test('a finalizer excuses a namespace that stays, and a pod on a dead node does not', async () => {
  const held = { ...guest, metadata: { ...guest.metadata, finalizers: ['example.com/hold'] } };
  expect(await causes([held], { lines: ['delete ns shop'] })).toEqual([]);
  const [found] = await findings([{ ...guest, spec: { ...guest.spec, nodeName: 'node-1' } }], {
    lines: ['poweroff node-1', 'delete ns shop'],
  });
  expect(found.message).toBe(
    'Namespace shop stays Terminating: Pod shop/web stays Terminating on node-1, which is powered off.',
  );
});

const quota = (hard) => core('ResourceQuota', 'team', { spec: { hard } });
const range = (item) => core('LimitRange', 'bounds', { spec: { limits: [{ type: 'Container', ...item }] } });
const web = (options = {}) => workload('Deployment', 'web', { replicas: 2 }, options);

const claim = {
  metadata: { name: 'data' },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};
const db = workload('StatefulSet', 'db', { replicas: 2, volumeClaimTemplates: [claim] });

test.each([
  [[quota({ 'requests.storage': '1Gi' }), db], '"data-db-1" is forbidden: exceeded quota', 'Raise ResourceQuota team'],
  [[quota({ pods: 1 }), web()], 'exceeded quota: team', 'Raise ResourceQuota team'],
  [[quota({ cpu: 1 }), web()], 'must specify cpu for: main', 'that ResourceQuota team counts, or add a LimitRange'],
  [[range({ min: { cpu: 1 } }), web({ cpu: '100m' })], 'minimum cpu usage', 'within the bounds of LimitRange bounds'],
  [[range({ default: { cpu: 1 } }), web({ cpu: '2' })], 'the default of LimitRange bounds', 'a limit of its own'],
])('a refused workload is told what refuses it: %#', async (objects, message, remedy) => {
  expect(await findings(objects)).toMatchObject([
    { message: expect.stringContaining(message), remedy: expect.stringContaining(remedy) },
  ]);
});

test('a rollout that has no room to surge names the quota', async () => {
  const [found] = await findings([quota({ pods: 2 }), web()], { lines: ['rollout restart deploy/web'] });
  expect(found.property).toBe('rollout-completes');
  expect(found.remedy).toContain('make room for 1 more pod in ResourceQuota team');
});

test('a missing account refuses pods only when nothing is assumed', async () => {
  const objects = [web({ serviceAccountName: 'robot' })];
  expect(await findings(objects)).toEqual([]);
  const [found] = await findings(objects, { set: { 'assume-missing': 'false' } });
  expect(found.remedy).toContain('Create ServiceAccount robot');
});

test("the assumed nodes have room for a LimitRange's defaults", async () => {
  expect(await findings([range({ default: { cpu: 6 } }), web()])).toEqual([]);
});

test('an object of the input that admission refuses is reported', async () => {
  expect(await causes([quota({ pods: 1 }), pod('a'), pod('b')])).toEqual(['input-admitted create-refused']);
  const [found] = await findings([guest], { set: { 'assume-missing': 'false' } });
  expect(found.remedy).toBe('Add Namespace shop to the input.');
});
