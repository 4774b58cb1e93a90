import crypto from 'node:crypto';
import { createServer } from 'node:http';
import { readFile } from 'node:fs/promises';
import { inspect, promisify } from 'node:util';
import * as k8s from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { eventually, simulate } from '../../library/index.ts';
import { kubeweave, scratch } from '../../cli/testing.ts';
import { broken, files, note, NOTES, outcome, testdata } from '../testing.ts';

const namespace = 'default';
const PATH = '/apis/example.com/v1/notes';
const listNotes = (config: k8s.KubeConfig) => config.makeApiClient(k8s.CustomObjectsApi).listClusterCustomObject(NOTES);

/** Runs `code` in a process that then stays up, and gives what it returned. */
async function inModel(code: (config: k8s.KubeConfig) => Promise<unknown>, steps: string[] = []) {
  let result: unknown = 'unfinished';
  const controller = async (config: k8s.KubeConfig) => {
    createServer().listen(0, '127.0.0.1');
    await listNotes(config);
    result = await code(config);
  };
  await simulate({ files, controller, steps });
  return result;
}

test('typed APIs get real objects, errors and status codes', async () => {
  const result = await inModel(async (config) => {
    const core = config.makeApiClient(k8s.CoreV1Api);
    const code = (error: any) => error instanceof k8s.ApiException && `${error.code} ${JSON.parse(error.body).reason}`;
    const body = { metadata: { name: 'a' } };
    const made = await core.createNamespacedConfigMap({ namespace, body });
    await core.replaceNamespacedConfigMap({ namespace, name: 'a', body: { ...made, data: { a: 'b' } } });
    await core.createNamespacedConfigMap({ namespace, body: { metadata: { name: 'b' } }, dryRun: 'All' });
    const answers = [
      made.metadata?.creationTimestamp?.getUTCFullYear(),
      await core.createNamespacedConfigMap({ namespace, body }).catch(code),
      await core.replaceNamespacedConfigMap({ namespace, name: 'a', body: made }).catch(code),
      await core.readNamespacedConfigMap({ namespace, name: 'b' }).catch(code),
      (
        await config
          .makeApiClient(k8s.VersionApi)
          .getCode()
          .catch((error) => error)
      ).minor,
    ];
    await core.deleteCollectionNamespacedConfigMap({ namespace });
    return [...answers, (await core.listNamespacedConfigMap({ namespace })).items];
  });
  expect(result).toEqual([2026, '409 AlreadyExists', '409 Conflict', '404 NotFound', '34', []]);
});

test('KubernetesObjectApi discovers custom kinds, and applies', async () => {
  const result = await inModel(async (config) => {
    const objects = k8s.KubernetesObjectApi.makeApiClient(config);
    await objects.patch(note('new', 'b'), undefined, undefined, 'test', true, k8s.PatchStrategy.ServerSideApply);
    return (await objects.list('example.com/v1', 'Note')).items.map((each: any) => each.spec.text);
  });
  expect(result).toEqual(['one', 'new']);
});

test('OpenAPI 2 has the paths from which a client can build its methods', async () => {
  const { paths }: any = await inModel(async (config) =>
    (await fetch(`${config.getCurrentCluster()?.server}/openapi/v2`)).json(),
  );
  const methods = (path: string) => Object.keys(paths[path]).sort();
  expect(methods('/api/v1/namespaces')).toEqual(['get', 'post']);
  expect(methods('/api/v1/namespaces/{namespace}/pods/{name}/eviction')).toEqual(['post']);
  expect(methods('/apis/example.com/v1/namespaces/{namespace}/notes/{name}')).toEqual([
    'delete',
    'get',
    'patch',
    'put',
  ]);
  expect(paths['/apis/example.com/v1/watch/notes']).toEqual({ get: { 'x-kubernetes-action': 'watch' } });
});

test('two watches of one kind each get their events', async () => {
  const seen: string[] = [];
  const controller = async (config: k8s.KubeConfig) => {
    seen.length = 0;
    for (const labelSelector of ['', 'big'])
      await new k8s.Watch(config).watch(
        PATH,
        { labelSelector },
        (type) => seen.push(`${labelSelector} ${type}`),
        () => {},
      );
  };
  await simulate({ files, controller, steps: ['label note/a big=yes', 'delete note/a'] });
  expect(seen.sort()).toEqual([' ADDED', ' DELETED', ' MODIFIED', 'big ADDED', 'big DELETED']);
});

