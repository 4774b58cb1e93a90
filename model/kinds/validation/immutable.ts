// Fields that an update may not change. `struct` names their holder in the schema table.
import type { Json } from '../../objects/edit.ts';
import { deepEqual } from '../../objects/equality.ts';
import { parseQuantity, type Quantity } from '../../objects/quantity.ts';
import { encode } from '../../objects/schema/encode.ts';
import { type Type, typeAt, typeNamed } from '../../objects/schema/types.ts';
import { all, type Errors, refuse } from './errors.ts';

function areEqual(a: unknown, b: unknown, type: Type): boolean {
  if (a === undefined || b === undefined) return a === b;
  if (type.shape === 'quantity') return parseQuantity(a as Quantity, 3) === parseQuantity(b as Quantity, 3);
  if (type.shape !== 'struct' && type.shape !== 'map' && type.shape !== 'list') return deepEqual(a, b);
  return Object.keys({ ...(a as Json), ...(b as Json) }).every((part) =>
    areEqual((a as Json)[part], (b as Json)[part], type.shape === 'list' ? type.item() : typeAt(type, part)),
  );
}

/** Equal as Go holds them: an empty list is none, an empty struct may not be, and `0.5` is `500m`. */
export function isSame(struct: string, a: object = {}, b: object = {}): boolean {
  const type = typeNamed(struct);
  return deepEqual(a, b) || areEqual(encode(a, type, false), encode(b, type, false), type);
}

export function immutable<T>(struct: string, next: T, previous: T, ...fields: (keyof T & string)[]): Errors {
  const isChanged = (field: keyof T & string): boolean =>
    next[field] !== previous[field] && !isSame(struct, { [field]: next[field] }, { [field]: previous[field] });
  return all(...fields.map((field) => refuse(isChanged(field), field, 'field is immutable')));
}

export function immutableExcept<T extends object>(
  struct: string,
  next: T,
  previous: T,
  mutable: readonly string[],
): Errors {
  const fields = Object.keys({ ...next, ...previous }).filter((field) => !mutable.includes(field));
  return immutable(struct, next, previous, ...(fields as (keyof T & string)[]));
}
