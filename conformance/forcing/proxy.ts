// A loopback TLS proxy in front of one real component. It forwards to one API server only, whatever it is asked,
// and can hold back watch events, and park, fail or swallow the reply of writes.
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request as httpsRequest, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { replyFromHttp } from '../../hosts/http/client.ts';
import { requestFromHttp } from '../../hosts/http/requests.ts';
import { failureToHttp } from '../../hosts/http/status.ts';
import { objectFromHttp, type ServedKinds } from '../../hosts/http/http.ts';
import { type Failure, failure, type Reply, type Request } from '../../model/apiserver/requests.ts';
import type { WatchEvent } from '../../model/apiserver/watch.ts';
import { TIMED_OUT, UNAVAILABLE } from '../../model/client/sync.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { Lane } from './lane.ts';

export type Fate = 'request-fails' | 'reply-lost';
export type Write = Exclude<Request, { verb: 'get' | 'list' }>;

export interface Exchange {
  /** The last part of the User-Agent, which names the controller. */
  readonly agent: string;
  readonly request: Write;
}

export interface Parked extends Exchange {
  /** Gives the server's reply, even one that the sender never sees. */
  release(fate?: Fate): Promise<Reply>;
}

export interface ProxyTarget {
  /** The API server's port on 127.0.0.1. */
  readonly port: number;
  /** The proxy serves with this pair, and trusts no other. */
  readonly tls: Readonly<{ cert: string; key: string }>;
  /** The kinds that can be forced. Everything else passes untouched. */
  readonly kinds: ServedKinds;
  readonly kubernetes?: string;
}

const LOOPBACK = '127.0.0.1';
const NO_STREAMING_LIST = failure(400, 'BadRequest', 'list and then watch');

function refuse(response: ServerResponse, reason: Failure): Failure {
  const { code, body } = failureToHttp(reason);
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  return reason;
}

function parse(text: Buffer | string): unknown {
  try {
    return JSON.parse(text.toString());
  } catch {
    return undefined;
  }
}

export class Proxy {
  /** Oldest first. */
  readonly parked: Parked[] = [];
  /** Told just before a write goes to the server. */
  onSent: (exchange: Exchange) => void = () => {};
  onAnswered: (exchange: Exchange, reply: Reply, fate: Fate | undefined) => void = () => {};
  private readonly lanes: ReadonlyMap<string, Lane>;
  private readonly target: ProxyTarget;
  private readonly server: Server;
  private readonly agent: Agent;
  private parking = false;
  private underWay = 0;

  constructor(target: ProxyTarget) {
    this.target = target;
    this.lanes = new Map([...target.kinds.keys()].map((kind) => [kind, new Lane()]));
    this.agent = new Agent({ keepAlive: true, ca: target.tls.cert });
    // Closing an idle connection could fail a write that nobody asked to fail.
    this.server = createServer({ ...target.tls, keepAliveTimeout: 0 }, (incoming, response) => {
      this.serve(incoming, response).catch(() => response.destroy());
    });
  }

  /** Gives the URL for the component. */
  async listen(): Promise<string> {
    if (!this.server.listening) await once(this.server.listen(0, LOOPBACK), 'listening');
    return `https://${LOOPBACK}:${(this.server.address() as AddressInfo).port}`;
  }

  lane(kind: string): Lane | undefined {
    return this.lanes.get(kind);
  }

  /** Whether the component watches all that it ever did, and no write is on its way. */
  get isConnected(): boolean {
    return this.underWay === 0 && [...this.lanes.values()].every((lane) => lane.isWatching || !lane.used);
  }

  holdWatches(): void {
    for (const lane of this.lanes.values()) lane.hold();
  }

  openWatches(): void {
    for (const lane of this.lanes.values()) lane.open();
  }

  parkWrites(): void {
    this.parking = true;
  }

  async passWrites(): Promise<void> {
    this.parking = false;
    for (let first; (first = this.parked[0]);) await first.release();
  }

