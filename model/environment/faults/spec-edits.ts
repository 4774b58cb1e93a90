// The edits that a user might make to a custom resource: one field at a time, and near what the field holds. A value far
// from it would mostly show that the cluster is too small, or that an image does not exist.
import * as fc from 'fast-check';
import type { Schema } from '../../objects/definitions.ts';
import { isRecord } from '../../objects/edit.ts';
import { deepEqual } from '../../objects/equality.ts';
import { joinPointer } from '../../objects/json-pointer.ts';

/** `path` is a JSON pointer. Without a value the field is removed. */
export type SpecEdit = Readonly<{ path: string; value?: unknown }>;

/** To pause is to ask that the children do not follow the spec. */
const PAUSES = /^(paused?|suspend(ed)?)$/;
/** These name a type, and the next name is that of none. */
const TYPE_NAMES = /\/(apiVersion|apiGroup|kind)$/;
const DEEPEST_NEW_FIELD = 3;
const SAMPLES = 2;
const SEED = 1;

/** As a trace names it: `/spec/replicas=2`, or `/spec/tls` for a removal. */
export function formatEdit({ path, value }: SpecEdit): string {
  return value === undefined ? path : `${path}=${JSON.stringify(value)}`;
}

export function parseEdit(text: string): SpecEdit | undefined {
  const [, path, json] = /^(\/[^=]+)(?:=(.*))?$/s.exec(text) ?? [];
  try {
    return path === undefined ? undefined : { path, value: json === undefined ? json : JSON.parse(json) };
  } catch {
    return undefined;
  }
}

function typeOf(schema: Schema, value: unknown): string | undefined {
  if (value === undefined) return schema.type;
  return Array.isArray(value) ? 'array' : typeof value;
}

/** `nginx:1.27` gives `nginx:1.28`, and `10Gi` gives `11Gi`. */
function successor(text: string): string {
  return /\d/.test(text) ? text.replace(/\d+(?=\D*$)/, (digits) => String(Number(digits) + 1)) : `${text}2`;
}

function matching(pattern: string): fc.Arbitrary<string> | undefined {
  try {
    return fc.stringMatching(new RegExp(pattern), { size: 'xsmall' });
  } catch {
    // Go's syntax is not all JavaScript's.
    return undefined;
  }
}

function newRecord({ properties = {}, required = [] }: Schema): fc.Arbitrary<unknown> {
  const fields = required.map((name) => [name, valuesOf(properties[name] ?? {}) ?? fc.constant('a')] as const);
  return fc.record(Object.fromEntries(fields), { noNullPrototype: true });
}

/** Its simplest value comes first in any shrinking. */
function valuesOf(schema: Schema, current?: unknown): fc.Arbitrary<unknown> | undefined {
  if (schema.enum?.length) return fc.constantFrom(...schema.enum);
  const near = current ?? schema.default;
  switch (typeOf(schema, near)) {
    case 'boolean':
      return fc.boolean();
    case 'integer':
    case 'number': {
      const min = Math.ceil(schema.minimum ?? Math.min(0, Number(near ?? 0)));
      const max = Math.floor(Math.min(schema.maximum ?? Infinity, Number(near ?? min) + 2));
      return min <= max && Number.isSafeInteger(max - min) ? fc.integer({ min, max }) : undefined;
    }
    case 'string': {
      const { pattern, format } = schema as { pattern?: string; format?: string };
      if (pattern) return matching(pattern);
      return format ? undefined : fc.constant(typeof near === 'string' ? successor(near) : 'a');
    }
    case 'object':
      return newRecord(schema);
    case 'array':
      return valuesOf(schema.items ?? {})?.map((item) => [item]);
    default:
      return undefined;
  }
}

/** Its neighbours, the simplest value, and a few that are drawn. */
function candidates(schema: Schema, current: unknown): unknown[] {
  if (schema.enum) return [...schema.enum];
  if (typeOf(schema, current) === 'boolean') return [true, false];
  const values = valuesOf(schema, current);
  const drawn = values ? fc.sample(values, { seed: SEED, numRuns: SAMPLES }) : [];
  if (typeof current === 'string') return [successor(current), ...drawn.slice(0, 1)];
  if (typeof current !== 'number') return drawn.slice(0, 1);
  return [current + 1, current - 1, schema.minimum ?? 0, ...drawn].filter((value) => current < 0 || Number(value) >= 0);
}

/** For shrinking: the same edit with a simpler value. The server still decides whether it is valid. */
export function simplerEdits({ path, value }: SpecEdit): SpecEdit[] {
  const values: fc.Arbitrary<unknown> = typeof value === 'number' ? fc.maxSafeInteger() : fc.string();
  if (!values.canShrinkWithoutContext(value)) return [];
  return [...values.shrink(value, undefined).take(8)].flatMap((simpler) =>
    simpler.value === '' ? [] : { path, value: simpler.value },
  );
}

/** Another item like the last, which differs in what names it. */
function sibling(item: unknown): unknown {
  if (typeof item === 'string') return successor(item);
  if (typeof item === 'number') return item + 1;
  if (!isRecord(item)) return undefined;
  const names = Object.keys(item).filter((name) => /^(name|key|id|host|path|port)$/.test(name));
  return names.length > 0
    ? { ...item, ...Object.fromEntries(names.map((name) => [name, sibling(item[name])])) }
    : undefined;
}

/**
 * The edits of fields that are there come first. A text among `names` refers to another object, and is left alone.
 * Not every edit is valid.
 */
export function specEdits(schema: Schema, spec: unknown, names: ReadonlySet<string>): SpecEdit[] {
  const [changes, removals, additions]: [SpecEdit[], SpecEdit[], SpecEdit[]] = [[], [], []];
  const visit = (own: Schema, value: unknown, path: string, depth: number): void => {
    if (Array.isArray(value) && value.length > 0) {
      const added = sibling(value.at(-1));
      if (added !== undefined) changes.push({ path: `${path}/${value.length}`, value: added });
      removals.push({ path: `${path}/${value.length - 1}` });
      return visit(own.items ?? {}, value[0], `${path}/0`, depth + 1);
    }
    if (!isRecord(value)) {
      if (!own.enum && ((typeof value === 'string' && names.has(value)) || TYPE_NAMES.test(path))) return;
      const isNew = value === undefined;
      for (const next of isNew && depth > DEEPEST_NEW_FIELD ? [] : candidates(own, value))
        if (!deepEqual(next, value)) (isNew ? additions : changes).push({ path, value: next });
      return;
    }
    for (const name of Object.keys({ ...value, ...own.properties })) {
      if (PAUSES.test(name) || name.includes('=')) continue;
      const inner = own.properties?.[name] ?? (isRecord(own.additionalProperties) ? own.additionalProperties : {});
      const at = path + joinPointer([name]);
      visit(inner, value[name], at, depth + 1);
      const isOptional = own.properties ? !own.required?.includes(name) : own.additionalProperties !== undefined;
      if (isOptional && value[name] !== undefined) removals.push({ path: at });
    }
  };
  if (isRecord(spec)) visit(schema, spec, '/spec', 0);
  return [...new Map([...changes, ...removals, ...additions].map((edit) => [formatEdit(edit), edit])).values()];
}
