// The API server's one entry: a request in, a reply out, and any writes committed to the store.
import { hashText } from '../objects/equality.ts';
import { type ApiObject, keyOf } from '../objects/meta.ts';
import type { Settings } from '../objects/settings.ts';
import { failure, type Reply, type Request, success } from './requests.ts';
import { commit, nextResourceVersion, type Store } from './store.ts';
import { eventFor, selectObjects } from './watch.ts';

export const apiServerPolicies = {
  /** The event that a watch receives for a change. */
  eventFor,
};
export type ApiServerPolicies = typeof apiServerPolicies;

/** What a request is served against. */
export interface ApiServer {
  readonly store: Store;
  readonly now: number;
  readonly config: Readonly<{ settings: Settings; policies: Readonly<{ apiServer: ApiServerPolicies }> }>;
}

/** `generateName` completes a name's prefix; it is asked only by a create that needs it. */
export function handle(server: ApiServer, request: Request, _generateName: (prefix: string) => string): Reply {
  if (request.verb === 'list') return success(selectObjects(server.store, request.kind, request.filter));
  return failure(405, 'MethodNotAllowed', request.verb);
}

/** Stores an object that existed before the run began, keeping its UID, status and times. */
export function restore({ store }: ApiServer, kind: string, object: ApiObject): void {
  const key = keyOf(object);
  const uid = object.metadata.uid ?? `${hashText(key).toString(16)}-${++store.created}`;
  commit(store, kind, key, {
    ...object,
    metadata: { ...object.metadata, uid, resourceVersion: nextResourceVersion(store) },
  });
}
