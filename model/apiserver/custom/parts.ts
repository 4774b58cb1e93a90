// The parts of a value, each with its schema and with what it was before an update.
// Upstream: `CorrelatedObject` in apiserver/pkg/cel/common.
import { all, at, type Errors, NONE } from '../../kinds/validation/errors.ts';
import type { Schema } from '../../objects/definitions.ts';
import { isRecord } from '../../objects/edit.ts';
import { elementOf, layoutOf } from '../apply/layout.ts';
import { ownField } from '../patch/merge.ts';
import { ANYTHING, itemsOf, schemaAt } from './schema.ts';

/** An item of a list has an earlier self only if the list has keys. */
export function eachPart(
  schema: Schema,
  value: unknown,
  old: unknown,
  isResource: boolean,
  check: (schema: Schema, value: unknown, old: unknown) => Errors,
): Errors {
  let errors = NONE;
  if (Array.isArray(value)) {
    const keys = schema['x-kubernetes-list-type'] === 'map' && layoutOf(schema).keys;
    const earlier = keys && Array.isArray(old) && new Map(old.map((item: unknown) => [elementOf(item, keys), item]));
    value.forEach((item: unknown, index) => {
      errors = all(
        errors,
        at([index], check(itemsOf(schema), item, earlier ? earlier.get(elementOf(item, keys)) : undefined)),
      );
    });
  } else if (isRecord(value)) {
    for (const name in value) {
      const general = schemaAt(schema, name, isResource);
      // A resource's schema may narrow its name.
      const inner = general === ANYTHING ? (ownField(schema.properties ?? {}, name) as Schema | undefined) : general;
      if (inner)
        errors = all(errors, at([name], check(inner, value[name], isRecord(old) ? ownField(old, name) : undefined)));
    }
  }
  return errors;
}
