// The API server's validation of defaulted objects: the metadata of every kind, and each built-in kind's own rules.
import { builtInKinds } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { kindDefinitions } from '../index.ts';
import { all, at, type Errors, fail, NONE } from './errors.ts';
import { checkMetadata, checkMetadataUpdate } from './metadata.ts';
import { dnsSubdomain, pathSegment } from './names.ts';

export { type FieldError, formatPath } from './errors.ts';

/** The rules trust the types. The loader has checked those of a manifest; a user's controller can send anything. */
function undecodable(error: unknown): Errors {
  if (error instanceof TypeError) return fail('a field has the wrong type');
  throw error;
}

export function validate(kind: string, object: ApiObject): Errors {
  const definition = kindDefinitions.get(kind);
  const checkName = definition?.checkName ?? (builtInKinds.has(kind) ? dnsSubdomain : pathSegment);
  try {
    return all(at('metadata', checkMetadata(object.metadata, checkName)), definition?.check?.(object) ?? NONE);
  } catch (error) {
    return undecodable(error);
  }
}

/** `previous` is taken to be valid: only what differs from it is looked at. */
export function validateUpdate(kind: string, next: ApiObject, previous: ApiObject): Errors {
  const definition = kindDefinitions.get(kind);
  try {
    const errors = at('metadata', checkMetadataUpdate(next.metadata, previous.metadata));
    return all(errors, definition?.checkUpdate?.(next, previous) ?? definition?.check?.(next) ?? NONE);
  } catch (error) {
    return undecodable(error);
  }
}

export function validateStatusUpdate(kind: string, next: ApiObject, previous: ApiObject): Errors {
  const errors = kindDefinitions.get(kind)?.checkStatusUpdate?.(next, previous) ?? NONE;
  return all(at('metadata', checkMetadataUpdate(next.metadata, previous.metadata)), at('status', errors));
}
