// A write that must not be lost to a stale cache. Upstream reads the live object and patches it; this gets the same
// result, and takes one request instead of two while the cached copy is current.
import { failure, type Reply, success } from '../apiserver/requests.ts';
import { kindOf } from '../objects/kinds.ts';
import { type ApiObject, keyOf } from '../objects/meta.ts';
import { api } from './api.ts';
import type { Reconcile } from './controller.ts';

const ATTEMPTS = 5;
const REPLACED = failure(404, 'NotFound', 'another object has taken its name');

/** Whether the object that a request was meant for no longer exists. */
export function isGone(reply: Reply): boolean {
  return !reply.ok && reply.code === 404;
}

/**
 * Writes `edit(known)`; after a conflict or a server error, edits the live object instead. `edit` returns nothing
 * when there is nothing to change. An object with another UID counts as gone.
 */
export function* rewrite<T extends ApiObject>(
  known: T,
  part: 'spec' | 'status',
  edit: (current: T) => T | undefined,
): Reconcile<Reply<T>> {
  let current = known;
  for (let attempt = 1; ; attempt++) {
    const next = edit(current);
    if (!next) return success(current);
    const reply = yield* part === 'status' ? api.updateStatus(next) : api.update(next);
    if (reply.ok || attempt === ATTEMPTS || (reply.code !== 409 && reply.code < 500)) return reply;
    const live = (yield* api.get(kindOf(known), keyOf(known))) as Reply<T>;
    if (isGone(live)) return live;
    if (live.ok && live.value.metadata.uid !== known.metadata.uid) return REPLACED;
    if (live.ok) current = live.value;
  }
}