test('a broken watch ends with 410, and a port keeps the deaf process alive', async () => {
  const codes = new Set();
  const controller = (config: k8s.KubeConfig) => {
    createServer((_request, response) => response.end('ok')).listen(0, '127.0.0.1');
    return new k8s.Watch(config).watch(
      PATH,
      {},
      (type, object) => type === 'ERROR' && codes.add(object.code),
      () => {},
    );
  };
  expect(await broken(controller, { faults: ['watch-break'] })).toEqual(['no-hang']);
  expect([...codes]).toEqual([410]);
});

test('a deaf process that fails its liveness probe is restarted', async () => {
  const controller = (config: k8s.KubeConfig) => {
    let status = 200;
    createServer(({ url }, response) => response.writeHead(url === '/healthz' ? status : 404).end()).listen(
      0,
      '127.0.0.1',
    );
    return new k8s.Watch(config).watch(
      PATH,
      {},
      () => {},
      () => (status = 503),
    );
  };
  expect(await broken(controller, { faults: ['watch-break'], runs: 8 })).toEqual([]);
});

test('timers and the date follow the run, and real file work is waited for', async () => {
  const result = await inModel(async () => {
    const began = Date.now();
    await readFile(files);
    await new Promise((resolve) => setTimeout(resolve, 3_600_000));
    return [Date.now() - began, new Date().toISOString().slice(0, 16)];
  }, ['wait 2h']);
  expect(result).toEqual([3_600_000, '2026-01-01T01:00']);
});

test('each run gets the same keys and random bytes, and each request other ones', async () => {
  const draw = async () => {
    const pairs = [crypto.generateKeyPairSync('ed25519'), await promisify(crypto.generateKeyPair)('ed25519')];
    const key = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, true, ['encrypt']);
    return [
      ...pairs.map(({ publicKey }) => publicKey.export({ format: 'jwk' }).x),
      (await crypto.subtle.exportKey('jwk', key)).k,
      crypto.randomFillSync(Buffer.alloc(8), 2, 4).toString('hex'),
    ];
  };
  const first = (await inModel(draw)) as string[];
  expect(await inModel(draw)).toEqual(first);
  expect(first[0]).not.toBe(first[1]);
  expect(first[3]).toMatch(/^0000(?!0{8})\w{8}0000$/);
});

test('nothing of the run can be reached from a promise or a timer, which code may clone or log', async () => {
  const shown = await inModel(async () => inspect([Promise.resolve(), setTimeout(() => {})], { depth: 6 }));
  expect(shown).not.toMatch(/Guest|world/);
});

test('a watchdog that wakes from a long sleep finds that the server has ended the watch on time', async () => {
  let oldest = 0;
  const controller = (config: k8s.KubeConfig) => {
    let opened = Date.now();
    setInterval(() => (oldest = Math.max(oldest, Date.now() - opened)), 40_000);
    const open = async () => {
      await new k8s.Watch(config).watch(PATH, { timeoutSeconds: 60 }, () => {}, open);
      opened = Date.now();
    };
    return open();
  };
  await simulate({ files, controller, steps: ['wait 2h', 'label note/a big=yes', 'wait 1m'] });
  expect(oldest).toBe(60_000);
});

test('a controller that reads none of the custom resources is warned of', async () => {
  const warnings: string[] = [];
  const controller = (config: k8s.KubeConfig) => config.makeApiClient(k8s.CoreV1Api).listNode();
  await simulate({ files, controller, onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringMatching(/reads none .*Note.example.com/)]);
});

test('the discovery of a group that the input lacks is warned of', async () => {
  const warnings: string[] = [];
  const controller = async (config: k8s.KubeConfig) => {
    await listNotes(config);
    await k8s.KubernetesObjectApi.makeApiClient(config)
      .list('other.example.com/v1', 'Thing')
      .catch(() => {});
  };
  await simulate({ files, controller, onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringContaining('the kinds of other.example.com/v1')]);
});

test.each([
  ['a rejection', () => void Promise.reject(new RangeError('late'))],
  ['an error in a timer', () => setTimeout(() => new Array(-1), 10)],
  ['an error in a tick', () => process.nextTick(() => new Array(-1))],
])('%s that nothing catches is a finding with its stack', async (_what, fail) => {
  const { violations, report } = await outcome((config) => listNotes(config).then(fail), {
    runs: 1,
    only: ['no-crash'],
  });
  expect(violations).toMatchObject([{ property: 'no-crash', message: expect.stringContaining('RangeError') }]);
  expect(report).toMatch(/at .*client-node\.test\.ts:\d+/);
});

