import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { node, workload } from '../model/testing.ts';
import { startControlPlane, withControlPlane } from './control-plane.ts';
import { liveReleases } from './testing.ts';

const patiently = { timeout: 60_000 };

const listens = (server: string) =>
  new Promise((resolve) => {
    const socket = connect(Number(new URL(server).port), '127.0.0.1');
    socket.on('error', () => resolve(false)).on('connect', () => resolve(Boolean(socket.destroy())));
  });

test.each(liveReleases)('%s boots, schedules a Deployment and stops', async (kubernetes) => {
  const server = await withControlPlane({ kubernetes }, async ({ client, endpoint }) => {
    const nodes: unknown[] = [];
    const watch = await client.watch('Pod', { onEvent: ({ object }: any) => nodes.push(object.spec.nodeName) });
    await client.send({ verb: 'create', kind: 'Node', object: node('node-1') });
    await client.send({ verb: 'create', kind: 'Deployment', object: workload('Deployment', 'web') });
    await expect.poll(() => nodes, patiently).toContain('node-1');
    watch.stop();
    expect(await watch.ended).toBeUndefined();
    return endpoint.server;
  });
  expect(await listens(server)).toBe(false);
});

test('a program that refuses its flags is reported with its own words', async () => {
  const flags = { 'kube-apiserver': ['--no-such-flag'] };
  await expect(startControlPlane({ kubernetes: liveReleases[0], flags })).rejects.toThrow(/no-such-flag/);
});

test.each(['SIGINT', 'SIGKILL'] as const)('nothing is left after %s', async (signal) => {
  const scratch = mkdtempSync(join(tmpdir(), 'kubeweave-test-'));
  const script = `
    const { startControlPlane } = await import(${JSON.stringify(new URL('control-plane.ts', import.meta.url))});
    console.log((await startControlPlane({ kubernetes: '${liveReleases[0]}', components: [] })).endpoint.server);`;
  const owner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], {
    env: { ...process.env, TMPDIR: scratch },
  });
  const server = String(await once(owner.stdout, 'data')).trim();
  const folders = () => readdirSync(scratch).filter((name) => name.startsWith('kubeweave-'));
  expect([await listens(server), folders().length]).toEqual([true, 1]);

  owner.kill(signal);
  await expect.poll(folders, patiently).toEqual([]);
  expect(await listens(server)).toBe(false);
  rmSync(scratch, { recursive: true });
});
