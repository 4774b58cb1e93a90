// The API server's validation of defaulted objects: the metadata of every kind, and each built-in kind's own rules.
// The rules trust the types, which the loader or apiserver/codec.ts has checked, but not that a required field is there.
import { builtInKinds } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { kindDefinitions } from '../index.ts';
import { all, at, type Errors, NONE } from './errors.ts';
import { checkMetadata, checkMetadataUpdate } from './metadata.ts';
import { dnsSubdomain, pathSegment } from './names.ts';

export { type FieldError, formatPath } from './errors.ts';

export function validate(kind: string, object: ApiObject): Errors {
  const definition = kindDefinitions.get(kind);
  const checkName = definition?.checkName ?? (builtInKinds.has(kind) ? dnsSubdomain : pathSegment);
  return all(at('metadata', checkMetadata(object.metadata, checkName)), definition?.check?.(object) ?? NONE);
}

/** `previous` is taken to be valid: only what differs from it is looked at. */
export function validateUpdate(kind: string, next: ApiObject, previous: ApiObject): Errors {
  const definition = kindDefinitions.get(kind);
  const errors = at('metadata', checkMetadataUpdate(next.metadata, previous.metadata));
  return all(errors, definition?.checkUpdate?.(next, previous) ?? definition?.check?.(next) ?? NONE);
}

export function validateStatusUpdate(kind: string, next: ApiObject, previous: ApiObject): Errors {
  const errors = kindDefinitions.get(kind)?.checkStatusUpdate?.(next, previous) ?? NONE;
  return all(at('metadata', checkMetadataUpdate(next.metadata, previous.metadata)), at('status', errors));
}