test('a process that fails at every start is a crash loop', async () => {
  const controller = (config) => listNotes(config).then(() => (console.error('no licence'), process.exit(2)));
  const { violations } = await outcome(controller, { runs: 1 });
  expect(violations).toMatchObject([
    { property: 'no-crash', message: expect.stringMatching(/status 2 .* no licence/) },
  ]);
});

test('a resource that it reads by name at its start is its configuration, and is not deleted', async () => {
  const controller = async (config: k8s.KubeConfig) => {
    await config.makeApiClient(k8s.CustomObjectsApi).getNamespacedCustomObject({ ...NOTES, namespace, name: 'a' });
    await k8s.makeInformer(config, PATH, () => listNotes(config)).start();
  };
  expect(await broken(controller, { faults: ['resource-delete', 'restart'], runs: 12 })).toEqual([]);
});

test("a long interval is the controller's resync, and a short one is its way of working", async () => {
  const polling = (period: number) => (config: k8s.KubeConfig) => {
    const core = config.makeApiClient(k8s.CoreV1Api);
    const create = () =>
      core.createNamespacedConfigMap({ namespace, body: { metadata: { name: 'a' } } }).catch(() => {});
    setInterval(create, period);
    return k8s.makeInformer(config, PATH, () => listNotes(config)).start();
  };
  const options = { runs: 1, properties: [eventually('made', (cluster) => !!cluster.get('ConfigMap', 'a'))] };
  expect(await broken(polling(600_000), options)).toEqual(['no-lost-wakeup']);
  expect(await broken(polling(500), options)).toEqual([]);
});

test('an entry file passes under faults, and each start has fresh modules', async () => {
  const listeners = process.listenerCount('SIGTERM');
  const fresh = eventually('fresh', (cluster) => cluster.get<any>('ConfigMap', 'a').data.life === '1');
  const options = { steps: [{ apply: note('two') }], properties: [fresh], runs: 25 };
  expect(await outcome(testdata('operator.ts'), options)).toMatchObject({ verdict: 'pass', undecided: 0 });
  expect(process.listenerCount('SIGTERM')).toBe(listeners);
});

test('a file outside any project finds the libraries, and its trace replays against the mended code', async () => {
  const { file, out } = scratch();
  const source = (body: string) =>
    `import { defineController } from 'kubeweave';\nexport default defineController({ for: 'Note',\n  async reconcile(key: any) { ${body} } });`;
  const controller = file('controller.ts', source('key.no.such;'));
  const found = await kubeweave(['check', files, '--controller', controller, '--runs', '1', '--out', out]);
  expect(found).toMatchObject({ status: 1, stdout: expect.stringMatching(/controller\.ts:3:/) });
  expect((await kubeweave(['replay', `${out}/no-crash.json`, '--controller', controller])).status).toBe(1);
  file('controller.ts', source(''));
  expect((await kubeweave(['replay', `${out}/no-crash.json`, '--controller', controller])).status).toBe(0);
});

test('a CommonJS program runs, also when a Scenario names it', async () => {
  const { file } = scratch();
  file(
    'main.js',
    `const k8s = require('@kubernetes/client-node');
    if (require.main === module) {
      const config = new k8s.KubeConfig();
      config.loadFromCluster();
      const namespace = require('fs').readFileSync('/var/run/secrets/kubernetes.io/serviceaccount/namespace', 'utf8');
      config.makeApiClient(k8s.CoreV1Api).createNamespacedSecret({ namespace, body: { metadata: { name: require('path').basename(__filename) } } }).catch(() => {});
    }`,
  );
  const scenario = file('scenario.yaml', {
    apiVersion: 'kubeweave/v1',
    kind: 'Scenario',
    spec: { controller: 'main.js', steps: [{ do: 'label secret/main.js seen=yes' }] },
  });
  expect((await simulate({ files: scenario })).get('Secret', 'main.js')?.metadata.labels).toEqual({ seen: 'yes' });
});

test('a file that is missing or does not compile is named', async () => {
  const { file, folder } = scratch();
  await expect(outcome(`${folder}/none.ts`)).rejects.toThrow(/there is no file .*none\.ts/);
  await expect(outcome(file('bad.ts', '\nconst = 1;'))).rejects.toThrow(/bad\.ts:2: /);
});
