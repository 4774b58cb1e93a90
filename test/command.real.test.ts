// --command with programs in Go and Python, and with upstream's own controller manager. `npm run bench:binaries` goes further.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildGo, MISTAKES, OPERATOR, PATH, SITES, UPSTREAM, withUpstream } from '../bench/subjects.ts';
import { scratch } from '../cli/testing.ts';
import { scaled } from '../conformance/testing.ts';
import { start } from './testing.ts';

const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
let operator: string;

beforeAll(() => void (operator = buildGo(OPERATOR, folder)), 600_000);
afterAll(() => rmSync(folder, { recursive: true }));

const run = (...argv: string[]) => start(argv, { env: { PATH } }).done;
const check = (...argv: string[]) => run('check', ...argv, '--out', scratch().out);

async function jsonOf(...argv: string[]) {
  const { stdout, stderr } = await run(...argv, '--format', 'json');
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout);
}

const SOUND = { violations: [], undecided: 0 };
const checked = (runs: number, ...argv: string[]) =>
  jsonOf('check', ...argv, '--runs', String(scaled(runs)), '--out', scratch().out);

test.each(Object.entries(MISTAKES))('%s is found, replays, and is gone when mended', async (mistake, properties) => {
  const command = `${operator} --mistake ${mistake}`;
  const flags = ['--property', properties.join(), '--fail-fast', '--workers', '1'];
  const { status, stdout, stderr } = await check(SITES, '--command', command, ...flags);
  expect([status, stdout], stderr).toEqual([1, expect.stringMatching(/failed again in [23] of 3 replays/)]);
  const [, trace] = /kubeweave replay (\S+) --command/.exec(stdout)!;
  expect((await run('replay', trace)).stderr).toContain('if you trust it: --command');
  expect((await run('replay', trace, '--command', command)).status).toBe(1);
  // A trace may hold a request that only the mistake sends.
  expect((await run('replay', trace, '--command', operator)).stdout).toMatch(/does not happen again|no longer applies/);
});

test('the mended operator passes, also with workers', async () => {
  expect(await checked(40, SITES, '--command', operator, '--workers', '2')).toMatchObject(SOUND);
});

test('shards merge into one result', async () => {
  const logs: string[] = [];
  for (const shard of ['1/2', '2/2']) {
    const { stdout } = await run('check', SITES, '--command', operator, '--runs', '6', '--shard', shard);
    logs.push(scratch().file('shard.log', stdout));
  }
  expect(await jsonOf('merge', ...logs, '--command', operator)).toMatchObject({ ...SOUND, runs: 6 });
});

test("Go's random numbers follow the run", async () => {
  const command = buildGo('hosts/testdata/chance.go', folder);
  const drawn = async () => {
    const { items } = await jsonOf('simulate', 'examples/operator/crd.yaml', '--command', command);
    return items.find(({ metadata }) => metadata.name === 'drawn').data;
  };
  const data = await drawn();
  expect(data.first).not.toBe(data.second);
  expect(await drawn()).toEqual(data);
});

test("Python's client works, and a threading.Timer follows the model's clock", async () => {
  // The quota refuses the first write, and the next comes 30 s later.
  const input = scratch().file(
    'sites.yaml',
    `{ apiVersion: v1, kind: ResourceQuota, metadata: { name: none }, spec: { hard: { configmaps: '0' } } }\n---\n` +
      '{ apiVersion: example.com/v1, kind: Website, metadata: { name: shop }, spec: { page: Shop } }',
  );
  const steps = ['wait 10s', 'delete quota none', 'wait 1m'].flatMap((line) => ['--do', line]);
  const command = 'python catalogue/operators/python/main.py';
  const { items } = await jsonOf('simulate', 'examples/operator/crd.yaml', input, '--command', command, ...steps);
  const [site, page] = ['Website', 'ConfigMap'].map((kind) =>
    items.find((each) => each.kind === kind && each.metadata.name === 'shop'),
  );
  expect(page.data).toEqual({ page: 'Shop' });
  expect(Date.parse(page.metadata.creationTimestamp) - Date.parse(site.metadata.creationTimestamp)).toBe(30_000);
});

test.each(Object.keys(UPSTREAM))("upstream's %s controller takes the place of the model's", async (name) => {
  expect(await checked(2, ...(await withUpstream(name, folder)), '--workers', '1')).toMatchObject(SOUND);
});
