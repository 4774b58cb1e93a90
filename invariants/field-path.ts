import type { Path } from '../model/kinds/validation/errors.ts';

/** The reverse of `formatPath`: `spec.ports[0]` gives `spec`, `ports` and 0. */
export function parsePath(field: string): Path {
  return (field.match(/(?<=\[)[^\]]+|[^.[\]]+/g) ?? []).map((part) => (/^\d+$/.test(part) ? Number(part) : part));
}
