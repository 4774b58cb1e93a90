// Turns what validation finds into a 422.
import { type ApiObject, makeKey } from '../../objects/meta.ts';
import { invalid } from '../errors.ts';
import type { Failure } from '../requests.ts';
import { type FieldError, validate } from '../../kinds/validation/index.ts';

export function ifInvalid(kind: string, key: string, errors: readonly FieldError[]): Failure | undefined {
  return errors.length > 0 ? invalid(kind, key, errors) : undefined;
}

/**
 * Admission and strategies run before validation and trust the types. If one throws on an object that is not
 * valid, the object is to blame. Otherwise the model is, and the error goes on.
 */
export function blame(kind: string, object: ApiObject, error: unknown): Failure {
  const errors = error instanceof TypeError ? validate(kind, object) : [];
  if (errors.length === 0) throw error;
  return invalid(kind, makeKey(object.metadata.namespace, object.metadata.name || ''), errors);
}
