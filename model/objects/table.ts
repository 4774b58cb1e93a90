// The objects of one kind by key, with the indexes that keep a step's cost to what it touches.
// The store and every informer's cache are tables.
import { type ApiObject, controllerOf } from './meta.ts';
import type { Pod } from './pod.ts';

export interface Table<T extends ApiObject = ApiObject> {
  objects: Map<string, T>;
  /** Keys by owner UID, by node, and by the namespace of those without a controller. Derived. */
  index: Map<string, Set<string>>;
  /** Another table may have the same two maps, so a write copies them first. */
  shared: boolean;
}

export function createTable<T extends ApiObject>(): Table<T> {
  return { objects: new Map(), index: new Map(), shared: false };
}

/** A copy that costs nothing until either table is written to. */
export function shareTable<T extends ApiObject>(table: Table<T>): Table<T> {
  table.shared = true;
  return { objects: table.objects, index: table.index, shared: true };
}

function unshare(table: Table): void {
  const { objects, index } = table;
  table.objects = new Map(objects);
  table.index = new Map();
  for (const [value, keys] of index) table.index.set(value, new Set(keys));
  table.shared = false;
}

// Prefixes keep node and namespace names apart from each other and from UIDs.
const onNode = (node: string): string => `@${node}`;
const orphanIn = (namespace: string | undefined): string => `#${namespace ?? ''}`;

function nodeNameOf(object: ApiObject): string | undefined {
  return object.kind === 'Pod' ? (object as Partial<Pod>).spec?.nodeName : undefined;
}

function reindex(table: Table, key: string, object: ApiObject, edit: typeof link): void {
  for (const owner of object.metadata.ownerReferences ?? []) edit(table, owner.uid, key);
  if (!controllerOf(object)) edit(table, orphanIn(object.metadata.namespace), key);
}

function link(table: Table, value: string, key: string): void {
  const keys = table.index.get(value);
  if (keys) keys.add(key);
  else table.index.set(value, new Set<string>().add(key));
}

function unlink(table: Table, value: string, key: string): void {
  const keys = table.index.get(value);
  if (keys?.delete(key) && keys.size === 0) table.index.delete(value);
}

/** Stores `next` under `key`, or removes the key when `next` is undefined. Returns what was there. */
export function put<T extends ApiObject>(table: Table<T>, key: string, next: T | undefined): T | undefined {
  if (table.shared) unshare(table);
  const previous = table.objects.get(key);
  if (next) table.objects.set(key, next);
  else table.objects.delete(key);

  if (!previous || !next || previous.metadata.ownerReferences !== next.metadata.ownerReferences) {
    if (previous) reindex(table, key, previous, unlink);
    if (next) reindex(table, key, next, link);
  }
  const from = previous && nodeNameOf(previous);
  const to = next && nodeNameOf(next);
  if (from !== to) {
    if (from) unlink(table, onNode(from), key);
    if (to) link(table, onNode(to), key);
  }
  return previous;
}

/** Which objects of a table to list. With no field set, all of them. */
export interface Query {
  /** Those that name this UID among their owners. */
  readonly owner?: string;
  /** Pods bound to this node. */
  readonly node?: string;
  /** Those in this namespace that have no controller. */
  readonly orphansIn?: string;
}

/** A fresh array, in the order in which the objects arrived. */
export function select<T extends ApiObject>(table: Table<T> | undefined, query?: Query): T[] {
  if (!table) return [];
  if (!query) return [...table.objects.values()];
  const value = query.owner ?? (query.node === undefined ? orphanIn(query.orphansIn) : onNode(query.node));
  const keys = table.index.get(value);
  const found: T[] = [];
  if (keys) for (const key of keys) found.push(table.objects.get(key) as T);
  return found;
}
