import type { Reconcile } from '../../client/controller.ts';
import { Retry } from '../../client/sync.ts';

/** Runs part of a sync and returns its error, for a controller that writes its status before it gives up. */
export function* caught(part: Reconcile<unknown>): Reconcile<Retry | undefined> {
  try {
    yield* part;
    return undefined;
  } catch (thrown) {
    if (thrown instanceof Retry) return thrown;
    throw thrown;
  }
}
