// Lists of quantities, as the API server spells them.
import { canonicalQuantity } from '../../objects/canonical-quantity.ts';
import { type Json, withFields, within } from '../../objects/edit.ts';
import type { Quantity } from '../../objects/quantity.ts';

const canonicalLists = new WeakMap<Json, Json>();

export function canonicalList(list: Json): Json {
  let result = canonicalLists.get(list);
  if (!result) {
    const entries = Object.entries(list).map(([name, value]) => [
      name,
      value === undefined ? value : canonicalQuantity(value as Quantity),
    ]);
    result = withFields(list, Object.fromEntries(entries) as Json);
    canonicalLists.set(list, result).set(result, result);
  }
  return result;
}

export function canonicalResources(resources: Json): Json {
  return within(within(resources, 'limits', canonicalList), 'requests', canonicalList);
}
