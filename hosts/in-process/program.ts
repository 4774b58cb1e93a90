// Between the user's code, in any of its forms, and the run that hosts it.
import type { World } from '../../model/environment/world.ts';
import type { Call } from '../http/backend.ts';
import type { CacheEvent } from './mailbox.ts';

/** What the run offers to one life of the code. */
export interface Link {
  readonly world: World;
  send(call: Call, verb?: string): void;
  /** After a restart onto an API server that lags: the revision that its first list of a kind may show. */
  pastOf(kind: string): number | undefined;
  /** Queues a turn, which the search gives when it likes. */
  enqueue(turn: string): void;
  /** An error that is a finding, but does not end the process. */
  threw(error: unknown): void;
}

/** The work queue of a `defineController`. */
export interface Reconciler {
  observe(event: CacheEvent): void;
  takeTurn(turn: string): void;
  /** The keys whose reconcile has begun and not ended. */
  running(): string[];
}

export interface Program {
  /** For messages. */
  readonly name: string;
  /** The kinds that the model caches for it, as the user named them. */
  readonly cached: readonly string[];
  /** Called in a guest, at each start. */
  start(link: Link, adopt: (reconciler: Reconciler) => void): unknown;
  /** A frame of a stack trace, as it is in the user's source. */
  locate?(frame: string): string;
}
