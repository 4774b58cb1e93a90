import { once } from 'node:events';
import { createServer, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { builtInKinds } from '../../model/objects/kinds.ts';
import { pod } from '../../model/testing.ts';
import { Proxy } from './proxy.ts';
import { loopbackCertificate } from './testing.ts';

const tls = loopbackCertificate();
const PODS = '/api/v1/namespaces/default/pods';
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 2 });

/** A mock API server, with a proxy in front that can force Pods. */
async function setUp() {
  const seen: any[] = [];
  const streams: any[] = [];
  const server = createServer(tls, async (incoming, response) => {
    const body = await text(incoming);
    seen.push({ method: incoming.method, url: incoming.url, headers: incoming.headers });
    response.writeHead(incoming.method === 'POST' ? 201 : 200, { 'content-type': 'application/json' });
    if (!incoming.url!.includes('watch=true')) return void response.end(body || JSON.stringify({ items: [pod('a')] }));
    response.flushHeaders();
    streams.push(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const kinds = new Map([['Pod', builtInKinds.get('Pod')!]]);
  const proxy = new Proxy({ port: (server.address() as any).port, tls, kinds });
  const url = await proxy.listen();
  onTestFinished(() => {
    proxy.close();
    server.close().closeAllConnections();
  });

  const begin = (path, { body, ...options }: any = {}) =>
    request(url + path, { ca: tls.cert, agent: false, ...options })
      .on('error', () => {})
      .end(body && JSON.stringify(body));
  const ask = async (path, options?) => (await once(begin(path, options), 'response'))[0];
  const creation = (name) => ({
    method: 'POST',
    body: pod(name),
    headers: { 'user-agent': 'kcm/v1 k/abc/job-controller' },
  });
  async function watch() {
    const response = await ask(`${PODS}?watch=true`);
    const received: string[] = [];
    createInterface({ input: response })
      .on('line', (line) => {
        const { type, object } = JSON.parse(line);
        received.push(`${type} ${object.metadata?.name ?? object.code}`);
      })
      .on('error', () => {})
      .on('close', () => received.push('end'));
    return received;
  }
  const emit = (type, name) => streams.at(-1).write(`${JSON.stringify({ type, object: pod(name) })}\n`);
  return { proxy, lane: proxy.lane('Pod')!, url, seen, streams, begin, ask, creation, watch, emit };
}

test('it listens on loopback, and asks for plain JSON with the credentials it was given', async () => {
  const { url, ask, seen } = await setUp();
  expect(new URL(url).hostname).toBe('127.0.0.1');
  const accept = 'application/vnd.kubernetes.protobuf,application/json;as=Table';
  const response = await ask('/version', { headers: { accept, 'accept-encoding': 'gzip', authorization: 'Bearer x' } });
  expect(JSON.parse(await text(response)).items).toHaveLength(1);
  expect(seen[0].headers).toMatchObject({ accept: 'application/json;as=Table', authorization: 'Bearer x' });
  expect(seen[0].headers).not.toHaveProperty('accept-encoding');
});

test('a held watch shows events one at a time, in order, and the rest when it opens', async () => {
  const { lane, watch, emit } = await setUp();
  const received = await watch();
  lane.hold();
  emit('ADDED', 'a');
  emit('BOOKMARK', 'mark');
  emit('ADDED', 'b');
  emit('DELETED', 'a');
  await eventually(() => expect(lane.pending).toHaveLength(3));
  expect(received).toEqual([]);
  lane.step();
  await eventually(() => expect(received).toEqual(['ADDED a']));
  expect([...lane.view.keys()]).toEqual(['default/a']);
  lane.open();
  await eventually(() => expect(received).toEqual(['ADDED a', 'BOOKMARK mark', 'ADDED b', 'DELETED a']));
  expect([...lane.view.keys()]).toEqual(['default/b']);
});

test("the server's end of a watch waits behind the events that are held", async () => {
  const { lane, watch, emit, streams } = await setUp();
  const received = await watch();
  lane.hold();
  emit('ADDED', 'a');
  streams[0].end();
  await eventually(() => expect(lane.pending).toHaveLength(1));
  lane.open();
  await eventually(() => expect(received).toEqual(['ADDED a', 'end']));
});

test('a break loses what was held, ends the watch with 410, and holds the relist, which is then fresh', async () => {
  const { proxy, lane, watch, emit, ask, seen } = await setUp();
  const received = await watch();
  lane.hold();
  emit('ADDED', 'lost');
  await eventually(() => expect(lane.pending).toHaveLength(1));
  lane.break();
  await eventually(() => expect(received).toEqual(['ERROR 410', 'end']));
  expect(proxy.isConnected).toBe(false);

  const admit = vi.spyOn(lane, 'admit');
  const relist = ask(`${PODS}?resourceVersion=7&limit=500`);
  await eventually(() => expect(admit).toHaveBeenCalled());
  await ask('/version');
  expect(seen.map(({ url }) => url).slice(1)).toEqual(['/version']);
  lane.allowRelist();
  await text(await relist);
  expect(seen.at(-1).url).toBe(`${PODS}?limit=500`);
  expect([...lane.view.keys()]).toEqual(['default/a']);
});

test('a streaming list is refused, so that the client lists', async () => {
  const { ask, seen } = await setUp();
  expect((await ask(`${PODS}?watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan`)).statusCode).toBe(
    400,
  );
  expect(seen).toEqual([]);
});

test.each([
  [undefined, 201, 1],
  ['request-fails', 503, 0],
  ['reply-lost', 504, 1],
] as const)('a parked write with the fate %s answers %i after %i writes', async (fate, code, writes) => {
  const { proxy, ask, creation, seen } = await setUp();
  proxy.parkWrites();
  const answer = ask(PODS, creation('a'));
  await eventually(() => expect(proxy.parked).toHaveLength(1));
  expect(proxy.parked[0]).toMatchObject({ agent: 'job-controller', request: { verb: 'create', kind: 'Pod' } });
  expect(seen).toEqual([]);
  const reply = await proxy.parked[0]!.release(fate);
  expect([(await answer).statusCode, seen.length, reply.ok]).toEqual([code, writes, writes === 1]);
});

test('writes of other kinds are not parked', async () => {
  const { proxy, ask, creation } = await setUp();
  proxy.parkWrites();
  expect((await ask('/api/v1/namespaces/default/events', creation('a'))).statusCode).toBe(201);
});

test('a parked write whose sender has died is never sent', async () => {
  const { proxy, begin, creation, seen } = await setUp();
  proxy.parkWrites();
  const sending = begin(PODS, creation('a'));
  await eventually(() => expect(proxy.parked).toHaveLength(1));
  sending.destroy();
  await eventually(() => expect(proxy.parked).toEqual([]));
  await proxy.passWrites();
  expect(seen).toEqual([]);
});
