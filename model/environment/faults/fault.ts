import type { Action, Choice } from '../../client/actions.ts';
import type { World } from '../world.ts';

export interface Fault {
  readonly id: string;
  readonly summary: string;
  /** A paragraph for `explain`. */
  readonly explanation: string;
  /** Off unless asked for, because stock Kubernetes makes no promise under it. */
  readonly offByDefault?: boolean;
  /** What it strikes: a watch, a request in flight, a process, or the cluster's objects and machines. */
  readonly strikes: 'watch' | 'request' | 'process' | 'cluster';
  /** Every way in which it could happen now, leaving out those that would change nothing. Each has `verb: id`. */
  options(world: World): Action[];
  inject(world: World, action: Action, choice: Choice): void;
  /** Whether this action leaves a node disturbed until `heal`. The search disturbs one node at a time. */
  lasts?(action: Action): boolean;
  /** Whether it may be undone before the ending, which undoes it in any case. By default it may. */
  canHeal?(world: World, action: Action): boolean;
  heal?(world: World, action: Action): void;
}
