// Typed requests for reconcilers: `const reply = yield* api.update(replicaSet)`.
import type { DeleteOptions, Filter, PatchType, Reply, Request, Subresource } from '../apiserver/requests.ts';
import { kindOf, type ObjectOf } from '../objects/kinds.ts';
import { type ApiObject, keyOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import type { Reconcile } from './controller.ts';

type Call<T> = Reconcile<Reply<T>>;

function* call<T>(request: Request): Call<T> {
  return (yield request) as Reply<T>;
}

export const api = {
  /** A live read, past the cache. */
  get<K extends string>(kind: K, key: string): Call<ObjectOf<K>> {
    return call({ verb: 'get', kind, key });
  },
  list<K extends string>(kind: K, filter?: Filter): Call<readonly ObjectOf<K>[]> {
    return call({ verb: 'list', kind, filter });
  },
  create<T extends ApiObject>(object: T): Call<T> {
    return call({ verb: 'create', kind: kindOf(object), object });
  },
  update<T extends ApiObject>(object: T): Call<T> {
    return call({ verb: 'update', kind: kindOf(object), key: keyOf(object), object });
  },
  updateStatus<T extends ApiObject>(object: T): Call<T> {
    return call({ verb: 'update', kind: kindOf(object), key: keyOf(object), object, subresource: 'status' });
  },
  patch<T extends ApiObject>(object: T, patchType: PatchType, patch: unknown, subresource?: Subresource): Call<T> {
    return call({ verb: 'patch', kind: kindOf(object), key: keyOf(object), patchType, patch, subresource });
  },
  /** By name, unless `options` carries a precondition. */
  delete<T extends ApiObject>(object: T, options?: DeleteOptions, intended = object.metadata.uid): Call<T> {
    return call({ verb: 'delete', kind: kindOf(object), key: keyOf(object), options, intended });
  },
  bind(pod: Pod, node: string): Call<unknown> {
    return call({ verb: 'bind', kind: 'Pod', key: keyOf(pod), node, uid: pod.metadata.uid });
  },
  evict(pod: Pod, options?: DeleteOptions): Call<unknown> {
    return call({ verb: 'evict', kind: 'Pod', key: keyOf(pod), options, intended: pod.metadata.uid });
  },
};
