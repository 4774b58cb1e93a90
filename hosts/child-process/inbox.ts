// A child's requests. They wait here until it is parked, and then leave in an order that does not depend on its threads.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Handler, RawRequest, RawResponse } from '../host.ts';

interface Arrival {
  readonly order: string;
  readonly request: RawRequest;
  readonly response: RawResponse;
}

const LEASE = /^\/apis\/coordination\.k8s\.io\/v1\/namespaces\/[^/]+\/leases(?:\/[^/?]+)?/;
const WITHOUT_TIMEOUTS = {
  keepAliveTimeout: 0,
  requestTimeout: 0,
  headersTimeout: 0,
  connectionsCheckingInterval: 2 ** 31 - 1,
};

/** Clients draw a watch's timeout at random, which would make each run differ. Watches end by the fault for that. */
function withoutTimeout(path: string): string {
  const url = new URL(path, 'http://host');
  if (!url.searchParams.has('timeoutSeconds')) return path;
  for (const name of ['timeout', 'timeoutSeconds']) url.searchParams.delete(name);
  return url.pathname + url.search;
}

export class Inbox {
  private readonly server = createServer(WITHOUT_TIMEOUTS, (incoming, outgoing) => this.receive(incoming, outgoing));
  private readonly sockets = new Set<Socket>();
  private readonly arrivals: Arrival[] = [];
  private readonly hungUp: RawResponse[] = [];
  /** The server's last answer to a write of each Lease, by its path. */
  private readonly leases = new Map<string, string>();
  private events = 0;

  get size(): number {
    return this.arrivals.length;
  }

  /** It changes whenever a byte or a connection comes or goes. */
  get traffic(): string {
    let text = String(this.events);
    for (const { bytesRead, writableLength } of this.sockets) text += ` ${bytesRead} ${writableLength}`;
    return text;
  }

  accept(socket: Socket): void {
    this.events++;
    this.sockets.add(socket.unref().setNoDelay());
    socket.on('close', () => this.sockets.delete(socket));
    this.server.emit('connection', socket);
  }

  /** Gives whether there was a request. */
  passOne(handler: Handler): boolean {
    for (const response of this.hungUp.splice(0)) response.onAbort?.();
    const next = this.arrivals.sort((a, b) => Number(a.order > b.order) - Number(a.order < b.order)).shift();
    if (next) handler(next.request, next.response);
    return next !== undefined;
  }

  /** A leader renews every two seconds, and the run would never be at rest. The model takes a live holder to have done so. */
  answerRenewal(): boolean {
    const answerTo = ({ request: { method, path } }: Arrival): string | undefined =>
      method === 'GET' || method === 'PUT' ? this.leases.get(LEASE.exec(path)?.[0] ?? '') : undefined;
    const renewal = this.arrivals.find(answerTo);
    if (!renewal) return false;
    this.arrivals.splice(this.arrivals.indexOf(renewal), 1);
    renewal.response.respond(200);
    renewal.response.write(answerTo(renewal) ?? '');
    renewal.response.end();
    return true;
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private receive(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const chunks: Buffer[] = [];
    incoming.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', () => {});
    incoming.on('end', () => {
      const { method = 'GET', headers, socket } = incoming;
      const bytes = Buffer.concat(chunks);
      const request = { method, path: withoutTimeout(incoming.url ?? '/'), headers, text: bytes.toString(), bytes };
      const response = this.responseTo(request, outgoing);
      // Node tells of a closed socket only some turns after its end.
      const hangUp = (): void => void (this.events++, this.hungUp.push(response));
      socket.once('end', hangUp);
      outgoing.on('finish', () => socket.off('end', hangUp));
      this.arrivals.push({ order: `${request.path} ${method} ${request.text}`, request, response });
    });
  }

  private responseTo({ method, path }: RawRequest, outgoing: ServerResponse): RawResponse {
    const written = method === 'PUT' || method === 'POST' ? LEASE.exec(path)?.[0] : undefined;
    return {
      respond: (code, headers) =>
        outgoing.writeHead(code, { 'content-type': 'application/json', ...headers }).flushHeaders(),
      write: (text) => {
        if (written && outgoing.statusCode < 300) {
          const { metadata, spec } = JSON.parse(text) as {
            metadata: { name: string };
            spec?: { holderIdentity?: string };
          };
          if (spec?.holderIdentity) this.leases.set(method === 'PUT' ? written : `${written}/${metadata.name}`, text);
        }
        outgoing.write(text);
      },
      end: () => void outgoing.end(),
      reset: () => void outgoing.socket?.resetAndDestroy(),
    };
  }
}
