import type { Reconcile } from '../../client/controller.ts';
import { Retry } from '../../client/sync.ts';

/** Runs part of a sync and returns its result or its error, for a controller that writes its status before it gives up. */
export function* caught<T>(part: Reconcile<T>): Reconcile<T | Retry> {
  try {
    return yield* part;
  } catch (thrown) {
    if (thrown instanceof Retry) return thrown;
    throw thrown;
  }
}
