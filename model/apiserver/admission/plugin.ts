import { type ApiObject, makeKey } from '../../objects/meta.ts';
import type { Setting } from '../../objects/settings.ts';
import { forbidden } from '../errors.ts';
import type { Failure, Subresource } from '../requests.ts';
import type { ApiServer } from '../server.ts';

/** What is asked. A patch is an update; a binding and an eviction are creates on a subresource of the pod. */
export interface Attempt {
  readonly verb: 'create' | 'update' | 'delete';
  /** As `kindOf` gives it. */
  readonly kind: string;
  readonly subresource?: Subresource | 'binding' | 'eviction' | undefined;
}

/**
 * `previous` is the stored object, and absent on a create. For a delete, a binding and an eviction, `object` is the
 * stored one too. `server.actor` is who asks. A plugin may commit writes of its own, which a later refusal does not undo.
 */
export interface AdmissionPlugin {
  /** As `enable-admission-plugins` spells it. */
  readonly name: string;
  readonly kinds: readonly string[] | 'all';
  /** Create and update, if absent. */
  readonly verbs?: readonly Attempt['verb'][];
  /** Those that it sees besides the main resource. */
  readonly subresources?: readonly NonNullable<Attempt['subresource']>[];
  /** A kind that configures it. While the store has never held one, the plugin is not asked. */
  readonly needs?: string;
  readonly offByDefault?: boolean;
  readonly settings?: readonly Setting<unknown>[];
  /** Runs before validation, and returns the object to go on with. */
  mutate?(object: ApiObject, previous: ApiObject | undefined, server: ApiServer, attempt: Attempt): ApiObject | Failure;
  /** Runs after every mutation and after validation. */
  validate?(
    object: ApiObject,
    previous: ApiObject | undefined,
    server: ApiServer,
    attempt: Attempt,
  ): Failure | undefined;
}

/** An object may have a field named `ok`, but a failure has no metadata. */
export function isRefusal(result: ApiObject | Failure): result is Failure {
  return (result as Partial<ApiObject>).metadata === undefined;
}

/** A 403. An object that is not stored yet may only have the start of its name. */
export function deny(kind: string, { metadata }: ApiObject, cause: string): Failure {
  return forbidden(kind, makeKey(metadata.namespace, metadata.name || (metadata.generateName ?? '')), cause);
}
