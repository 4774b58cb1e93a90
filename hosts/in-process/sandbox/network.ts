// Requests to the model's address go to the model. Everything else is refused at the lowest level that Node has, so a
// mock of `fetch` or `http` above it still works.
import childProcess from 'node:child_process';
import dgram from 'node:dgram';
import dns from 'node:dns';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import workerThreads from 'node:worker_threads';
import { type Callable, type Guest, patch } from './guest.ts';
import { API_HOST, fetchFromModel, modelRequest } from './model-request.ts';

function refusal(guest: Guest, target: string): Error {
  if (!guest.fate) guest.host.refused(target);
  const message = `kubeweave refused ${target}: a checked controller can reach only the model. Mock the call.`;
  return Object.assign(new Error(message), { code: 'ECONNREFUSED' });
}

function addressOf(values: unknown[]): string {
  // Node hands its own calls over as one array.
  const [first, second] = values.flat();
  if (typeof first !== 'object' || first === null)
    return Number.isNaN(Number(first))
      ? String(first)
      : `${typeof second === 'string' ? second : 'localhost'}:${first}`;
  const { path, host, port } = first as { path?: string; host?: string; port?: number };
  return port === undefined ? String(path) : `${host ?? 'localhost'}:${port}`;
}

function patchSockets(): void {
  patch(net.Socket.prototype, 'connect', (guest, values, _original, self) => {
    const error = refusal(guest, `a connection to ${addressOf(values)}`);
    process.nextTick(() => (self as net.Socket).destroy(error));
    // Writes then wait for a connection, as they would have.
    return Object.assign(self as net.Socket, { connecting: true });
  });
  // A socket that was opened outside, such as one in a keep-alive pool.
  patch(net.Socket.prototype, '_writeGeneric', (guest, values, original, self) => {
    const socket = self as net.Socket;
    if (socket.connecting || socket === process.stdout || socket === process.stderr) return original();
    const peer = socket.remotePort === undefined ? 'a local socket' : `${socket.remoteAddress}:${socket.remotePort}`;
    return (values.at(-1) as Callable)(refusal(guest, `a connection to ${peer}`));
  });
  for (const name of ['send', 'connect', 'bind']) {
    patch(dgram.Socket.prototype, name, (guest, values, _original, self) => {
      const error = refusal(guest, 'a UDP socket');
      const callback = values.at(-1);
      if (name === 'send' && typeof callback === 'function') process.nextTick(callback, error);
      else process.nextTick(() => (self as dgram.Socket).emit('error', error));
      return self;
    });
  }
}

/** A session that was opened outside writes to its socket from native code. Its class is not exported. */
function patchSessions(): void {
  const unconnected = Object.assign(new net.Socket(), { connecting: true });
  const specimen = http2.connect(`http://${API_HOST}`, { createConnection: () => unconnected });
  patch(Object.getPrototypeOf(specimen) as object, 'request', (guest) => {
    throw refusal(guest, 'an HTTP/2 request');
  });
  specimen.destroy();
}

function patchLookups(): void {
  const lookups = Object.keys(dns.promises).filter((name) => /^(lookup|resolve|reverse)/.test(name));
  for (const name of lookups) {
    for (const owner of [dns, dns.Resolver.prototype]) {
      patch(owner, name, (guest, values) =>
        process.nextTick(values.at(-1) as Callable, refusal(guest, `a DNS lookup of ${values[0]}`)),
      );
    }
    for (const owner of [dns.promises, dns.promises.Resolver.prototype])
      patch(owner, name, (guest, [host]) => Promise.reject(refusal(guest, `a DNS lookup of ${host}`)));
  }
}

function patchPrograms(): void {
  patch(childProcess.ChildProcess.prototype, 'spawn', (guest, [options]) => {
    throw refusal(guest, `the child process ${(options as { file: string }).file}`);
  });
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    patch(childProcess, name, (guest, [command]) => {
      throw refusal(guest, `the child process ${String(command).split(' ')[0]}`);
    });
  }
  // Another thread would have none of these patches.
  patch(workerThreads, 'Worker', (guest) => {
    throw refusal(guest, 'a worker thread');
  });
}

/** A health or metrics port seems to open. */
function patchPorts(): void {
  patch(net.Server.prototype, 'listen', (guest, values, _original, self) => {
    const server = self as net.Server;
    const [first] = values;
    const port = Number(typeof first === 'object' ? (first as { port?: number } | null)?.port : first) || 8080;
    const callback = values.at(-1);
    if (typeof callback === 'function') server.once('listening', callback as Callable);
    guest.ports.add(server);
    const close = (done?: () => void): net.Server => {
      guest.ports.delete(server);
      if (done) server.once('close', done);
      process.nextTick(() => server.emit('close'));
      return server;
    };
    Object.assign(server, {
      close,
      address: () => ({ address: '127.0.0.1', family: 'IPv4', port }),
      unref: () => (guest.ports.delete(server), server),
    });
    Object.defineProperty(server, 'listening', { configurable: true, get: () => guest.ports.has(server) });
    // Node's own listener starts a real timer that checks connections.
    for (const listener of server.listeners('listening'))
      if (listener.name === 'setupConnectionsTracking') server.off('listening', listener as Callable);
    process.nextTick(() => server.emit('listening'));
    return server;
  });
}

function patchClients(): void {
  for (const owner of [http, https]) {
    patch(owner, 'request', (guest, values, original) => modelRequest(guest, values) ?? original());
    patch(owner, 'get', (guest, values, original) => modelRequest(guest, values)?.end() ?? original());
  }
  // Node's own keeps a pool of connections, and works through it in no particular context. A mock is left alone.
  const isNodes = globalThis.fetch.name === 'fetch' && /fetchImpl|undici/i.test(String(globalThis.fetch));
  if (!isNodes) return;
  patch(globalThis, 'fetch', async (guest, values) => {
    const request = new Request(...(values as ConstructorParameters<typeof Request>));
    const { hostname, host } = new URL(request.url);
    if (hostname === API_HOST) return fetchFromModel(guest, request);
    throw new TypeError('fetch failed', { cause: refusal(guest, `a connection to ${host}`) });
  });
}

export function patchNetwork(): void {
  patchSockets();
  patchSessions();
  patchLookups();
  patchPrograms();
  patchPorts();
  patchClients();
}
