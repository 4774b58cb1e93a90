import type { ScalePaths, Schema } from '../../objects/definitions.ts';
import type { ApiObject } from '../../objects/meta.ts';
import type { Layout } from '../apply/layout.ts';
import type { DeleteOptions, Subresource } from '../requests.ts';
import type { ApiServer } from '../server.ts';
import type { Errors } from '../validation/errors.ts';

/** How a kind departs from being stored as it is sent. Upstream: each kind's strategy.go under pkg/registry. */
export interface Strategy<T extends ApiObject = ApiObject> {
  /** The status of a new object. A kind that has one has a status subresource. */
  initialStatus?(object: T, server: ApiServer): unknown;
  /** Edits a new object, which has its name and UID. */
  prepareForCreate?(object: T, server: ApiServer, sent: ApiObject): T;
  prepareForUpdate?(next: T, previous: T, subresource?: Subresource): T;
  /** Takes back what a write to the status subresource may not change, the spec aside. */
  prepareForStatusUpdate?(next: T, previous: T, server: ApiServer): T;
  /** Whether an update starts a new generation. A kind without this has no generations. */
  isNewGeneration?(next: T, previous: T): boolean;
  /** How long deletion waits. A kind without this is not deleted gracefully. */
  gracePeriod?(object: T, options: DeleteOptions): number;
  readonly scalable?: boolean;
  /** For a kind with finalizers in its spec, which only its `finalize` subresource changes. */
  readonly finalization?: { begin(object: T): T; isPending(object: T): boolean };

  readonly createsOnUpdate?: boolean;
  readonly needsResourceVersion?: boolean;

  // What a custom kind has from its definition.
  schema?(object: T): Schema;
  layout?(object: T): Layout;
  /** Prunes, and fills in defaults. */
  decode?(object: T): T;
  validate?(object: T): Errors;
  readonly scalePaths?: ScalePaths;
}

/** A custom kind has the subresources that its definition declares. */
export function serves(strategy: Strategy, subresource: Subresource): boolean {
  if (subresource === 'finalize') return !!strategy.finalization;
  return subresource === 'scale' ? !!strategy.scalable : !strategy.schema || !!strategy.initialStatus;
}
