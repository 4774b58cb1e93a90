// The HTTP API behind one of Node's own servers.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { failure } from '../../model/apiserver/requests.ts';
import type { Exchange, HttpRequest } from './http.ts';
import { failureToHttp, finish } from './status.ts';

/** As upstream's. */
const LARGEST_BODY = 3 * 2 ** 20;
/** A real server too ends the watch of a client that does not read. */
const LARGEST_BACKLOG = 64 * 2 ** 20;

export function exchangeWith(response: ServerResponse): Exchange {
  const exchange: Exchange = {
    respond(code, headers) {
      response.writeHead(code, { 'content-type': 'application/json', ...headers });
      // A watch may have nothing to say for a long time.
      response.flushHeaders();
    },
    write(text) {
      if (response.writableLength > LARGEST_BACKLOG) response.destroy();
      else response.write(text);
    },
    end: () => void response.end(),
  };
  response.on('close', () => response.writableEnded || exchange.onAbort?.());
  return exchange;
}

/** Undefined if the client has gone, or has been refused. */
export async function readRequest(incoming: IncomingMessage, exchange: Exchange): Promise<HttpRequest | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of incoming as AsyncIterable<Buffer>)
      if ((size += chunk.length) <= LARGEST_BODY) chunks.push(chunk);
  } catch {
    return undefined;
  }
  if (size > LARGEST_BODY) {
    const message = `Request entity too large: limit is ${LARGEST_BODY}`;
    return void finish(exchange, failureToHttp(failure(413, 'RequestEntityTooLarge', message)));
  }
  const { method = 'GET', url: path = '/', headers } = incoming;
  const contentType = headers['content-type'];
  const bytes = Buffer.concat(chunks);
  const body = size === 0 ? undefined : contentType?.includes('protobuf') ? bytes : bytes.toString();
  return { method, path, contentType, userAgent: headers['user-agent'], accept: headers.accept, body };
}
