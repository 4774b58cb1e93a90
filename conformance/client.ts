// Sends the model's requests to a real API server. The library's typed clients drop fields that they do not know,
// so it only supplies the credentials and TLS, and the bodies go as they are.
import type { KubeConfig } from '@kubernetes/client-node';
import type { IncomingMessage } from 'node:http';
import { Agent, request as httpsRequest, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { replyFromHttp, toHttp } from '../hosts/http/client.ts';
import { type HttpRequest, type HttpResponse, objectFromHttp } from '../hosts/http/http.ts';
import { type Failure, failure, type Filter, type Reply, type Request } from '../model/apiserver/requests.ts';
import type { WatchEvent } from '../model/apiserver/watch.ts';
import { builtInKinds, type KindInfo, type ObjectOf } from '../model/objects/kinds.ts';
import { servedVersions } from '../model/releases/api-versions.ts';
import { minorOf } from '../model/releases/numbers.ts';

export type Endpoint = Readonly<{ server: string; certificate: string; token: string }>;

export interface WatchOptions {
  readonly filter?: Filter;
  /** Without one, the watch starts with an ADDED for each object in the server's cache. */
  readonly resourceVersion?: string;
  onEvent(event: WatchEvent): void;
}

export interface OpenWatch {
  /** Settles when the watch is over: with the reason (410, a lost connection), or with nothing after `stop`. */
  readonly ended: Promise<Failure | undefined>;
  stop(): void;
}

export interface Client {
  /** The built-in kinds as this release serves them. Add a custom kind before using it. */
  readonly kinds: Map<string, KindInfo>;
  /** A refusal is a reply. Only a broken connection rejects. */
  send(request: Request): Promise<Reply>;
  list<K extends string>(kind: K, filter?: Filter): Promise<{ items: ObjectOf<K>[]; resourceVersion: string }>;
  /** Resolves once the server has answered. */
  watch(kind: string, options: WatchOptions): Promise<OpenWatch>;
  http(request: HttpRequest): Promise<HttpResponse>;
  close(): void;
}

const REPLY_TIMEOUT = 90_000;

/** Built from the endpoint alone: the user's kubeconfig is never read. */
export async function kubeConfigOf({ server, certificate, token }: Endpoint): Promise<KubeConfig> {
  const { hostname } = new URL(server);
  if (hostname !== '127.0.0.1') throw new RangeError(`${server} is not on 127.0.0.1`);
  const config = new (await import('@kubernetes/client-node')).KubeConfig();
  const caData = Buffer.from(certificate).toString('base64');
  config.loadFromClusterAndUser(
    { name: 'kubeweave', server, caData, skipTLSVerify: false },
    { name: 'kubeweave', token },
  );
  return config;
}

async function readResponse(response: IncomingMessage): Promise<HttpResponse> {
  const body = await text(response);
  return {
    code: response.statusCode ?? 0,
    body: response.headers['content-type']?.includes('json') ? JSON.parse(body) : body,
  };
}

/** Passes on a stream's events, and returns why it ended. */
async function follow(
  response: IncomingMessage,
  onEvent: (type: WatchEvent['type'], object: unknown) => void,
): Promise<Failure> {
  const refusal = ({ code, reason, message }: Failure): Failure => failure(code, reason, message);
  if (response.statusCode !== 200) return refusal((await readResponse(response)).body as Failure);
  try {
    for await (const line of createInterface({ input: response })) {
      const { type, object } = JSON.parse(line) as { type: WatchEvent['type'] | 'ERROR' | 'BOOKMARK'; object: unknown };
      if (type === 'ERROR') return refusal(object as Failure);
      if (type !== 'BOOKMARK') onEvent(type, object);
    }
  } catch (error) {
    if (!response.errored) throw error;
  }
  return failure(503, 'ServiceUnavailable', 'the connection of the watch was closed');
}

export async function connect(endpoint: Endpoint, kubernetes: string): Promise<Client> {
  const credentials: RequestOptions = {};
  await (await kubeConfigOf(endpoint)).applyToHTTPSOptions(credentials);
  // An agent of its own keeps connections open, and ignores proxy variables.
  const agent = new Agent({ keepAlive: true, ca: credentials.ca });
  const kinds = new Map(
    [...builtInKinds].map(([kind, info]) => [
      kind,
      { ...info, apiVersion: servedVersions(kubernetes, kind)[0] ?? info.apiVersion },
    ]),
  );

  function open(
    { method, path, contentType, accept, body }: HttpRequest,
    signal: AbortSignal,
  ): Promise<IncomingMessage> {
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      ...credentials.headers,
      'user-agent': 'kubeweave',
      'content-length': Buffer.byteLength(payload),
      ...(contentType && { 'content-type': contentType }),
      ...(accept && { accept }),
    };
    return new Promise((resolve, reject) => {
      httpsRequest(endpoint.server + path, { method, headers, agent, signal }, resolve)
        .on('error', reject)
        .end(payload);
    });
  }

  /** 1.21 has budgets in policy/v1, but not yet evictions. */
  function asHttp(request: Request): HttpRequest {
    const http = toHttp(request, kinds);
    if (request.verb !== 'evict' || minorOf(kubernetes) >= 22) return http;
    return { ...http, body: { ...(http.body as object), apiVersion: 'policy/v1beta1' } };
  }

  const client: Client = {
    kinds,
    http: async (request) => readResponse(await open(request, AbortSignal.timeout(REPLY_TIMEOUT))),
    send: async (request) => replyFromHttp(request, await client.http(asHttp(request)), kinds),
    async list<K extends string>(kind: K, filter?: Filter) {
      const request = { verb: 'list', kind, filter } as const;
      const response = await client.http(toHttp(request, kinds));
      const reply = replyFromHttp(request, response, kinds);
      if (!reply.ok) throw new Error(`cannot list ${kind}: ${reply.message}`);
      const { resourceVersion } = (response.body as { metadata: { resourceVersion: string } }).metadata;
      return { items: reply.value as ObjectOf<K>[], resourceVersion };
    },
    async watch(kind, { filter, resourceVersion, onEvent }) {
      const stopper = new AbortController();
      const response = await open(toHttp({ verb: 'watch', kind, filter, resourceVersion }, kinds), stopper.signal);
      const stop = (): void => stopper.abort();
      const ended = follow(response, (type, object) => onEvent({ type, object: objectFromHttp(kind, object, kinds) }));
      return { stop, ended: ended.then((reason) => (stopper.signal.aborted ? undefined : reason)).finally(stop) };
    },
    close: () => agent.destroy(),
  };
  return client;
}
