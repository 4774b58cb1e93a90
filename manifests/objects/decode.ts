// Decodes a manifest as the API server does, and says what is wrong in the words of someone who writes YAML.
import { decode as decodeJson } from '../../model/objects/schema/decode.ts';
import { type FieldError, type Path, quote } from '../../model/kinds/validation/errors.ts';
import type { Type } from '../../model/objects/schema/types.ts';
import { nearest } from '../nearest.ts';

export type UnknownField = Readonly<{ path: Path; guess: string | undefined }>;

export interface Decoded {
  readonly value: unknown;
  readonly errors: readonly FieldError[];
  readonly unknownFields: readonly UnknownField[];
  /** The latest time in it, in Unix milliseconds. */
  readonly latest: number;
}

const EXPECTED: Readonly<Record<Type['shape'], string>> = {
  string: 'a string',
  bytes: 'base64',
  bool: 'true or false',
  int32: 'a whole number of 32 bits',
  int64: 'a whole number',
  intOrString: 'a whole number or a string',
  quantity: 'a quantity such as 250m, 2 or 512Mi',
  time: 'a time such as 2026-01-01T00:00:00Z',
  microTime: 'a time with six decimals, such as 2026-01-01T00:00:00.000000Z',
  list: 'a list',
  map: 'a map',
  struct: 'a map',
  any: 'anything',
};

/** Lists, maps and binary data are never shown, so that a misplaced Secret stays out of the message. */
function mismatch({ shape }: Type, value: unknown): string {
  const expected = `expected ${EXPECTED[shape]}`;
  if (typeof value === 'object') return `${expected}, not ${Array.isArray(value) ? 'a list' : 'a map'}`;
  if (shape === 'bytes') return expected;
  const said = `${expected}, not ${quote(value)}`;
  if (shape === 'string')
    return `${said}; put it in quotes${typeof value === 'boolean' ? ' (YAML reads y, n, yes, no, on and off as booleans)' : ''}`;
  const quoted = typeof value === 'string' && (shape === 'bool' ? /^(true|false)$/ : /^-?\d+$/).test(value);
  return quoted && ['bool', 'int32', 'int64'].includes(shape) ? `${said}; remove the quotes` : said;
}

export function decode(root: unknown, rootType: Type): Decoded {
  const { value, mismatches, unknownFields, latest } = decodeJson(root, rootType);
  return {
    value,
    errors: mismatches.map(({ path, type, found }) => ({ path, message: mismatch(type, found) })),
    unknownFields: unknownFields.map(({ path, of }) => ({
      path,
      guess: nearest(String(path.at(-1)), of.fields().keys()),
    })),
    latest,
  };
}
