// The spelling in which the API server returns a quantity. Upstream: apimachinery/pkg/api/resource/quantity.go.
import { parseQuantity, type Quantity } from './quantity.ts';

const BINARY = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const DECIMAL = ['m', '', 'k', 'M', 'G', 'T', 'P', 'E'];

/** Divides by `base` as often as that is exact, and at most `limit` times. */
function reduce(value: bigint, base: bigint, limit: number): [mantissa: bigint, times: number] {
  let times = 0;
  for (; times < limit && value % base === 0n; times++) value /= base;
  return [value, times];
}

/** Rounded up to thousandths, in the notation that it came in, with the largest suffix that needs no fraction. */
export function canonicalQuantity(quantity: Quantity): Quantity {
  const thousandths = parseQuantity(quantity, 3);
  if (thousandths === undefined) return quantity;
  if (thousandths === 0n) return '0';
  const text = String(quantity).trim();
  if (text.endsWith('i') && thousandths % 1000n === 0n && (thousandths >= 1024_000n || thousandths <= -1024_000n)) {
    const [mantissa, power] = reduce(thousandths / 1000n, 1024n, BINARY.length - 1);
    return `${mantissa}${BINARY[power]}`;
  }
  const [mantissa, power] = reduce(thousandths, 1000n, DECIMAL.length - 1);
  if (/[eE][+-]?\d+$/.test(text) && power !== 1) return `${mantissa}e${3 * (power - 1)}`;
  return `${mantissa}${DECIMAL[power]}`;
}
