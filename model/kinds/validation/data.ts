// What ConfigMaps and Secrets share. No message quotes a value.
import { deepEqual } from '../../objects/equality.ts';
import type { Labels } from '../../objects/meta.ts';
import { all, eachEntry, type Errors, fail, NONE, refuse } from './errors.ts';

export const MAX_DATA_BYTES = 1024 * 1024;

export const isDataKey = (key: string): boolean => /^(?!\.$|\.\.)[-\w.]{1,253}$/.test(key);

export function checkKeys(data: Labels | undefined): Errors {
  return eachEntry(data, (key) =>
    isDataKey(key) ? NONE : fail("a valid config key must consist of alphanumeric characters, '-', '_' or '.'"),
  );
}

export function textBytes(data: Labels = {}): number {
  return Object.values(data).reduce((sum, text) => sum + new TextEncoder().encode(text).length, 0);
}

export function base64Bytes(data: Labels = {}): number {
  return Object.values(data).reduce((sum, text) => sum + Math.floor((text.replace(/[=\r\n]/g, '').length * 3) / 4), 0);
}

export function checkImmutable<T extends Readonly<{ immutable?: boolean }>>(
  next: T,
  previous: T,
  ...fields: (keyof T & string)[]
): Errors {
  if (!previous.immutable) return NONE;
  const changed = (field: keyof T & string): boolean => !deepEqual(next[field] ?? {}, previous[field] ?? {});
  return all(
    ...['immutable' as const, ...fields].map((field) =>
      refuse(changed(field), field, 'field is immutable when `immutable` is set'),
    ),
  );
}
