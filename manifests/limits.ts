// What the loader refuses to go beyond. docs/input.md states each.
import { formatNumber } from '../invariants/wording.ts';

export const MAX_BYTES = 64 * 1024 * 1024;
export const MAX_DEPTH = 200;
/** What the aliases of one file may expand to. A value counts as its length plus 16. */
export const MAX_ALIAS_BYTES = 16 * 1024 * 1024;
export const MAX_NODES = 5000;
export const MAX_PODS = 150_000;
export const MAX_WORKERS = 256;

export const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;

export function overLimit(count: number, limit: number, what: string): string {
  return `${formatNumber(count)} ${what} are more than the limit of ${formatNumber(limit)}`;
}
