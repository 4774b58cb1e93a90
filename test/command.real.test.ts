// --command with a program in Go, and with upstream's own controller manager.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratch } from '../cli/testing.ts';
import { findBinary } from '../conformance/control-plane-binaries.ts';
import { scaled } from '../conformance/testing.ts';
import { DEFAULT_RELEASE } from '../model/releases/index.ts';
import { start } from './testing.ts';

const PATH = [process.env.KUBEWEAVE_BIN, process.env.PATH].filter(Boolean).join(delimiter);
const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
const operator = join(folder, 'operator');

beforeAll(() => {
  execFileSync('go', ['build', '-o', operator, 'catalogue/operators/go/main.go'], {
    env: { ...process.env, PATH, CGO_ENABLED: '0' },
  });
}, 600_000);
afterAll(() => rmSync(folder, { recursive: true }));

const check = (input, command, ...flags) =>
  start(['check', input, '--command', command, '--out', scratch().out, ...flags]).done;
const SITES = 'catalogue/operators/go/sites.yaml';

test.each([
  ['intermediate-state', 'children-match-spec,same-end-state'],
  ['stale-state', 'live-owner-keeps-children'],
  ['unobserved-state', 'nothing-outlives-owner,same-end-state'],
])('%s is found, fails again on replay, and is gone when mended', async (mistake, properties) => {
  const command = `${operator} --mistake ${mistake}`;
  const { status, stdout, stderr } = await check(SITES, command, '--property', properties, '--fail-fast');
  expect([status, stdout], stderr).toEqual([1, expect.stringMatching(/failed again in [23] of 3 replays/)]);
  const [, trace] = /kubeweave replay (\S+) --command/.exec(stdout)!;
  expect((await start(['replay', trace]).done).stderr).toContain('if you trust it: --command');
  expect((await start(['replay', trace, '--command', command]).done).status).toBe(1);
  expect((await start(['replay', trace, '--command', operator]).done).status).toBe(0);
});

test('the mended operator passes, also with workers', async () => {
  const { stdout, stderr } = await check(
    SITES,
    operator,
    '--runs',
    String(scaled(60)),
    '--workers',
    '2',
    '--format',
    'json',
  );
  expect(JSON.parse(stdout || '{}'), stderr).toMatchObject({ violations: [], undecided: 0 });
});

test("upstream's ReplicaSet controller takes the place of the model's", async () => {
  const manager = await findBinary('kube-controller-manager', DEFAULT_RELEASE);
  const command = `'${manager}' --kubeconfig={kubeconfig} --controllers=replicaset-controller --secure-port=0 --flex-volume-plugin-dir=${folder}`;
  // A rollout leaves another ReplicaSet, and same-end-state would blame that on whoever writes its status.
  const flags = [
    '--set',
    'controllers=*,-replicaset',
    '--skip',
    'same-end-state',
    '--runs',
    String(scaled(10)),
    '--format',
    'json',
  ];
  const { stdout, stderr } = await check('examples/web.yaml', command, ...flags);
  expect(JSON.parse(stdout || '{}'), stderr).toMatchObject({ violations: [], undecided: 0 });
});
