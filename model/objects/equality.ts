// Comparing and hashing JSON values, with `undefined` counted as absent.

/** Edits share what they leave alone, so identity settles most of a comparison. */
export function deepEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!deepEqual(a[index], b[index])) return false;
    return true;
  }
  const left = a as Record<string, unknown>;
  const right = b as Record<string, unknown>;
  let unmatched = 0;
  for (const field in left) {
    const value = left[field];
    if (value === undefined) continue;
    if (!deepEqual(value, right[field])) return false;
    unmatched++;
  }
  for (const field in right) if (right[field] !== undefined) unmatched--;
  return unmatched === 0;
}

/** FNV-1a with a final mix, so that near-equal texts differ in every bit. */
export function hashText(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

const hashes = new WeakMap<object, number>();

/** The same for equal values, whatever the order of their fields. Remembered per object. */
export function hashValue(value: unknown): number {
  if (typeof value !== 'object' || value === null) return hashText(String(value));
  let hash = hashes.get(value);
  if (hash === undefined) {
    hash = 0;
    for (const [field, inner] of Object.entries(value)) {
      if (inner !== undefined) hash = (hash + hashText(field, hashValue(inner))) >>> 0;
    }
    hashes.set(value, hash);
  }
  return hash;
}

const NAME_ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';

/** Spells a number in the vowel-free alphabet of Kubernetes' generated names. */
export function nameToken(value: number, length = 5): string {
  let token = '';
  for (let rest = value; token.length < length; rest = Math.floor(rest / NAME_ALPHABET.length)) {
    token += NAME_ALPHABET.charAt(rest % NAME_ALPHABET.length);
  }
  return token;
}