  close(): void {
    this.server.close().closeAllConnections();
    this.agent.destroy();
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url = '/', headers } = incoming;
    const { pathname, searchParams: query } = new URL(url, `https://${LOOPBACK}`);
    const body = await buffer(incoming);
    const http = { method, path: url, contentType: headers['content-type'], body: parse(body) };
    const request = requestFromHttp(http, this.target.kinds, this.target.kubernetes);
    const lane = 'verb' in request ? this.lanes.get(request.kind) : undefined;
    const forward = (): Promise<IncomingMessage> =>
      this.forward(incoming, response, query.size > 0 ? `${pathname}?${query.toString()}` : pathname, body);

    if (!('verb' in request) || !lane || request.verb === 'get') {
      const answer = await forward();
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      return pipeline(answer, response);
    }
    if (request.verb === 'watch') {
      // A streaming list would be held back like any event. Refused, client-go falls back on a plain one.
      if (query.has('sendInitialEvents')) return void refuse(response, NO_STREAMING_LIST);
      await lane.admit();
      return this.watch(request.kind, lane, await forward(), response);
    }
    if (request.verb === 'list') {
      await lane.admit();
      // In the model a list is always fresh.
      for (const parameter of ['resourceVersion', 'resourceVersionMatch']) query.delete(parameter);
      const reply = await this.relay(request, await forward(), response);
      if (reply.ok) lane.listed(reply.value as ApiObject[], query.has('continue'));
      return;
    }
    this.write({ agent: headers['user-agent']?.split('/').at(-1) ?? '', request }, forward, response);
  }

  private forward(
    from: IncomingMessage,
    response: ServerResponse,
    path: string,
    body: Buffer,
  ): Promise<IncomingMessage> {
    const { host: _host, 'accept-encoding': _gzip, 'transfer-encoding': _chunks, ...headers } = from.headers;
    const readable = headers.accept?.split(',').filter((type) => !/protobuf|cbor/.test(type));
    headers.accept = readable?.join(',') || 'application/json';
    headers['content-length'] = String(body.length);
    const options = { host: LOOPBACK, port: this.target.port, agent: this.agent, method: from.method, path, headers };
    return new Promise((resolve, reject) => {
      httpsRequest(options, (answer) => {
        if (response.destroyed) answer.destroy();
        else response.once('close', () => answer.complete || answer.destroy());
        resolve(answer);
      })
        .on('error', reject)
        .end(body);
    });
  }

  private async relay(request: Request, answer: IncomingMessage, response?: ServerResponse): Promise<Reply> {
    const code = answer.statusCode ?? 502;
    const body = await buffer(answer);
    response?.writeHead(code, answer.headers).end(body);
    return replyFromHttp(request, { code, body: parse(body) }, this.target.kinds);
  }

  private async watch(kind: string, lane: Lane, answer: IncomingMessage, stream: ServerResponse): Promise<void> {
    stream.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
    if (answer.statusCode !== 200 || stream.destroyed) return pipeline(answer, stream);
    lane.attach(stream);
    stream.once('close', () => lane.detach(stream));
    for await (const line of createInterface({ input: answer })) {
      const { type, object } = (parse(line) ?? {}) as { type?: string; object?: unknown };
      const isChange = type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED';
      const event: WatchEvent | undefined = isChange
        ? { type, object: objectFromHttp(kind, object, this.target.kinds) }
        : undefined;
      lane.offer({ stream, line, event });
    }
    lane.offer({ stream });
  }

  private write(exchange: Exchange, forward: () => Promise<IncomingMessage>, response: ServerResponse): void {
    const unpark = (): void =>
      void (this.parked.includes(parked) && this.parked.splice(this.parked.indexOf(parked), 1));
    const carryOut = async (fate: Fate | undefined): Promise<Reply> => {
      if (fate === 'request-fails') return refuse(response, UNAVAILABLE);
      this.onSent(exchange);
      const reply = await this.relay(exchange.request, await forward(), fate ? undefined : response);
      if (fate) refuse(response, TIMED_OUT);
      return reply;
    };
    const parked: Parked = {
      ...exchange,
      release: async (fate) => {
        unpark();
        this.underWay++;
        const reply = await carryOut(fate).catch(() => (response.destroy(), UNAVAILABLE));
        this.underWay--;
        this.onAnswered(exchange, reply, fate);
        return reply;
      },
    };
    if (!this.parking) return void parked.release();
    this.parked.push(parked);
    // What a dead process had not yet sent never is.
    response.once('close', unpark);
  }
}
