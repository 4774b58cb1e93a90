// The API server's refusals, with upstream's codes and reasons.
import { apiGroup, builtInKinds } from '../objects/kinds.ts';
import { splitKey } from '../objects/meta.ts';
import { type Failure, failure } from './requests.ts';
import { type FieldError, formatPath } from '../kinds/validation/errors.ts';

/** `deployments.apps "web"` */
function describe(kind: string, key: string): string {
  const info = builtInKinds.get(kind);
  const resource = info ? [info.plural, apiGroup(info.apiVersion)].filter(Boolean).join('.') : kind;
  return `${resource} "${splitKey(key).name}"`;
}

export function badRequest(message: string): Failure {
  return failure(400, 'BadRequest', message);
}

export function forbidden(kind: string, key: string, cause: string): Failure {
  return failure(403, 'Forbidden', `${describe(kind, key)} is forbidden: ${cause}`);
}

export function notFound(kind: string, key: string): Failure {
  return failure(404, 'NotFound', `${describe(kind, key)} not found`);
}

export function alreadyExists(kind: string, key: string): Failure {
  return failure(409, 'AlreadyExists', `${describe(kind, key)} already exists`);
}

export function conflict(kind: string, key: string, cause: string): Failure {
  return failure(409, 'Conflict', `Operation cannot be fulfilled on ${describe(kind, key)}: ${cause}`);
}

export function invalid(kind: string, key: string, errors: readonly FieldError[]): Failure {
  const causes = errors.map(({ path, message }) => `${formatPath(path)}: ${message}`);
  return failure(422, 'Invalid', `${kind} "${splitKey(key).name}" is invalid: ${causes.join(', ')}`);
}
