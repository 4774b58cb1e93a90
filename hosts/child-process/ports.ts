// The ports on which a child serves TLS, as its admission webhooks do.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { connect, type TLSSocket } from 'node:tls';
import type { Port, RawRequest } from '../host.ts';
import type { Child } from './child.ts';
import { hasEnded } from './threads.ts';

/** Where nothing says which it is, webhooks are on the first, by custom. The second is kubebuilder's for metrics. */
const USUAL = { webhooks: 9443, metrics: 8443 };
const LISTENING = /^ *\d+: \w+:(\w+) \S+ 0A (?: *\S+){5} +(\d+)/gm;

const rankOf = ({ number }: Port): number =>
  number === USUAL.webhooks ? 0 : number === USUAL.metrics ? Infinity : number;

function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (hasEnded(error)) return [];
    throw error;
  }
}

/** Their inodes. */
function socketsOf(pid: number): string[] {
  return orNone(() => readdirSync(`/proc/${pid}/fd`))
    .flatMap((name) => orNone(() => [readlinkSync(`/proc/${pid}/fd/${name}`)]))
    .flatMap((target) => /^socket:\[(\d+)/.exec(target)?.[1] ?? []);
}

function portsAmong(sockets: readonly string[], pid: number): number[] {
  return ['tcp', 'tcp6']
    .flatMap((table) => orNone(() => [...readFileSync(`/proc/${pid}/net/${table}`, 'latin1').matchAll(LISTENING)]))
    .flatMap(([, port = '', inode = '']) => (sockets.includes(inode) ? parseInt(port, 16) : []));
}

export class Ports {
  readonly open: Port[] = [];
  private readonly child: Child;
  private readonly seen = new Set<string>();

  constructor(child: Child) {
    this.child = child;
  }

  /** Shakes hands with each port that is new. */
  async discover(): Promise<void> {
    for (const pid of this.child.tree?.pids ?? []) {
      // The kernel's table of sockets is slow to read.
      const sockets = socketsOf(pid).filter((inode) => !this.seen.has(inode));
      for (const inode of sockets) this.seen.add(inode);
      for (const number of new Set(sockets.length > 0 ? portsAmong(sockets, pid) : [])) {
        const socket = await this.connect(number);
        socket?.once('secureConnect', () => this.open.push({ number, isTls: true }));
        await this.child.park();
        socket?.end();
        await this.child.park();
      }
    }
    this.open.sort((a, b) => rankOf(a) - rankOf(b));
  }

  /** The answer comes while the child is waited for. */
  async send({ number }: Port, raw: RawRequest, answered: (code: number, text: string) => void): Promise<void> {
    const socket = await this.connect(number);
    if (!socket) return;
    const { method, path, text } = raw;
    const headers = { ...raw.headers, connection: 'close', 'content-length': Buffer.byteLength(text) };
    const request = httpRequest({ method, path, headers, createConnection: () => socket }, (response) => {
      const chunks: Buffer[] = [];
      response.on('data', (chunk: Buffer) => chunks.push(chunk)).on('error', () => {});
      response.on('end', () => answered(response.statusCode ?? 0, Buffer.concat(chunks).toString()));
    });
    request.on('error', () => {}).end(text);
  }

  /** The port is the child's own, so any certificate will do: many make theirs themselves. */
  private async connect(port: number): Promise<TLSSocket | undefined> {
    const { network, wires } = this.child;
    const socket = await network.connect(port);
    return socket && wires.add(connect({ socket: wires.add(socket.setNoDelay()), rejectUnauthorized: false }));
  }
}
