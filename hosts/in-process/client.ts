// The client of a `defineController`.
import type { Request, Subresource } from '../../model/apiserver/requests.ts';
import { matchesFilter } from '../../model/apiserver/watch.ts';
import { USER_CONTROLLER } from '../../model/client/user-controller.ts';
import { kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, keyOf, makeKey } from '../../model/objects/meta.ts';
import type { Table } from '../../model/objects/table.ts';
import { ApiError, type Client, type Key, type ListOptions, type Manifest, type Reader } from './define.ts';
import { resolveKind } from '../controller/kind-names.ts';
import type { Link } from '../host.ts';
import { accessOf } from '../controller/access.ts';
import { kindsServedBy } from '../controller/server.ts';

/** As over the wire: neither side can reach the other's objects. */
export function copy<T>(value: unknown): T {
  return (value === undefined ? value : JSON.parse(JSON.stringify(value))) as T;
}

export function selected(objects: Iterable<ApiObject>, { namespace, labels, owner }: ListOptions = {}): ApiObject[] {
  const filter = { namespace, labelSelector: labels && { matchLabels: labels } };
  const isOwned = ({ metadata }: ApiObject): boolean =>
    !owner || (metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false);
  return [...objects].filter((object) => matchesFilter(filter, object) && isOwned(object));
}

export function createClient<State>(link: Link, state: State): Client<State> {
  const { world } = link;
  const kindNamed = (name: string): string => resolveKind(name, world.config.scenario) ?? name;
  const scope = (kind: string, namespace: string | undefined): string | undefined =>
    kindsServedBy(world).get(kind)?.namespaced === false ? undefined : (namespace ?? 'default');
  const keyIn = (kind: string, { namespace, name = '' }: Partial<Key>): string => makeKey(scope(kind, namespace), name);

  const send = <T>(request: Request): Promise<T> =>
    new Promise((resolve, reject) => {
      link.authorize(accessOf(world, request));
      link.send({
        request: { fieldManager: USER_CONTROLLER, ...request },
        answered: (reply) => (reply.ok ? resolve(copy(reply.value)) : reject(new ApiError(reply))),
      });
    });
  const unlessMissing = (error: unknown): undefined => {
    if (!(error instanceof ApiError) || error.code !== 404) throw error;
  };
  const target = (given: Manifest): { kind: string; key: string; object: ApiObject } => {
    const kind = kindOf(given);
    const metadata = { name: '', ...given.metadata, namespace: scope(kind, given.metadata.namespace) };
    const object = copy<ApiObject>({ ...given, metadata });
    return { kind, key: keyOf(object), object };
  };
  const patch = <T>(object: Manifest, body: object, subresource?: Subresource): Promise<T> => {
    const { kind, key } = target(object);
    return send({
      verb: 'patch',
      kind,
      key,
      patchType: Array.isArray(body) ? 'json' : 'merge',
      patch: copy(body),
      subresource,
    });
  };

  const live: Reader = {
    get: <T>(name: string, key: Key) =>
      send<T>({ verb: 'get', kind: kindNamed(name), key: keyIn(kindNamed(name), key) }).catch(unlessMissing),
    async list<T>(name: string, options: ListOptions = {}) {
      const filter = { namespace: options.namespace };
      return selected(await send<ApiObject[]>({ verb: 'list', kind: kindNamed(name), filter }), options) as T[];
    },
  };
  const cacheOf = (name: string): Table | undefined =>
    world.processes.get(link.replicaName)?.informers.get(kindNamed(name))?.cache;
  return {
    live,
    state,
    async get(name, key) {
      const cache = cacheOf(name);
      return cache ? copy(cache.objects.get(keyIn(kindNamed(name), key))) : live.get(name, key);
    },
    async list(name, options) {
      const cache = cacheOf(name);
      return cache ? copy(selected(cache.objects.values(), options)) : live.list(name, options);
    },
    create: (given) => send({ verb: 'create', kind: kindOf(given), object: target(given).object }),
    update: (given) => send({ verb: 'update', ...target(given) }),
    updateStatus: (given) => send({ verb: 'update', ...target(given), subresource: 'status' }),
    patch: (given, body) => patch(given, body),
    patchStatus: (given, body) => patch(given, body, 'status'),
    apply(given, { fieldManager = USER_CONTROLLER, force = true } = {}) {
      const { kind, key, object } = target(given);
      return send({ verb: 'patch', kind, key, patchType: 'apply', patch: object, fieldManager, force });
    },
    async delete(given, options) {
      const { kind, key } = target(given);
      return (await send({ verb: 'delete', kind, key, options: copy(options) }).catch(unlessMissing)) !== undefined;
    },
    now: () => Date.now(),
  };
}
