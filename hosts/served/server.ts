// The model as a cluster on loopback. Other users of the machine can reach the port, so it asks for a token.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { InputError } from '../../manifests/input-error.ts';
import { failure } from '../../model/apiserver/requests.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { HOUR } from '../../model/objects/time.ts';
import { exchangeWith, readRequest } from '../http/node-http.ts';
import { serveHttp } from '../http/serve.ts';
import { failureToHttp, finish } from '../http/status.ts';
import { RunningBackend } from './backend.ts';
import type { Access } from './kubeconfig.ts';

const LOOPBACK = '127.0.0.1';

export interface ServeOptions {
  /** By default, any free one. */
  readonly port?: number;
  onWarning(message: string): void;
}

export interface Served {
  readonly access: Access;
  /** Rejects if the model meets an internal error. */
  readonly failed: Promise<never>;
  close(): Promise<void>;
}

/** client-go sends a token only over TLS. */
async function selfSigned(): Promise<Readonly<{ cert: string; key: string }>> {
  const { generate } = await import('selfsigned');
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'kubeweave' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - HOUR),
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', digitalSignature: true, keyCertSign: true, critical: true },
      { name: 'subjectAltName', altNames: [{ type: 7, ip: LOOPBACK }] },
    ],
  });
  return { cert, key };
}

const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();

export async function serveScenario(scenario: Scenario, { port = 0, onWarning }: ServeOptions): Promise<Served> {
  const tls = await selfSigned();
  const token = randomBytes(24).toString('hex');
  let onError: (error: unknown) => void = () => {};
  const failed = new Promise<never>((_resolve, reject) => (onError = reject));
  const backend = new RunningBackend(scenario, { onWarning, onError });

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const exchange = exchangeWith(response);
    if (!timingSafeEqual(digestOf(incoming.headers.authorization ?? ''), digestOf(`Bearer ${token}`)))
      return finish(exchange, failureToHttp(failure(401, 'Unauthorized', 'Unauthorized')));
    const request = await readRequest(incoming, exchange);
    if (!request) return;
    try {
      backend.running.act(() => serveHttp(backend, request, exchange));
    } catch (error) {
      // One request that the model cannot take must not cost the user the cluster.
      const message = `internal error in kubeweave, at ${request.method} ${request.path}: ${String(error)}`;
      onWarning(message);
      if (response.headersSent) response.destroy();
      else finish(exchange, failureToHttp(failure(500, 'InternalError', message)));
    }
  }

  const server = createServer(
    { ...tls, noDelay: true, keepAliveTimeout: 0 },
    (incoming, response) => void answer(incoming, response),
  );
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    backend.running.stop();
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(code === 'EADDRINUSE' ? `${port} is in use` : `cannot listen on ${port} (${code})`, {
      file: '--port',
    });
  }
  return {
    access: { server: `https://${LOOPBACK}:${(server.address() as AddressInfo).port}`, certificate: tls.cert, token },
    failed,
    async close() {
      backend.running.stop();
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
