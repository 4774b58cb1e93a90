// A custom resource against its schema: pruning, defaults, and the checks of type, presence, enum and bounds.
// Upstream: apiextensions-apiserver/pkg/apiserver/schema. Leaves out patterns, formats, CEL rules and oneOf and its kin.
import type { Schema } from '../../objects/definitions.ts';
import { deepEqual } from '../../objects/equality.ts';
import { elementOf, layoutOf } from '../apply/layout.ts';
import { fieldSet, isRecord, type Json } from '../../objects/edit.ts';
import { edited, ownField } from '../patch/merge.ts';
import { all, at, distinct, each, type Errors, fail, NONE, type Path, quote } from '../../kinds/validation/errors.ts';

/** The schema of a kind that has no definition. */
export const ANYTHING: Schema = { 'x-kubernetes-preserve-unknown-fields': true };
const OF_EVERY_RESOURCE = fieldSet('apiVersion kind metadata');

/** Undefined for a field that is pruned. */
function schemaAt(schema: Schema, name: string, isResource: boolean): Schema | undefined {
  if ((isResource || schema['x-kubernetes-embedded-resource']) && OF_EVERY_RESOURCE.has(name)) return ANYTHING;
  const inner = ownField(schema.properties ?? {}, name) ?? schema.additionalProperties;
  if (isRecord(inner)) return inner;
  return inner === true || schema['x-kubernetes-preserve-unknown-fields'] ? ANYTHING : undefined;
}

const itemsOf = (schema: Schema): Schema => schema.items ?? ANYTHING;

/** Drops unknown fields and nulls, and fills in defaults. Returns `value` itself if that changes nothing. */
export function conformed(schema: Schema, value: unknown, isResource = false): unknown {
  if (schema === ANYTHING) return value;
  if (value === undefined || (value === null && !schema.nullable)) value = schema.default;
  if (Array.isArray(value)) {
    const items = value.map((item: unknown) => conformed(itemsOf(schema), item) ?? null);
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isRecord(value)) return value;
  return edited(
    value,
    Object.keys({ ...schema.properties, ...value }).map((name) => {
      const inner = schemaAt(schema, name, isResource);
      return [name, inner && conformed(inner, ownField(value, name))];
    }),
  );
}

type Test = (schema: Schema | undefined, value: unknown) => boolean;

function fieldsWhere(test: Test, schema: Schema, value: unknown, isResource = false): Path[] {
  if (schema === ANYTHING || typeof value !== 'object' || value === null) return [];
  const isList = Array.isArray(value);
  return Object.entries(value).flatMap(([name, part]) => {
    if (part === undefined) return [];
    const inner = isList ? itemsOf(schema) : schemaAt(schema, name, isResource);
    const paths = test(inner, part) ? [[]] : fieldsWhere(test, inner ?? ANYTHING, part);
    return paths.map((path) => [isList ? Number(name) : name, ...path]);
  });
}

/** The fields of a resource that `conformed` drops because the schema lacks them. */
export const unknownFields = (schema: Schema, resource: unknown): Path[] =>
  fieldsWhere((inner) => !inner, schema, resource, true);

const isStrayNull: Test = (schema, value) =>
  value === null && !!schema?.type && !schema.nullable && schema.default === undefined;

/** Those that it drops for being null. */
export const strayNulls = (schema: Schema, resource: unknown): Path[] =>
  fieldsWhere(isStrayNull, schema, resource, true);

function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
}

function checkType(schema: Schema, value: unknown): Errors {
  const type = typeOf(value);
  const allowed = schema['x-kubernetes-int-or-string'] ? ['integer', 'string'] : schema.type ? [schema.type] : [type];
  if (allowed.includes(type) || (type === 'integer' && schema.type === 'number')) return NONE;
  return fail(`must be of type ${allowed.join(' or ')}, not ${type}`);
}

function checkSize(size: number, unit: string, min = 0, max = Infinity): Errors {
  if (size < min) return fail(`must have at least ${min} ${unit}`);
  return size > max ? fail(`must have at most ${max} ${unit}`) : NONE;
}

function checkNumber(schema: Schema, value: number): Errors {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum, exclusiveMaximum } = schema;
  if (exclusiveMinimum ? value <= minimum : value < minimum)
    return fail(`must be ${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}, not ${value}`);
  if (exclusiveMaximum ? value >= maximum : value > maximum)
    return fail(`must be ${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}, not ${value}`);
  return NONE;
}

function checkList(schema: Schema, list: readonly unknown[], typesOnly: boolean): Errors {
  const errors = each(list, (item) => checkValue(itemsOf(schema), item, typesOnly));
  if (typesOnly) return errors;
  const { keys } = layoutOf(schema);
  const once = distinct('item');
  const repeats = keys ? each(list, (item) => once(elementOf(item, keys)?.slice(2))) : NONE;
  return all(errors, repeats, checkSize(list.length, 'items', schema.minItems, schema.maxItems));
}

function checkRecord(schema: Schema, record: Json, typesOnly: boolean, isResource: boolean): Errors {
  let errors = NONE;
  for (const name of (!typesOnly && schema.required) || [])
    if (ownField(record, name) === undefined) errors = all(errors, at([name], fail('is required')));
  for (const name in record) {
    const inner = schemaAt(schema, name, isResource);
    if (inner) errors = all(errors, at([name], checkValue(inner, record[name], typesOnly)));
  }
  return errors;
}

/** With `typesOnly` the value is a configuration to apply, which need not be whole and may hold nulls. */
export function checkValue(schema: Schema, value: unknown, typesOnly = false, isResource = false): Errors {
  if (schema === ANYTHING || value === undefined || (value === null && (typesOnly || schema.nullable))) return NONE;
  // An apply tells only numbers, strings and booleans apart.
  const fits = typesOnly && (!schema.type || (schema.type === 'integer' && typeof value === 'number'));
  const wrongType = fits ? NONE : checkType(schema, value);
  if (wrongType.length > 0) return wrongType;
  if (!typesOnly && schema.enum && !schema.enum.some((option) => deepEqual(option, value)))
    return fail(`must be one of ${schema.enum.map(quote).join(', ')}`);
  if (Array.isArray(value)) return checkList(schema, value, typesOnly);
  if (isRecord(value)) return checkRecord(schema, value, typesOnly, isResource);
  if (typesOnly) return NONE;
  if (typeof value === 'string') return checkSize([...value].length, 'characters', schema.minLength, schema.maxLength);
  return typeof value === 'number' ? checkNumber(schema, value) : NONE;
}
