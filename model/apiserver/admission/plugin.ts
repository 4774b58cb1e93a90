import type { ApiObject } from '../../objects/meta.ts';
import type { Setting } from '../../objects/settings.ts';
import type { Failure } from '../requests.ts';
import type { ApiServer } from '../server.ts';

/** An admission plugin sees writes to the main resource of the kinds that it names. */
export interface AdmissionPlugin {
  /** As `enable-admission-plugins` spells it. */
  readonly name: string;
  readonly kinds: readonly string[];
  readonly offByDefault?: boolean;
  readonly settings?: readonly Setting<unknown>[];
  /** Runs before validation, and returns the object to go on with. `previous` is absent on a create. */
  mutate?(object: ApiObject, previous: ApiObject | undefined, server: ApiServer): ApiObject | Failure;
  /** Runs after every mutation and after validation. */
  validate?(object: ApiObject, previous: ApiObject | undefined, server: ApiServer): Failure | undefined;
}

/** An object may have a field named `ok`, but a failure has no metadata. */
export function isRefusal(result: ApiObject | Failure): result is Failure {
  return (result as Partial<ApiObject>).metadata === undefined;
}
