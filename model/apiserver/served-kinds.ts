// The kinds that a store serves: the built-in ones, and those of its CustomResourceDefinitions.
import { type CustomKind, DEFINITION, definedKind, kindsWith } from '../objects/definitions.ts';
import { builtInKinds, type KindInfo } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Store } from './store.ts';

const definitions = (store: Store): Iterable<ApiObject> => store.tables.get(DEFINITION)?.objects.values() ?? [];

export function customKind(store: Store, kind: string): CustomKind | undefined {
  for (const definition of definitions(store)) {
    const info = definedKind(definition);
    if (info?.id === kind) return info;
  }
  return undefined;
}

export function servedKind(store: Store, kind: string): KindInfo | undefined {
  return builtInKinds.get(kind) ?? customKind(store, kind);
}

/** For discovery and paths, by the names that `kindOf` gives. */
export function servedKinds(store: Store): ReadonlyMap<string, KindInfo> {
  return kindsWith(definitions(store));
}
