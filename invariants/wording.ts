// Small pieces of wording that messages share.
import { splitId } from '../model/objects/kinds.ts';

/** A key without the default namespace. */
export function shortKey(key: string): string {
  return key.replace(/^default\//, '');
}

/** `Deployment web` for the id `Deployment/default/web`. */
export function describeId(id: string): string {
  const { kind, key } = splitId(id);
  return `${kind.replace(/\..*/, '')} ${shortKey(key)}`;
}

export function formatNumber(value: number): string {
  // toLocaleString would load locale data, which costs more than a short command.
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(amount: number, noun: string, many = `${noun}s`): string {
  return `${formatNumber(amount)} ${amount === 1 ? noun : many}`;
}

/** `a, b and c`, or `a, b and 7 more`. */
export function series(items: readonly string[], most = Infinity): string {
  const shown =
    items.length > most + 1 ? [...items.slice(0, most), `${formatNumber(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}
