// The API server as the user's HTTP client meets it.
import { parse } from 'yaml';
import { badRequest } from '../../model/apiserver/errors.ts';
import { type Filter, type Reply, type Request } from '../../model/apiserver/requests.ts';
import { servedKinds } from '../../model/apiserver/served-kinds.ts';
import { handle } from '../../model/apiserver/server.ts';
import { allObjects } from '../../model/environment/scenario.ts';
import type { World } from '../../model/environment/world.ts';
import { forkStore } from '../../model/fork.ts';
import { DEFINITION } from '../../model/objects/definitions.ts';
import { builtInKinds, type KindInfo, kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import { discover } from '../http/discovery.ts';
import { failureToHttp, replyToHttp, requestFromHttp } from '../http/server.ts';
import type { HttpRequest, HttpResponse, ServedKinds } from '../http/http.ts';
import type { Exchange } from './sandbox/guest.ts';
import type { Link } from './program.ts';
import type { Streams } from './streams.ts';

const EVENTS: KindInfo = {
  kind: 'Event',
  apiVersion: 'events.k8s.io/v1',
  plural: 'events',
  namespaced: true,
  shortNames: [],
};

function assumedKind({ apiVersion, kind, metadata }: ApiObject): KindInfo {
  const plural = `${kind.replace(/([^aeiou])y$/, '$1ie').replace(/(s|x|ch|sh)$/, '$1e')}s`.toLowerCase();
  return { kind, apiVersion, plural, namespaced: metadata.namespace !== undefined, shortNames: [] };
}

const known = new WeakMap<World, { definitions: unknown[]; kinds: ServedKinds }>();

/** A custom resource whose definition the input lacks is taken to have one. */
export function kindsServedBy(world: World): ServedKinds {
  const definitions = [...(world.store.tables.get(DEFINITION)?.objects.values() ?? [])];
  const last = known.get(world);
  if (last?.definitions.length === definitions.length && definitions.every((each, at) => each === last.definitions[at]))
    return last.kinds;
  const custom = allObjects(world.config.scenario).filter((object) => !builtInKinds.has(kindOf(object)));
  const assumed = [EVENTS, ...custom.map(assumedKind)].map((info) => [kindOf(info), info] as const);
  const kinds = new Map([...assumed, ...servedKinds(world.store)]);
  known.set(world, { definitions, kinds });
  return kinds;
}

function finish(exchange: Exchange, { code, body }: HttpResponse): void {
  exchange.respond(code);
  exchange.write(typeof body === 'string' ? body : JSON.stringify(body));
  exchange.end();
}

/** As upstream does it: a list, and then one delete after another. */
function deleteCollection(link: Link, kind: string, filter: Filter | undefined, exchange: Exchange): void {
  const list: Request = { verb: 'list', kind, filter };
  const next = (listed: Reply, [object, ...rest]: readonly ApiObject[]): void => {
    if (!object) return finish(exchange, replyToHttp(list, listed, link.world.store, kindsServedBy(link.world)));
    link.send({
      request: { verb: 'delete', kind, key: keyOf(object) },
      answered: (reply) => (reply.ok || reply.code === 404 ? next(listed, rest) : next(reply, [])),
    });
  };
  link.send({ request: list, answered: (reply) => next(reply, reply.ok ? (reply.value as ApiObject[]) : []) });
}

function decoded(http: HttpRequest): HttpRequest | undefined {
  if (typeof http.body !== 'string') return http;
  try {
    return http.contentType?.includes('yaml') ? { ...http, body: parse(http.body) } : undefined;
  } catch {
    return undefined;
  }
}

/** What involves no stored object is answered at once, and takes no step. */
export function serve(link: Link, streams: Streams, sent: HttpRequest, exchange: Exchange): void {
  const { world } = link;
  const kinds = kindsServedBy(world);
  const answerNow = (response: HttpResponse): void => process.nextTick(finish, exchange, response);
  const http = decoded(sent);
  if (!http) return answerNow(failureToHttp(badRequest('the body cannot be decoded')));
  const request = requestFromHttp(http, kinds);
  if ('ok' in request) {
    const asList = http.method === 'DELETE' ? requestFromHttp({ ...http, method: 'GET' }, kinds) : request;
    if ('verb' in asList && asList.verb === 'list') return deleteCollection(link, asList.kind, asList.filter, exchange);
    const found = http.method === 'GET' ? discover(http.path, kinds, world.config.scenario.kubernetes) : undefined;
    return answerNow(found ?? failureToHttp(request));
  }
  if (request.verb === 'watch') {
    let aborted = false;
    exchange.onAbort = () => (aborted = true);
    // Opening a watch can be late or fail as a list can, so one stands for it.
    const answered = (reply: Reply): void => {
      if (!reply.ok) finish(exchange, failureToHttp(reply));
      else if (!aborted) streams.start(request, exchange);
    };
    // It is of the watch's own revision, or the client would seem to have been told of what came later.
    const asOf = Number(request.resourceVersion) || undefined;
    return link.send(
      { request: { verb: 'list', kind: request.kind, filter: request.filter, asOf }, answered },
      'watch',
    );
  }
  if (/[?&]dryRun=/.test(http.path) || (http.body as { dryRun?: unknown } | undefined)?.dryRun) {
    const copy = { ...world, store: forkStore(world.store) };
    return answerNow(
      replyToHttp(
        request,
        handle(copy, request, (prefix) => `${prefix}xxxxx`),
        copy.store,
        kinds,
      ),
    );
  }
  const takesAnyVersion = request.verb === 'list' && /[?&]resourceVersion=0(&|$)/.test(http.path);
  const asked = takesAnyVersion ? { ...request, asOf: link.pastOf(request.kind) } : request;
  let response: HttpResponse;
  link.send({
    request: asked,
    committed: (reply) => (response = replyToHttp(asked, reply, world.store, kinds)),
    answered: (reply) => finish(exchange, reply.ok ? response : failureToHttp(reply)),
  });
}
