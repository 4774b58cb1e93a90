// Fields that an update may not change.
import { deepEqual } from '../../objects/equality.ts';
import { parseQuantity, type Quantity } from '../../objects/quantity.ts';
import { all, type Errors, refuse } from './errors.ts';

const QUANTITY_LISTS = new Set(['requests', 'limits', 'overhead']);
/** Fields for which `{}` says something else than absence does. */
const PRESENCE_MATTERS = new Set(['labelSelector', 'namespaceSelector']);

function canonical(value: unknown, field = ''): unknown {
  if (value === '' || value === null) return undefined;
  if (typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => canonical(item) ?? null) : undefined;
  const entries = Object.entries(value)
    .map(([key, inner]) => [
      key,
      QUANTITY_LISTS.has(field) ? parseQuantity(inner as Quantity, 3) : canonical(inner, key),
    ])
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 || PRESENCE_MATTERS.has(field) ? Object.fromEntries(entries) : undefined;
}

/** Equal as the API server sees it: empty is absent, and `0.5` is `500m`. */
export function means(a: unknown, b: unknown): boolean {
  return deepEqual(a, b) || deepEqual(canonical(a), canonical(b));
}

export function immutable<T>(next: T, previous: T, ...fields: (keyof T & string)[]): Errors {
  return all(...fields.map((field) => refuse(!means(next[field], previous[field]), field, 'field is immutable')));
}

export function immutableExcept<T extends object>(next: T, previous: T, mutable: readonly string[]): Errors {
  const fields = Object.keys({ ...next, ...previous }).filter((field) => !mutable.includes(field));
  return immutable(next, previous, ...(fields as (keyof T & string)[]));
}
