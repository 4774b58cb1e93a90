// The last step of every verb that changes an object.
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import { atVersion, withParts } from '../../objects/shapes.ts';
import type { ApiServer } from '../server.ts';
import { commit, nextResourceVersion, type Store } from '../store.ts';
import type { Strategy } from '../strategies/strategy.ts';

/** Commits `next` under a new resourceVersion. */
export function write<T extends ApiObject>(store: Store, kind: string, key: string, next: T): T {
  const object = withParts(kind, next, atVersion(next.metadata, nextResourceVersion(store)), next.spec, next.status);
  commit(store, kind, key, object);
  return object;
}

/** It is a write of its own, so the client's reply is already stale. */
export function followUp(server: ApiServer, kind: string, strategy: Strategy, written: ApiObject): void {
  const next = strategy.followUp?.(written, server) ?? written;
  if (next !== written) write(server.store, kind, keyOf(next), next);
}
