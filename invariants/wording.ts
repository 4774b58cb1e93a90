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

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
