// Every address here is a server of this file's own, on loopback.
import { execFile, execFileSync } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import tls from 'node:tls';
import { promisify } from 'node:util';
import * as k8s from '@kubernetes/client-node';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { simulate } from '../../../library/index.ts';
import { scratch } from '../../../cli/testing.ts';
import { files, forNotes, NOTES, outcome } from '../../testing.ts';

const HOST = '127.0.0.1';
afterEach(() => void vi.unstubAllEnvs().unstubAllGlobals());

async function listening() {
  const heard = { connections: 0, requests: 0 };
  const server = http.createServer((_request, response) => response.end(String(heard.requests++)));
  server.on('connection', () => heard.connections++);
  await once(server.listen(0, HOST), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as net.AddressInfo;
  return { heard, port, url: `http://${HOST}:${port}` };
}

/** What `attempt` came to inside a controller, and the warnings. */
async function tried(attempt: () => unknown) {
  const warnings: string[] = [];
  let result: unknown = 'unfinished';
  const controller = forNotes(async () => {
    result = await (async () => attempt())().catch((error) => (error.cause ?? error).message);
  });
  await simulate({ files, controller, onWarning: (message) => warnings.push(message) });
  return { result, warnings };
}

const REFUSED = {
  result: expect.stringContaining('kubeweave refused'),
  warnings: [expect.stringContaining('outside the model')],
};

test.each<[string, (port: number) => unknown]>([
  ['http', (port) => once(http.get(`http://${HOST}:${port}`), 'response')],
  ['https', (port) => once(https.get(`https://${HOST}:${port}`), 'response')],
  ['http2', (port) => once(http2.connect(`http://${HOST}:${port}`), 'remoteSettings')],
  ['fetch', (port) => fetch(`http://${HOST}:${port}`)],
  ['net', (port) => once(net.connect(port, HOST), 'connect')],
  ['tls', (port) => once(tls.connect(port, HOST), 'secureConnect')],
])('%s is refused', async (_name, attempt) => {
  const { heard, port } = await listening();
  expect(await tried(() => attempt(port))).toEqual(REFUSED);
  expect(heard.connections).toBe(0);
});

test('a connection that was kept alive outside is refused too', async () => {
  const { heard, url } = await listening();
  const agent = new http.Agent({ keepAlive: true });
  const [response] = await once(http.get(url, { agent }), 'response');
  await once(response.resume(), 'close');
  await (await fetch(url)).text();
  expect(await tried(() => once(http.get(url, { agent }), 'response'))).toMatchObject({ result: REFUSED.result });
  expect(await tried(() => fetch(url))).toEqual(REFUSED);
  expect(heard.requests).toBe(2);
});

test('so is an HTTP/2 session that was opened outside', async () => {
  let streams = 0;
  const server = http2.createServer().on('stream', () => streams++);
  await once(server.listen(0, HOST), 'listening');
  const session = http2.connect(`http://${HOST}:${(server.address() as net.AddressInfo).port}`);
  await once(session, 'connect');
  expect(await tried(() => session.request().end())).toEqual(REFUSED);
  await new Promise<void>((resolve) => session.close(resolve));
  server.close();
  expect(streams).toBe(0);
});

test('UDP is refused', async () => {
  const server = dgram.createSocket('udp4');
  await once(server.bind(0, HOST), 'listening');
  onTestFinished(() => void server.close());
  const send = () => {
    const socket = dgram.createSocket('udp4');
    return promisify<string, number, string>(socket.send.bind(socket) as any)('hello', server.address().port, HOST);
  };
  expect(await tried(send)).toEqual(REFUSED);
});

test('child processes are refused', async () => {
  const mark = `${scratch().folder}/ran`;
  const touch = ['-e', 'require("fs").writeFileSync(process.argv[1], "")', mark];
  expect(await tried(() => execFileSync(process.execPath, touch))).toEqual(REFUSED);
  expect(await tried(() => promisify(execFile)(process.execPath, touch))).toEqual(REFUSED);
  expect(existsSync(mark)).toBe(false);
});

test('a mock is not refused', async () => {
  const { url } = await listening();
  vi.stubGlobal('fetch', async () => new Response('mocked'));
  expect(await tried(async () => (await fetch(url)).text())).toEqual({ result: 'mocked', warnings: [] });
});

test("the user's kubeconfig, its server and its exec plugin are never used", async () => {
  const { heard, url } = await listening();
  const { file, folder } = scratch();
  const exec = {
    command: process.execPath,
    args: ['-e', 'require("fs").writeFileSync(process.argv[1], "")', `${folder}/ran`],
  };
  const path = file('config', {
    clusters: [{ name: 'real', cluster: { server: url, 'insecure-skip-tls-verify': true } }],
    users: [{ name: 'real', user: { exec } }],
    contexts: [{ name: 'real', context: { cluster: 'real', user: 'real' } }],
    'current-context': 'real',
  });
  vi.stubEnv('KUBECONFIG', path);
  const early = new k8s.KubeConfig();
  early.loadFromDefault();
  const earlyClient = early.makeApiClient(k8s.CustomObjectsApi);
  let results: unknown[] = [];
  const controller = async () => {
    http.createServer().listen(0, HOST);
    const [byDefault, byFile] = [new k8s.KubeConfig(), new k8s.KubeConfig()];
    byDefault.loadFromDefault();
    byFile.loadFromFile(path);
    const clients = [
      ...[byDefault, byFile, early].map((each) => each.makeApiClient(k8s.CustomObjectsApi)),
      earlyClient,
    ];
    const lists = clients.map((client) =>
      client.listClusterCustomObject(NOTES).then(
        ({ items }) => items.length,
        ({ code }) => code,
      ),
    );
    results = await Promise.all([...lists, (async () => readFileSync(path))().catch(({ code }) => code)]);
  };
  await simulate({ files, controller, onWarning() {} });
  expect(results).toEqual([1, 1, 1, 'ECONNREFUSED', 'ENOENT']);
  expect([heard.connections, existsSync(`${folder}/ran`)]).toEqual([0, false]);
});

test('a health port is never really opened', async () => {
  const { port } = await listening();
  // It is taken, so to open it would fail.
  const open = async () => {
    const server = http.createServer().listen(port, HOST);
    await once(server, 'listening');
    return server.address();
  };
  expect((await tried(open)).result).toMatchObject({ port });
});

test('code that waits on something outside before its first request gets a message', async () => {
  await expect(outcome(() => new Promise(() => {}))).rejects.toThrow(/waits on something outside the model/);
});

test('code that behaves differently on replay gets a message', async () => {
  let calls = 0;
  const controller = forNotes((_found, client) => client.live.get('Secret', { name: `s${calls++}` }));
  await expect(outcome(controller)).rejects.toThrow(/behaves differently on replay/);
});
