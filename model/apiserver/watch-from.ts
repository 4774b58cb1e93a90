// A watch that resumes: the events since a resourceVersion, for as long as the store remembers them.
import { expired, isExpired } from './compaction.ts';
import { badRequest } from './errors.ts';
import { type Filter, type Reply, success } from './requests.ts';
import type { ApiServer } from './server.ts';
import { changesSince } from './store.ts';
import { selectObjects, type WatchEvent } from './watch.ts';

/** With no resourceVersion, or `0`, the watch starts with an ADDED for each object. Go on from `store.revision`. */
export function watchFrom(
  { store, config }: ApiServer,
  kind: string,
  filter: Filter | undefined,
  resourceVersion = '',
): Reply<WatchEvent[]> {
  if (!/^\d*$/.test(resourceVersion)) return badRequest(`invalid resource version: ${resourceVersion}`);
  const revision = Number(resourceVersion);
  if (revision === 0) return success(selectObjects(store, kind, filter).map((object) => ({ type: 'ADDED', object })));
  const changes = isExpired(store, revision) ? undefined : changesSince(store, revision);
  if (!changes) return expired(store, revision);
  const { eventFor } = config.policies.apiServer;
  return success(changes.flatMap((change) => (change.kind === kind ? (eventFor(change, filter) ?? []) : [])));
}
