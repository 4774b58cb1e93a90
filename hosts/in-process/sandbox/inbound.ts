// Requests to a guest's own servers, such as the API server's to an admission webhook.
import http from 'node:http';
import { Duplex } from 'node:stream';
import tls from 'node:tls';
import type { Port, RawRequest } from '../../host.ts';
import type { Guest } from './guest.ts';

const NONE: readonly Port[] = [];
const ignore = (): void => {};

export function portsOf({ ports }: Guest): readonly Port[] {
  return ports.size === 0
    ? NONE
    : [...ports].map(([server, number]) => ({ number, isTls: server instanceof tls.Server }));
}

function endTo(other: () => Duplex): Duplex {
  return new Duplex({
    read: ignore,
    write: (chunk, _encoding, done) => (other().push(chunk), done()),
    final: (done) => (other().push(null), done()),
  }).on('error', ignore);
}

export function requestFrom(
  guest: Guest,
  { number, isTls }: Port,
  { method, path, headers, text }: RawRequest,
  answered: (code: number, text: string) => void,
): void {
  const client: Duplex = endTo(() => socket);
  const socket: Duplex = Object.assign(
    endTo(() => client),
    { encrypted: isTls, remoteAddress: '127.0.0.1', alpnProtocol: 'http/1.1', setTimeout: ignore },
  );
  for (const [server, port] of guest.ports)
    if (port === number) server.emit(isTls ? 'secureConnection' : 'connection', socket);
  const all = { ...headers, connection: 'close', 'content-length': Buffer.byteLength(text) };
  const request = http.request({ method, path, headers: all, createConnection: () => client }, (response) => {
    const chunks: Buffer[] = [];
    response.on('data', (chunk: Buffer) => chunks.push(chunk));
    response.on('error', ignore).on('end', () => {
      socket.destroy();
      answered(response.statusCode ?? 0, Buffer.concat(chunks).toString());
    });
  });
  request.on('error', ignore).end(text);
}
