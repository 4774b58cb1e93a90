// `cpu=4,memory=16Gi`, as `--node-size` and `kubeweave/usage` take it.
import { quote } from '../model/kinds/validation/errors.ts';
import { qualifiedName } from '../model/kinds/validation/names.ts';
import { checkAmounts } from '../model/kinds/validation/resources.ts';
import type { ResourceList } from '../model/objects/quantity.ts';
import { isQuantity } from '../model/objects/schema/decode.ts';
import { unknown } from './nearest.ts';

const STANDARD = ['cpu', 'memory', 'ephemeral-storage', 'pods'];

/** The list, or what is wrong with the text. */
export function parseAmounts(text: string, standard: readonly string[] = STANDARD): ResourceList | string {
  const list: Record<string, string> = {};
  for (const pair of text.split(',')) {
    const [name = '', quantity, ...rest] = pair.split('=').map((part) => part.trim());
    if (quantity === undefined || rest.length > 0)
      return `expected a list such as cpu=4,memory=16Gi, not ${quote(text)}`;
    const special = /\/|^hugepages-/.test(name) && qualifiedName(name).length === 0;
    if (!special && !standard.includes(name)) return unknown('resource', name, standard);
    if (!isQuantity(quantity)) return `${name}: expected a quantity such as 250m, 2 or 512Mi, not ${quote(quantity)}`;
    list[name] = quantity;
  }
  const [error] = checkAmounts(list);
  return error ? `${error.path[0]}: ${error.message}` : list;
}
