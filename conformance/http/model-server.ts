// The model's API server alone, behind the same HTTP API as a user's controller meets. It answers at once.
import type { Backend } from '../../hosts/http/backend.ts';
import type { HttpRequest, HttpResponse } from '../../hosts/http/http.ts';
import { serveHttp } from '../../hosts/http/serve.ts';
import { servedKinds } from '../../model/apiserver/served-kinds.ts';
import { type ApiServer, type ApiServerPolicies, apiServerPolicies, handle } from '../../model/apiserver/server.ts';
import { createStore } from '../../model/apiserver/store.ts';
import { watchFrom } from '../../model/apiserver/watch-from.ts';
import { nameToken } from '../../model/objects/equality.ts';
import { DEFAULT_START } from '../../model/objects/time.ts';
import { releaseNamed } from '../../model/releases/index.ts';

export interface ModelServer {
  readonly cluster: ApiServer;
  readonly release: string;
  /** A watch gives its events so far as a list, and the last that its time-out would bring. */
  http(request: HttpRequest): HttpResponse;
}

/** `broken` replaces policies, to show that a comparison can fail. */
export function modelServer(
  kubernetes: string,
  broken: Partial<ApiServerPolicies> = {},
  more: Partial<ApiServer['config']> = {},
): ModelServer {
  const release = releaseNamed(kubernetes);
  const apiServer = { ...apiServerPolicies, ...release.policies.apiServer, ...broken };
  const config = { policies: { apiServer }, ...more, settings: { ...release.settings, ...more.settings } };
  const cluster = { store: createStore(), now: DEFAULT_START, config };
  let names = 0;
  let timeout: (() => void) | undefined;
  const backend: Backend = {
    cluster,
    release: kubernetes,
    get kinds() {
      return servedKinds(cluster.store);
    },
    send(call) {
      const reply = handle(cluster, call.request, (prefix) => prefix + nameToken(names++));
      call.committed?.(reply);
      call.answered(reply);
    },
    follow({ kind, filter, resourceVersion }, sink) {
      const events = watchFrom(cluster, kind, filter, resourceVersion);
      if (!events.ok) return void sink.end(events);
      events.value.forEach(sink.event);
      return { isCaughtUp: () => true, close() {} };
    },
    // A watch sets its time-out last.
    after: (_delay, fire) => ((timeout = fire), () => {}),
    soon: (answer) => answer(),
  };

  function http(request: HttpRequest): HttpResponse {
    let code = 0;
    let text = '';
    let isText = false;
    timeout = undefined;
    // As over a wire, the server gets a copy.
    serveHttp(backend, JSON.parse(JSON.stringify(request)) as HttpRequest, {
      respond: (status, headers) => void ([code, isText] = [status, headers?.['content-type'] === 'text/plain']),
      write: (chunk) => void (text += chunk),
      end() {},
    });
    if (request.path.includes('timeoutSeconds=')) (timeout as (() => void) | undefined)?.();
    return { code, body: isText ? text : parseBody(text) };
  }
  return { cluster, release: kubernetes, http };
}

/** Each event of a watch ends its line. */
function parseBody(text: string): unknown {
  if (text && !text.endsWith('\n')) return JSON.parse(text);
  return text
    .split('\n')
    .filter(Boolean)
    .map((line): unknown => JSON.parse(line));
}
