// What the center and the leaves of one search have in common.
import type { Property } from '../../../invariants/property.ts';
import type { World } from '../../../model/environment/world.ts';
import type { Census } from '../census.ts';
import type { Bounds } from '../moves.ts';
import type { Values } from './values.ts';

export interface Shared {
  /** It is only read and forked. */
  readonly booted: World;
  readonly checked: readonly Property[];
  readonly bounds: Bounds;
  readonly census: Census;
  readonly values: Values;
  /** Throws if the search must stop. */
  readonly pause: () => Promise<void>;
}
