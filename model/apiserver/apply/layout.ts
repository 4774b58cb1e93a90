// How server-side apply sees a kind: which lists are merged and by what keys, and which maps are one field.
// Upstream: the `listType`, `listMapKey` and `structType` markers in k8s.io/api, and a custom kind's schema.
import type { Schema } from '../../objects/definitions.ts';
import { memoize } from '../../objects/memo.ts';
import { fieldSet, isRecord, type Json } from '../../objects/edit.ts';
import { BY_VALUE, mergeKeyOf } from '../patch/merge-keys.ts';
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

const ATOMIC = fieldSet(`selector labelSelector namespaceSelector podSelector nodeSelector scopeSelector fieldRef
  resourceFieldRef secretKeyRef configMapKeyRef roleRef dataSource ownerReferences imagePullSecrets secrets
  requiredDuringSchedulingIgnoredDuringExecution`);
const SECOND_KEYS: Readonly<Record<string, Json>> = {
  port: { protocol: 'TCP' },
  containerPort: { protocol: 'TCP' },
  topologyKey: { whenUnsatisfiable: undefined },
};

function builtInKeys(parent: string, field: string): Json | undefined {
  const key = field === 'claims' ? 'name' : mergeKeyOf(parent, field);
  if (key === undefined) return undefined;
  return key === BY_VALUE ? {} : { [key]: undefined, ...SECOND_KEYS[key] };
}

/** The entries of these are the user's, so their names say nothing, and are not worth remembering. */
const STRING_MAPS = fieldSet('labels annotations data binaryData stringData');

function builtIn(parent: string, field: string): Layout {
  const fields = new Map<string, Layout>();
  const layout: Layout = {
    atomic: ATOMIC.has(field),
    keys: builtInKeys(parent, field),
    declares: () => true,
    field(name) {
      if (STRING_MAPS.has(field)) return DEDUCED;
      let inner = fields.get(name);
      if (!inner) fields.set(name, (inner = builtIn(field, name)));
      return inner;
    },
    item: () => layout,
  };
  return layout;
}

export const BUILT_IN: Layout = builtIn('', '');

/** Where a schema says nothing, maps are merged and lists are not. */
const DEDUCED: Layout = {
  atomic: false,
  keys: undefined,
  declares: () => false,
  field: () => DEDUCED,
  item: () => DEDUCED,
};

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
    field: (name) => (name === 'metadata' ? BUILT_IN : own).field(name),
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
