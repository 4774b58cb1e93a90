// etcd's part: tables of objects, one store-wide revision, and a bounded history of changes.
import type { ObjectOf } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import { createTable, put, type Query, select, type Table } from '../objects/table.ts';

/** One effective write. `next` is absent when the object left the store. */
export interface Change {
  readonly revision: number;
  readonly kind: string;
  readonly key: string;
  readonly previous: ApiObject | undefined;
  readonly next: ApiObject | undefined;
}

export interface Store {
  revision: number;
  /** How many objects were ever created, which keeps UIDs unique. */
  created: number;
  readonly tables: Map<string, Table>;
  /** Every change after `revision - history.length`, oldest first. */
  readonly history: Change[];
  /** Present once etcd compacts: the oldest revision that it serves, and the one that it will compact to next. */
  compaction?: Readonly<{ oldest: number; next: number }>;
}

/** At least this many changes are kept; a watch from before them gets 410 Gone. */
const HISTORY_LIMIT = 1000;

export function createStore(): Store {
  return { revision: 1, created: 0, tables: new Map(), history: [] };
}

export function getObject<K extends string>(store: Store, kind: K, key: string | undefined): ObjectOf<K> | undefined {
  if (key === undefined) return undefined;
  return store.tables.get(kind)?.objects.get(key) as ObjectOf<K> | undefined;
}

export function listObjects<K extends string>(store: Store, kind: K, query?: Query): ObjectOf<K>[] {
  return select(store.tables.get(kind), query) as ObjectOf<K>[];
}

/** The resourceVersion that the next commit's object must carry. */
export function nextResourceVersion(store: Store): string {
  return String(store.revision + 1);
}

export function commit(store: Store, kind: string, key: string, next: ApiObject | undefined): void {
  let table = store.tables.get(kind);
  if (!table) store.tables.set(kind, (table = createTable()));
  const previous = put(table, key, next);
  if (store.history.length >= 2 * HISTORY_LIMIT) compact(store, store.revision - HISTORY_LIMIT);
  store.history.push({ revision: ++store.revision, kind, key, previous, next });
}

/** Forgets the changes up to and including `revision`. */
export function compact(store: Store, revision: number): void {
  store.history.splice(0, Math.max(0, store.history.length - (store.revision - revision)));
}

/** The changes after `revision`; undefined if some of them were compacted away. */
export function changesSince(store: Store, revision: number): Change[] | undefined {
  const start = store.history.length - (store.revision - revision);
  return start < 0 ? undefined : store.history.slice(start);
}
