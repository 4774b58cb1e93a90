// A child's requests. They wait here until it is parked, and then leave in an order that does not depend on its threads.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { RawRequest, RawResponse } from '../host.ts';
import type { Wires } from './wires.ts';

export interface Arrival {
  readonly order: string;
  /** Whom it is for. */
  readonly host: string;
  readonly port: number;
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
  private readonly arrivals: Arrival[] = [];
  private readonly hungUp: RawResponse[] = [];
  /** The server's last answer to a write of each Lease, by its path. */
  private readonly leases = new Map<string, string>();
  private readonly wires: Wires;

  constructor(wires: Wires) {
    this.wires = wires;
  }

  get size(): number {
    return this.arrivals.length;
  }

  accept(socket: Socket): void {
    this.server.emit('connection', socket);
  }

  take(): Arrival | undefined {
    for (const response of this.hungUp.splice(0)) response.onAbort?.();
    return this.arrivals.sort((a, b) => Number(a.order > b.order) - Number(a.order < b.order)).shift();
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

  private receive(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const chunks: Buffer[] = [];
    // The kernel may hold back a body until the headers have been acknowledged.
    const arrived = this.wires.expect();
    incoming.on('close', arrived).on('end', arrived);
    incoming.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', () => {});
    incoming.on('end', () => {
      const { method = 'GET', headers, socket } = incoming;
      const bytes = Buffer.concat(chunks);
      const request = { method, path: withoutTimeout(incoming.url ?? '/'), headers, text: bytes.toString(), bytes };
      const response = this.responseTo(request, outgoing);
      // Node tells of a closed socket only some turns after its end.
      const hangUp = (): void => void this.hungUp.push(response);
      socket.once('end', hangUp);
      outgoing.on('finish', () => socket.off('end', hangUp));
      const host = headers.host?.replace(/:\d+$/, '') ?? '';
      const order = `${request.path} ${method} ${host} ${request.text}`;
      this.arrivals.push({ order, host, port: socket.localPort ?? 0, request, response });
    });
  }

  private responseTo({ method, path }: RawRequest, outgoing: ServerResponse): RawResponse {
    const written = method === 'PUT' || method === 'POST' ? LEASE.exec(path)?.[0] : undefined;
    return {
      respond(code, headers) {
        // In one piece with its body, so that the child wakes once, and always reads the same.
        const { socket } = outgoing;
        outgoing.sendDate = false;
        socket?.cork();
        process.nextTick(() => socket?.uncork());
        outgoing.writeHead(code, { 'content-type': 'application/json', ...headers }).flushHeaders();
      },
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
      reset: () =>
        void (outgoing.socket instanceof TLSSocket ? outgoing.destroy() : outgoing.socket?.resetAndDestroy()),
    };
  }
}
