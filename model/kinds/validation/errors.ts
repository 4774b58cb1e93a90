// Field errors, and the small checks that rules are made of. A check that finds nothing allocates next to nothing.
import { memoize } from '../../objects/memo.ts';
import type { IntOrString } from '../../objects/meta.ts';

export type Path = readonly (string | number)[];
export type FieldError = Readonly<{ path: Path; message: string }>;
export type Errors = readonly FieldError[];

export const NONE: Errors = Object.freeze([]);

/** Of one list. Only the first is shown. */
const MOST_ERRORS = 1000;

export function formatPath(path: Path): string {
  const parts = path.map((part) => {
    if (typeof part === 'string' && /^[A-Za-z]\w*$/.test(part)) return `.${part}`;
    return /^[\w./-]{1,317}$/.test(String(part)) ? `[${part}]` : `[${quote(part)}]`;
  });
  return parts.join('').replace(/^\./, '');
}

export function fail(message: string): Errors {
  return [{ path: [], message }];
}

/** Places errors under a field: a dotted path, or a list of parts when one may hold a dot. */
export function at(field: string | Path, errors: Errors): Errors {
  if (errors.length === 0) return NONE;
  const prefix = typeof field === 'string' ? field.split('.') : field;
  return errors.map(({ path, message }) => ({ path: [...prefix, ...path], message }));
}

export function refuse(broken: boolean | undefined, field: string | Path, message: string): Errors {
  return broken ? at(field, fail(message)) : NONE;
}

export function all(...parts: Errors[]): Errors {
  let found = NONE;
  for (const part of parts) if (part.length > 0) found = found.concat(part);
  return found;
}

export function each<T>(list: readonly T[] | undefined, check: (item: T, index: number) => Errors): Errors {
  let found = NONE;
  list?.forEach((item, index) => {
    const errors = check(item, index);
    if (errors.length > 0 && found.length < MOST_ERRORS) found = found.concat(at([index], errors));
  });
  return found;
}

export function eachEntry<T>(
  map: Readonly<Record<string, T>> | undefined,
  check: (key: string, value: T) => Errors,
): Errors {
  if (map === undefined) return NONE;
  return Object.entries(map).flatMap(([key, value]) => (value === undefined ? NONE : at([key], check(key, value))));
}

/** A check of an optional part, which runs once for each object. */
export function cached<T extends object>(check: (value: T) => Errors): (value: T | undefined) => Errors {
  const remembered = memoize(check);
  return (value) => (value === undefined ? NONE : remembered(value));
}

export function required(value: unknown): Errors {
  return value === undefined || value === '' ? fail('is required') : NONE;
}

export const isSet = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 : value !== undefined && value !== '';

export function exactlyOneOf<T>(holder: T, ...fields: (keyof T & string)[]): Errors {
  const set = fields.filter((field) => isSet(holder[field]));
  return set.length === 1 ? NONE : fail(`needs exactly one of ${fields.join(', ')}`);
}

export const some = (list: readonly unknown[] | undefined): Errors => required(list?.length ? list : undefined);

export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}

export function oneOf(value: string | undefined, ...allowed: string[]): Errors {
  return !value || allowed.includes(value) ? NONE : fail(`must be one of ${allowed.join(', ')}, not ${quote(value)}`);
}

/** For a field that is a pointer in Go, where the empty string is a value and not its absence. */
export function among(value: string | undefined, ...allowed: string[]): Errors {
  return value === '' ? fail(`must be one of ${allowed.join(', ')}`) : oneOf(value, ...allowed);
}

export function inRange(value: number | undefined, min: number, max = Infinity): Errors {
  if (value === undefined || (Number.isInteger(value) && value >= min && value <= max)) return NONE;
  const range = max === Infinity ? `${min} or more` : `from ${min} to ${max}`;
  return fail(`must be a whole number, ${range}, not ${quote(value)}`);
}

export function nonNegative<T>(spec: T, ...fields: (keyof T & string)[]): Errors {
  let found = NONE;
  for (const field of fields) found = all(found, at(field, inRange(spec[field] as number | undefined, 0)));
  return found;
}

export function countOrPercent(value: IntOrString | undefined, maxPercent = 100): Errors {
  if (typeof value !== 'string') return inRange(value, 0);
  if (!/^\d+%$/.test(value)) return fail(`must be a number without quotes or a percentage, not ${quote(value)}`);
  return Number.parseInt(value, 10) > maxPercent ? fail(`must not be more than ${maxPercent}%`) : NONE;
}

/** Returns a check that refuses a key the second time that it sees it. */
export function distinct(what: string): (key: string | undefined) => Errors {
  const seen = new Set<string>();
  return (key) => {
    if (!key) return NONE;
    if (seen.has(key)) return fail(`repeats the ${what} ${quote(key)}`);
    seen.add(key);
    return NONE;
  };
}
