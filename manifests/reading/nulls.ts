// A document's value has no null fields, but to `kubectl apply` a null is a deletion. So they are kept beside it.
import type { Path } from '../../model/kinds/validation/errors.ts';

const dropped = new WeakMap<object, readonly string[]>();

export function noteNull(record: object, name: string): void {
  dropped.set(record, [...(dropped.get(record) ?? []), name]);
}

/** Lets a copy remember which null fields were dropped from `original`. */
export function withNullsOf<T extends object>(original: object, copy: T): T {
  for (const name of dropped.get(original) ?? []) noteNull(copy, name);
  return copy;
}

export function nullPaths(value: unknown): Path[] {
  const found: Path[] = [];
  const path: (string | number)[] = [];
  const visit = (part: unknown): void => {
    if (typeof part !== 'object' || part === null) return;
    for (const name of dropped.get(part) ?? []) found.push([...path, name]);
    for (const [name, inner] of Object.entries(part)) {
      path.push(name);
      visit(inner);
      path.pop();
    }
  };
  visit(value);
  return found;
}
