// Turns what validation finds into a 422.
import { invalid } from '../errors.ts';
import type { Failure } from '../requests.ts';
import type { FieldError } from '../../kinds/validation/index.ts';

export function ifInvalid(kind: string, key: string, errors: readonly FieldError[]): Failure | undefined {
  return errors.length > 0 ? invalid(kind, key, errors) : undefined;
}
