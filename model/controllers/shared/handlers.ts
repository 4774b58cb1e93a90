// The event handlers that workload controllers have for their dependents: queue the owner, and lower its expectations.
// Upstream repeats them in each controller; these follow pkg/controller/replicaset/replica_set.go.
import type { Context } from '../../client/context.ts';
import type { Handlers } from '../../client/controller.ts';
import { type Expectations, observeCreation, observeDeletion } from '../../client/expectations.ts';
import { deepEqual } from '../../objects/equality.ts';
import type { ObjectOf } from '../../objects/kinds.ts';
import { type ApiObject, controllerOf, isTerminating, keyOf } from '../../objects/meta.ts';
import { availableAt, isReady, type Pod } from '../../objects/pod.ts';
import { SECOND } from '../../objects/time.ts';
import { cachedControllerOf, enqueueAdopters } from './owners.ts';

/** What a controller does beside queueing the owner. */
export interface DependentHooks<Owner, T, Memory> {
  created?(owner: Owner, object: T, context: Context<Memory>): void;
  updated?(owner: Owner, previous: T, next: T, context: Context<Memory>): void;
  deleted?(owner: Owner, object: T, context: Context<Memory>): void;
  /** Whether an update that carries a deletionTimestamp counts as the deletion. An add that has one always does. */
  readonly terminatingIsDeleted?: boolean;
}

/** Queues the dependent's controller of this kind, or for an orphan those that might adopt it. A resync queues nothing. */
export function dependentHandlers<K extends string, T extends ApiObject, Memory>(
  ownerKind: K,
  hooks: DependentHooks<ObjectOf<K>, T, Memory> = {},
): Required<Handlers<T, Memory>> {
  const deleted = (object: T, context: Context<Memory>): void => {
    const owner = cachedControllerOf(context, ownerKind, object);
    if (!owner) return;
    hooks.deleted?.(owner, object, context);
    context.enqueueObject(owner);
  };
  return {
    add(object, context) {
      if (isTerminating(object)) return deleted(object, context);
      if (!controllerOf(object)) return enqueueAdopters(context, ownerKind, object);
      const owner = cachedControllerOf(context, ownerKind, object);
      if (!owner) return;
      hooks.created?.(owner, object, context);
      context.enqueueObject(owner);
    },
    update(previous, next, context) {
      if (previous.metadata.resourceVersion === next.metadata.resourceVersion) return;
      const relabelled = !deepEqual(previous.metadata.labels, next.metadata.labels);
      if (hooks.terminatingIsDeleted && isTerminating(next)) {
        deleted(next, context);
        if (relabelled) deleted(previous, context);
        return;
      }
      const controller = controllerOf(next);
      const changedHands = !deepEqual(controllerOf(previous), controller);
      const former = changedHands ? cachedControllerOf(context, ownerKind, previous) : undefined;
      if (former) context.enqueueObject(former);
      if (!controller) {
        if (relabelled || changedHands) enqueueAdopters(context, ownerKind, next);
        return;
      }
      const owner = cachedControllerOf(context, ownerKind, next);
      if (!owner) return;
      context.enqueueObject(owner);
      hooks.updated?.(owner, previous, next, context);
    },
    delete: deleted,
  };
}

type PodOwner = ApiObject & Readonly<{ spec: Readonly<{ minReadySeconds?: number }> }>;

/** No event says that a ready pod has become available, so its owner needs a timer. */
function wakeWhenAvailable(owner: PodOwner, previous: Pod, next: Pod, context: Context<unknown>): void {
  const { minReadySeconds } = owner.spec;
  if (minReadySeconds && isReady(next) && !isReady(previous)) {
    context.enqueueAfter(keyOf(owner), minReadySeconds * SECOND);
  }
}

/** When the next of these ready pods becomes available; Infinity if none is waiting to. */
export function nextAvailability(pods: readonly Pod[], minReadySeconds: number | undefined, now: number): number {
  let next = Infinity;
  for (const pod of pods) {
    const at = availableAt(pod, minReadySeconds) ?? Infinity;
    if (at > now && at < next) next = at;
  }
  return next;
}

/** The pod handlers of a controller with expectations. */
export function podHandlers<Memory extends { readonly expectations: Expectations }>(
  ownerKind: 'ReplicaSet' | 'ReplicationController' | 'DaemonSet',
): Required<Handlers<Pod, Memory>> {
  return dependentHandlers<typeof ownerKind, Pod, Memory>(ownerKind, {
    terminatingIsDeleted: true,
    created: (owner, _pod, context) => observeCreation(context, keyOf(owner)),
    updated: wakeWhenAvailable,
    deleted: (owner, pod, context) => observeDeletion(context, keyOf(owner), keyOf(pod)),
  });
}
