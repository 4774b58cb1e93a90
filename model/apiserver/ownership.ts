// Who owns what, read from the store. For faults and properties: components use their own caches.
import { idOf, kindOf } from '../objects/kinds.ts';
import { type ApiObject, controllerOf, makeKey, uidOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import { getObject, listObjects, type Store } from './store.ts';

// Owner references can form a cycle.
const MAX_DEPTH = 8;

/** The object's controller, if it is still in the store. */
export function storedControllerOf(store: Store, object: ApiObject): ApiObject | undefined {
  const reference = controllerOf(object);
  if (!reference) return undefined;
  const kind = kindOf(reference);
  const owner =
    getObject(store, kind, makeKey(object.metadata.namespace, reference.name)) ??
    getObject(store, kind, reference.name);
  return owner && uidOf(owner) === reference.uid ? owner : undefined;
}

/** The object and the controllers above it, nearest first: a pod, its ReplicaSet, its Deployment. */
export function lineageOf(store: Store, object: ApiObject): ApiObject[] {
  const lineage: ApiObject[] = [];
  for (
    let next: ApiObject | undefined = object;
    next && lineage.length < MAX_DEPTH;
    next = storedControllerOf(store, next)
  ) {
    lineage.push(next);
  }
  return lineage;
}

/** The topmost controller: a pod's Deployment, or a bare pod itself. */
export function workloadOf(store: Store, object: ApiObject): ApiObject {
  return lineageOf(store, object).at(-1) ?? object;
}

export function workloadIdOf(store: Store, object: ApiObject): string {
  return idOf(workloadOf(store, object));
}

/** The objects of a kind that `owner` controls. */
export function controlledBy<K extends string>(
  store: Store,
  kind: K,
  owner: ApiObject,
): ReturnType<typeof listObjects<K>> {
  const uid = uidOf(owner);
  return listObjects(store, kind, { owner: uid }).filter((object) => controllerOf(object)?.uid === uid);
}

const BETWEEN: Readonly<Record<string, string>> = { Deployment: 'ReplicaSet', Rollout: 'ReplicaSet', CronJob: 'Job' };

/** A workload's pods, terminal and terminating ones included. */
export function podsOf(store: Store, workload: ApiObject): Pod[] {
  const between = BETWEEN[workload.kind];
  const owners = between ? controlledBy(store, between, workload) : [workload];
  return owners.flatMap((owner) => controlledBy(store, 'Pod', owner));
}
