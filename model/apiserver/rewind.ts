// What an API server that lags would list: the store as it was at an earlier revision.
import { type ApiObject, keyOf } from '../objects/meta.ts';
import type { Filter } from './requests.ts';
import { changesSince, listObjects, type Store } from './store.ts';
import { matchesFilter } from './watch.ts';

/** Undefined if the store has forgotten that revision. */
export function objectsAt(
  store: Store,
  kind: string,
  filter: Filter | undefined,
  revision: number,
): ApiObject[] | undefined {
  const changes = changesSince(store, revision);
  if (!changes) return undefined;
  const objects = new Map(listObjects(store, kind).map((object) => [keyOf(object), object]));
  for (const change of changes.reverse()) {
    if (change.kind !== kind) continue;
    if (change.previous) objects.set(change.key, change.previous);
    else objects.delete(change.key);
  }
  return [...objects.values()].filter((object) => matchesFilter(filter, object));
}
