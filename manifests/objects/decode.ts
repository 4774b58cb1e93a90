// Decodes a manifest as the API server does: a wrong type is an error, and an unknown field is dropped.
import { isRecord } from '../../model/objects/edit.ts';
import { type FieldError, type Path, quote } from '../../model/kinds/validation/errors.ts';
import { parseQuantity } from '../../model/objects/quantity.ts';
import { nearest } from '../nearest.ts';
import { shapes } from './fields.ts';

export type UnknownField = Readonly<{ path: Path; guess: string | undefined }>;

export interface Decoded {
  readonly value: unknown;
  readonly errors: readonly FieldError[];
  readonly unknownFields: readonly UnknownField[];
  /** The latest time in it, in Unix milliseconds. */
  readonly latest: number;
}

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

function isInteger(value: unknown, bits: number): boolean {
  return Number.isInteger(value) && Number(value) >= -(2 ** bits) && Number(value) < 2 ** bits;
}

export function isQuantity(value: unknown): value is string | number {
  if (typeof value !== 'number' && (typeof value !== 'string' || value.length > 100)) return false;
  const amount = parseQuantity(value);
  return amount !== undefined && amount <= 2n ** 63n;
}

const SCALARS: ReadonlyMap<string, readonly [expected: string, test: (value: unknown) => boolean]> = new Map([
  ['string', ['a string', (value) => typeof value === 'string']],
  ['bool', ['true or false', (value) => typeof value === 'boolean']],
  ['int', ['a whole number of 32 bits', (value) => isInteger(value, 31)]],
  ['long', ['a whole number', (value) => isInteger(value, 63)]],
  ['intOrString', ['a whole number or a string', (value) => typeof value === 'string' || isInteger(value, 31)]],
  ['quantity', ['a quantity such as 250m, 2 or 512Mi', isQuantity]],
  [
    'time',
    ['a time such as 2026-01-01T00:00:00Z', (value) => TIME.test(String(value)) && !!new Date(String(value)).toJSON()],
  ],
]);

/** Lists and maps are never shown, so that a misplaced Secret stays out of the message. */
function mismatch(expected: string, type: string, value: unknown): string {
  if (typeof value === 'object') return `expected ${expected}, not ${Array.isArray(value) ? 'a list' : 'a map'}`;
  const said = `expected ${expected}, not ${quote(value)}`;
  if (type === 'string')
    return `${said}; put it in quotes${typeof value === 'boolean' ? ' (YAML reads y, n, yes, no, on and off as booleans)' : ''}`;
  const quoted = typeof value === 'string' && (type === 'bool' ? /^(true|false)$/ : /^-?\d+$/).test(value);
  return quoted && ['bool', 'int', 'long'].includes(type) ? `${said}; remove the quotes` : said;
}

/** Go decodes a null in a list as the zero value. */
function zeroOf(type: string): unknown {
  return shapes.has(type) ? {} : type === 'string' ? '' : 0;
}

export function decode(root: unknown, rootType: string): Decoded {
  const errors: FieldError[] = [];
  const unknownFields: UnknownField[] = [];
  const path: (string | number)[] = [];
  let latest = 0;

  function wrong(expected: string, type: string, value: unknown): undefined {
    errors.push({ path: [...path], message: mismatch(expected, type, value) });
  }

  function inner(part: string | number, value: unknown, type: string): unknown {
    path.push(part);
    const result = visit(value, type);
    path.pop();
    return result;
  }

  function visit(value: unknown, type: string): unknown {
    const scalar = SCALARS.get(type);
    if (scalar) {
      if (!scalar[1](value) || typeof value === 'object') return wrong(scalar[0], type, value);
      if (type === 'time') latest = Math.max(latest, Date.parse(String(value)));
      return value;
    }
    const element = type.slice(0, -2);
    if (type.endsWith('[]')) {
      if (!Array.isArray(value)) return wrong('a list', type, value);
      return value.map((item, index) => inner(index, item ?? zeroOf(element), element));
    }
    if (!isRecord(value)) return wrong('a map', type, value);
    const shape = shapes.get(type);
    const result: Record<string, unknown> = {};
    for (const [field, written] of Object.entries(value)) {
      if (written === undefined) continue;
      const fieldType = !shape ? element : field === '...' ? undefined : shape.get(field);
      if (fieldType) result[field] = inner(field, written, fieldType);
      else if (shape?.has('...')) result[field] = written;
      else unknownFields.push({ path: [...path, field], guess: nearest(field, shape?.keys() ?? []) });
    }
    return result;
  }

  const value = visit(root, rootType);
  return { value, errors, unknownFields, latest };
}
