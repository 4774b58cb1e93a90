// The API server's validation of defaulted objects.
import type { ApiObject } from '../../objects/meta.ts';

export type FieldError = Readonly<{ path: readonly (string | number)[]; message: string }>;

export function validate(_kind: string, object: ApiObject): readonly FieldError[] {
  const { name, generateName } = object.metadata;
  return name || generateName ? [] : [{ path: ['metadata', 'name'], message: 'name or generateName is required' }];
}

export function validateUpdate(kind: string, next: ApiObject, _previous: ApiObject): readonly FieldError[] {
  return validate(kind, next);
}
