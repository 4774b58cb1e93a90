// Node's HTTP client and `fetch`, joined to the model with no socket between them.
import { type RequestOptions, STATUS_CODES } from 'node:http';
import { Readable, Writable } from 'node:stream';
import { urlToHttpOptions } from 'node:url';
import type { HttpRequest } from '../../http/http.ts';
import type { Callable, Exchange, Guest } from './guest.ts';

/** A name that can never resolve, should a request ever get past the patches. */
export const API_HOST = 'kubeweave.invalid';
const HEADERS = { 'content-type': 'application/json' };

function ask(guest: Guest, request: Omit<HttpRequest, 'body'>, text: string, exchange: Exchange): void {
  let body: unknown;
  try {
    body = text === '' ? undefined : JSON.parse(text);
  } catch {
    body = text;
  }
  // A dead process is never answered: an error would let its `finally` blocks run.
  if (!guest.fate) guest.host.serve({ ...request, body }, exchange);
}

/** Stands for `ClientRequest`. */
class ModelRequest extends Writable {
  private readonly guest: Guest;
  private readonly options: RequestOptions;
  private readonly headers = new Map<string, unknown>();
  private readonly chunks: Buffer[] = [];
  private exchange: Exchange | undefined;

  constructor(guest: Guest, options: RequestOptions) {
    super({ autoDestroy: false });
    this.guest = guest;
    this.options = options;
    for (const [name, value] of Object.entries(options.headers ?? {})) this.setHeader(name, value);
    options.signal?.addEventListener('abort', () => this.destroy(options.signal?.reason as Error), { once: true });
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.chunks.push(chunk);
    done();
  }

  override _final(done: () => void): void {
    const response = new Readable({ read() {} });
    this.exchange = {
      respond: (statusCode) => {
        const head = { statusCode, statusMessage: STATUS_CODES[statusCode], headers: { ...HEADERS } };
        if (!this.destroyed) this.emit('response', Object.assign(response, head));
      },
      write: (text) => void response.push(text),
      end: () => void response.push(null),
    };
    const { method = 'GET', path } = this.options;
    const contentType = this.headers.get('content-type')?.toString();
    const userAgent = this.headers.get('user-agent')?.toString();
    const request = { method: method.toUpperCase(), path: path ?? '/', contentType, userAgent };
    ask(this.guest, request, Buffer.concat(this.chunks).toString(), this.exchange);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.exchange?.onAbort?.();
    done(error);
  }

  abort(): void {
    this.destroy();
  }

  setHeader(name: string, value: unknown): this {
    this.headers.set(name.toLowerCase(), value);
    return this;
  }

  getHeader(name: string): unknown {
    return this.headers.get(name.toLowerCase());
  }

  /** There is no socket that could fall idle. */
  setTimeout(): this {
    return this;
  }
}

/** What `http.request(...values)` gives, if it is meant for the model. */
export function modelRequest(guest: Guest, values: unknown[]): Writable | undefined {
  const [first, second] = values;
  const options =
    typeof first === 'string' || first instanceof URL
      ? { ...urlToHttpOptions(new URL(first)), ...(typeof second === 'object' ? second : {}) }
      : ((first ?? {}) as RequestOptions);
  if ((options.hostname ?? options.host) !== API_HOST) return undefined;
  const request = new ModelRequest(guest, options);
  const callback = values.at(-1);
  return typeof callback === 'function' ? request.once('response', callback as Callable) : request;
}

export async function fetchFromModel(guest: Guest, request: Request): Promise<Response> {
  const { pathname, search } = new URL(request.url);
  const text = await request.text();
  request.signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    let body: ReadableStreamDefaultController<Uint8Array> | undefined;
    const hangUp = (): void => {
      body = undefined;
      exchange.onAbort?.();
    };
    const stream = new ReadableStream<Uint8Array>({ start: (controller) => void (body = controller), cancel: hangUp });
    const exchange: Exchange = {
      respond: (status) => resolve(new Response(stream, { status, headers: HEADERS })),
      write: (chunk) => body?.enqueue(Buffer.from(chunk)),
      end: () => body?.close(),
    };
    request.signal.addEventListener('abort', () => {
      reject(request.signal.reason);
      body?.error(request.signal.reason);
      hangUp();
    });
    const contentType = request.headers.get('content-type') ?? undefined;
    ask(guest, { method: request.method, path: pathname + search, contentType, userAgent: 'node' }, text, exchange);
  });
}
