// How server-side apply sees a kind: which lists are merged and by what keys, and which maps are one field.
// Upstream: the list and map types in a kind's schema.
import type { Schema } from '../../objects/definitions.ts';
import { isRecord, type Json } from '../../objects/edit.ts';
import { memoize } from '../../objects/memo.ts';
import { zeroOf } from '../../objects/schema/decode.ts';
import { ANY, ANY_OBJECT, type Type, typeAt } from '../../objects/schema/types.ts';
import { ownField } from '../patch/merge.ts';

export interface Layout {
  /** Whether a map here is owned and replaced whole. */
  readonly atomic: boolean;
  /** The fields that identify an item of a list here, with their defaults; none for a set. Absent for an atomic list. */
  readonly keys: Json | undefined;
  /** Whether a field is part of the type, as opposed to an entry of a map. */
  declares(name: string): boolean;
  field(name: string): Layout;
  item(): Layout;
}

/** Where a schema says nothing, maps are merged and lists are not. */
const DEDUCED: Layout = {
  atomic: false,
  keys: undefined,
  declares: () => false,
  field: () => DEDUCED,
  item: () => DEDUCED,
};

export const builtInLayout: (type: Type) => Layout = memoize((type: Type): Layout => {
  if (type.shape === 'any') return type === ANY ? DEDUCED : { ...DEDUCED, atomic: true };
  const keyed = (name: string): [string, unknown] => {
    const field = typeAt(type.item(), name);
    // A reference's name is left out when empty, yet its schema gives it that default.
    const isZero = field.absent === 'zero' || type.item().type === 'LocalObjectReference';
    return [name, field.default ?? (isZero ? zeroOf(field) : undefined)];
  };
  return {
    atomic: !!type.atomic,
    keys: type.keys && Object.fromEntries(type.keys.toSorted().map(keyed)),
    declares: (name) => type.fields().has(name),
    field: (name) => builtInLayout(typeAt(type, name)),
    item: () => builtInLayout(type.item()),
  };
});

function keysOf(schema: Schema): Json | undefined {
  const type = schema['x-kubernetes-list-type'];
  if (type !== 'map') return type === 'set' ? {} : undefined;
  const names = (schema['x-kubernetes-list-map-keys'] ?? []).toSorted();
  return Object.fromEntries(names.map((name) => [name, schema.items?.properties?.[name]?.default]));
}

export const layoutOf: (schema: Schema) => Layout = memoize((schema: Schema): Layout => {
  const { properties = {}, additionalProperties, items } = schema;
  const inner = (each: unknown): Layout => (isRecord(each) ? layoutOf(each) : DEDUCED);
  return {
    atomic: schema['x-kubernetes-map-type'] === 'atomic',
    keys: keysOf(schema),
    declares: (name) => Object.hasOwn(properties, name),
    field: (name) => inner(ownField(properties, name) ?? additionalProperties),
    item: () => inner(items),
  };
});

/** Whatever its schema, a custom resource has the metadata of every object. */
export const resourceLayout = memoize((schema: Schema): Layout => {
  const own = layoutOf(schema);
  return {
    ...own,
    declares: (name) => name === 'metadata' || own.declares(name),
    field: (name) => (name === 'metadata' ? builtInLayout(ANY_OBJECT) : own).field(name),
  };
});

/** How a field set names an item of a merged list. Undefined if the item has none of the keys. */
export function elementOf(item: unknown, keys: Json): string | undefined {
  let text = '';
  for (const name in keys) {
    const value = isRecord(item) ? (item[name] ?? keys[name]) : undefined;
    if (value !== undefined) text += `,"${name}":${JSON.stringify(value)}`;
  }
  if (text) return `k:{${text.slice(1)}}`;
  return Object.keys(keys).length === 0 ? `v:${JSON.stringify(item)}` : undefined;
}
