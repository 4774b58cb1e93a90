// --command through the built binary, with Node as the other language.
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { scratch, web } from '../cli/testing.ts';
import { commandLauncher } from '../hosts/child-process/launcher.ts';
import * as library from '../library/index.ts';
import { loadScenario } from '../manifests/load.ts';
import { start } from './testing.ts';

const CHILD = `'${process.execPath}' '${resolve('hosts/testdata/child.mjs')}' {kubeconfig}`;
/** A timer may fire up to a quarter late. */
const AN_HOUR = { minutes: expect.stringMatching(/^(6\d|7[0-5])$/) };
const MOCK = ['--mock', 'hosts/testdata/orders.ts'];
const hasNamespaces = spawnSync('unshare', ['--map-root-user', '--net', '--mount', 'true']).status === 0;

async function simulate(command, flags: string[] = [], env = {}) {
  const result = await start(['simulate', 'examples/web.yaml', '--command', command, '--format', 'json', ...flags], {
    env,
  }).done;
  const named = (name) => JSON.parse(result.stdout || '{}').items?.find(({ metadata }) => metadata.name === name);
  return { ...result, named, dataOf: (name) => named(name)?.data };
}

/** In an undisturbed run. */
async function brokenBy(command, options) {
  const { violations } = await library
    .check({ objects: [web()], command, runs: 1, faults: [], workers: 1, out: false, ...options })
    .catch((error) => (error instanceof library.CheckFailure ? error.result : Promise.reject(error)));
  return violations.map(({ property }) => property);
}

/** Variables with which there is no `unshare`. */
function withoutNamespaces() {
  const { folder } = scratch();
  for (const name of ['setpriv', 'env', 'true']) symlinkSync(`/usr/bin/${name}`, join(folder, name));
  return { PATH: folder };
}

function script(text) {
  const file = scratch().file('start.sh', `#!/bin/sh\n${text}\n`);
  chmodSync(file, 0o755);
  return file;
}

function processesWith(word) {
  return readdirSync('/proc').filter((id) => {
    try {
      return readFileSync(`/proc/${id}/cmdline`, 'utf8').includes(word);
    } catch {
      return false;
    }
  });
}

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('a controller that is a process', () => {
  test("follows the model's clock, and gets nothing of the user's", async () => {
    const { dataOf, stderr } = await simulate(`MODE=test ${CHILD}`, ['--do', 'wait 2h'], {
      AWS_SECRET_ACCESS_KEY: 'secret',
    });
    expect(dataOf('later'), stderr).toEqual(AN_HOUR);
    expect(dataOf('unlocked')).toEqual(AN_HOUR);
    expect(dataOf('start').variables).toContain('MODE');
    expect(dataOf('start').variables).not.toContain('AWS');
    if (hasNamespaces) expect(dataOf('start').networks).toBe('lo');
  });

  test('runs without namespaces too, and is said to, but not with mocks', async () => {
    const { dataOf, stderr } = await simulate(CHILD, [], withoutNamespaces());
    expect(stderr).toContain('gets no network namespace');
    expect(dataOf('start')).toBeDefined();
    expect((await simulate(CHILD, MOCK, withoutNamespaces())).stderr).toContain('would reach the real services');
  });

  test.each(['now=$(sleep 0.2; date)\nexec "$@"', '"$@" | cat'])('may be started by the script %j', async (text) => {
    const { dataOf, stderr } = await simulate(`${script(text)} ${CHILD}`, ['--do', 'wait 2h']);
    expect(dataOf('later'), stderr).toEqual(AN_HOUR);
  });

  test.runIf(hasNamespaces)('has a service account, is asked by its webhook, and reaches mocks alone', async () => {
    const command = `'${process.execPath}' hosts/testdata/pod.mjs {certs}`;
    const { named, stderr } = await simulate(command, ['hosts/testdata/pod.yaml', ...MOCK]);
    expect(named('said'), stderr).toMatchObject({
      metadata: { namespace: 'system', labels: { seen: 'yes' } },
      data: { mocked: 'eu.db.example.test/orders', other: 'ENOTFOUND' },
    });
    expect(named('bad')).toBeUndefined();
    expect(stderr).toContain('was refused a DNS lookup of other.invalid');
  });

  test('gets its periodic resync before it is called stuck', async () => {
    const properties = [library.eventually('resyncs', (cluster) => cluster.get('ConfigMap', 'resynced') !== undefined)];
    expect(await brokenBy(CHILD, { properties })).toEqual(['no-lost-wakeup']);
  });

  test.each([
    [2, []],
    [1e6, ['no-churn']],
  ])('in a loop that its timer ends after %i s, breaks %j', async (seconds, expected) => {
    const command = `'${process.execPath}' hosts/testdata/loop.mjs ${seconds}`;
    expect(await brokenBy(command, { only: ['no-churn'] })).toEqual(expected);
  });

  test.each([
    ['no-such-program', /exits with status 127 .*no-such-program.*No such file/],
    [
      `sh -c 'echo no licence >&2; exit 3'`,
      /exits with status 3 before it has sent any request; it last printed: no licence/,
    ],
    [`sh -c 'unclosed`, /--command: .*never closed|quote/],
  ])('%s is refused', async (command, message) => {
    expect(await simulate(command)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  });

  test.each([
    ['yes flood', /hangs: it has worked or slept for 1 s .* last printed: flood/],
    [`sh -c 'sleep 1000; true'`, /its process sleep has worked or slept/],
  ])('%s is ended', async (command, message) => {
    const { scenario } = loadScenario([{ objects: [web()] }], { command });
    const launcher = await commandLauncher(command, { hangAfter: 1000 });
    await expect(launcher(scenario)()).rejects.toThrow(message);
  });

  test.each([
    ['', () => ({})],
    [', without namespaces', withoutNamespaces],
  ])('does not outlive a check that is killed%s', async (_name, variables) => {
    const { out } = scratch();
    const marker = `${out}-marker`;
    const command = `${script('"$@"; true')} ${CHILD} ${marker}`;
    const flags = ['--time', '5m', '--workers', '1', '--out', out];
    const check = start(['check', 'examples/web.yaml', '--command', command, ...flags], { env: variables() });
    await vi.waitFor(() => expect(processesWith(marker).length).toBeGreaterThan(3), { timeout: 60_000 });
    check.child.kill('SIGKILL');
    await vi.waitFor(() => expect(processesWith(marker)).toEqual([]), { timeout: 10_000 });
  });

  test('does not outlive a call of the library', async () => {
    const marker = `${scratch().out}-marker`;
    const cluster = await library.simulate({ objects: [web()], command: `${CHILD} ${marker}` });
    expect(cluster.get('ConfigMap', 'start')).toBeDefined();
    await vi.waitFor(() => expect(processesWith(marker)).toEqual([]), { timeout: 10_000 });
  });

  test("is not started on a piped Scenario's word", async () => {
    const scenario = { apiVersion: 'kubeweave/v1', kind: 'Scenario', spec: { command: 'true' } };
    const check = start(['check', '-']);
    check.child.stdin.end(JSON.stringify(scenario));
    expect((await check.done).stderr).toContain('give it with --command');
  });
});
