// Adoption and release: how a controller decides which pods, ReplicaSets or ControllerRevisions are its own.
// Upstream: pkg/controller/controller_ref_manager.go.
import type { Failure } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import type { Reconcile } from '../../client/controller.ts';
import { Retry } from '../../client/sync.ts';
import { kindOf, type ObjectOf } from '../../objects/kinds.ts';
import { type ApiObject, controllerOf, controllerReference, isTerminating, keyOf, uidOf } from '../../objects/meta.ts';

/** What `owner` may claim, from the cache: the objects that name it, and its namespace's orphans. */
export function claimable<K extends string>(
  context: Context<unknown>,
  kind: K,
  owner: ApiObject,
): readonly ObjectOf<K>[] {
  const owned = context.list(kind, { owner: uidOf(owner) });
  const orphans = context.list(kind, { orphansIn: owner.metadata.namespace });
  // An object that names the owner, but not as its controller, is in both lists.
  return orphans.length === 0 ? owned : [...owned.filter((object) => controllerOf(object)), ...orphans];
}

/** The cache may not know that the owner is gone, and the garbage collector would delete what a dead owner adopts. */
function* canAdopt(owner: ApiObject): Reconcile<boolean> {
  const live = yield* api.get(kindOf(owner), keyOf(owner));
  return live.ok && uidOf(live.value) === uidOf(owner) && !isTerminating(live.value);
}

function* adopt(owner: ApiObject, object: ApiObject, finalizers?: readonly string[]): Reconcile<Failure | undefined> {
  const metadata = {
    uid: uidOf(object),
    ownerReferences: [controllerReference(owner)],
    ...(finalizers && { finalizers }),
  };
  const reply = yield* api.patch(object, 'strategic', { metadata });
  return reply.ok ? undefined : reply;
}

/** Removes the references to these owners. The UID makes the patch fail on a namesake. */
function* disown(
  object: ApiObject,
  ownerUids: readonly string[],
  finalizers?: readonly string[],
): Reconcile<Failure | undefined> {
  const metadata = {
    uid: uidOf(object),
    ownerReferences: ownerUids.map((uid) => ({ $patch: 'delete', uid })),
    ...(finalizers && { '$deleteFromPrimitiveList/finalizers': finalizers }),
  };
  const reply = yield* api.patch(object, 'strategic', { metadata });
  return reply.ok ? undefined : reply;
}

/**
 * Adopts the orphans that match and releases the dependents that no longer do. Returns the owner's objects as the
 * cache has them, or retries the sync once all have been tried. `finalizers` come and go with the reference.
 */
export function* claim<T extends ApiObject>(
  owner: ApiObject,
  candidates: readonly T[],
  matches: (object: T) => boolean,
  finalizers?: readonly string[],
): Reconcile<T[]> {
  const claimed: T[] = [];
  let mayAdopt: boolean | undefined;
  let retry: Retry | undefined;
  for (const object of candidates) {
    const controller = controllerOf(object);
    if (controller) {
      if (controller.uid !== owner.metadata.uid) continue;
      if (matches(object)) claimed.push(object);
      else if (!isTerminating(owner)) {
        const failure = yield* disown(object, [controller.uid], finalizers);
        if (failure && failure.reason !== 'NotFound' && failure.reason !== 'Invalid') retry = new Retry(failure);
      }
    } else if (!isTerminating(owner) && !isTerminating(object) && matches(object)) {
      mayAdopt ??= yield* canAdopt(owner);
      const failure = mayAdopt ? yield* adopt(owner, object, finalizers) : undefined;
      if (mayAdopt && !failure) claimed.push(object);
      else if (failure?.reason !== 'NotFound') retry = new Retry(failure);
    }
  }
  if (retry) throw retry;
  return claimed;
}
