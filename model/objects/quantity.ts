// Resource quantities. CPU is counted in millicores and everything else in whole units, rounded up as upstream does.

export type Quantity = string | number;
export type ResourceList = Readonly<Record<string, Quantity>>;
/** A parsed `ResourceList`. */
export type Amounts = Readonly<Record<string, number>>;

const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const DECIMAL: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const BINARY = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

/** The quantity times 10^scale, rounded away from zero; undefined if it is not a quantity. */
export function parseQuantity(quantity: Quantity, scale = 0): bigint | undefined {
  const match = SYNTAX.exec(String(quantity).trim());
  if (!match) return undefined;
  const [, sign, whole = '', fraction = '', binary, decimal, exponent] = match;
  if (whole === '' && fraction === '') return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? BINARY.indexOf(binary) + 1 : 0);
  const power = scale - fraction.length + (DECIMAL[decimal ?? ''] ?? Number(exponent ?? 0));
  const factor = 10n ** BigInt(Math.abs(power));
  const magnitude = power >= 0 ? digits * factor : (digits + factor - 1n) / factor;
  return sign === '-' ? -magnitude : magnitude;
}

export function amountOf(resource: string, quantity: Quantity | undefined): number {
  return Number(parseQuantity(quantity ?? 0, resource === 'cpu' ? 3 : 0) ?? 0);
}

/** The shortest usual spelling of an amount of a resource. */
export function formatAmount(resource: string, amount: number): string {
  if (resource === 'cpu') return amount % 1000 === 0 ? String(amount / 1000) : `${amount}m`;
  if (amount === 0 || !/memory|storage|hugepages/.test(resource)) return String(amount);
  const power = BINARY.findLastIndex((_, index) => amount % 1024 ** (index + 1) === 0);
  if (power >= 0) return `${amount / 1024 ** (power + 1)}${BINARY[power]}`;
  return String(amount);
}
