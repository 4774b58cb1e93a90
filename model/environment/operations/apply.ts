// `kubectl apply`, on the client's side. The last-applied configuration lives in `world.applied`, not in an annotation.
import { getObject } from '../../apiserver/store.ts';
import type { Choice } from '../../client/actions.ts';
import { idOf, isKind, kindOf } from '../../objects/kinds.ts';
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import { addMachine } from '../machines.ts';
import type { World } from '../world.ts';
import { ask } from './requests.ts';
import { threeWayPatch } from './three-way.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** A dumped object without what the server gave it. */
export function asManifest(object: ApiObject): ApiObject {
  if (object.metadata.uid === undefined && object.metadata.resourceVersion === undefined) return object;
  const {
    uid: _uid,
    resourceVersion: _version,
    generation: _generation,
    creationTimestamp: _time,
    ...metadata
  } = object.metadata;
  return { ...object, metadata };
}

/** A new Node is a new machine, whose kubelet registers it. Returns whether it worked. */
export function createObject(world: World, object: ApiObject, choice?: Choice): boolean {
  if (!isKind(object, 'Node') || world.machines.has(object.metadata.name))
    return ask(world, { verb: 'create', kind: kindOf(object), object }, choice) !== undefined;
  addMachine(world, object);
  return true;
}

/** An object from a dump carries its last-applied configuration with it. */
function recordedConfiguration(live: ApiObject): unknown {
  try {
    return JSON.parse(live.metadata.annotations?.[LAST_APPLIED] ?? '{}');
  } catch {
    return {};
  }
}

export function applyObject(world: World, given: ApiObject): void {
  const object = asManifest(given);
  const kind = kindOf(object);
  const key = keyOf(object);
  const id = idOf(object);
  const live = getObject(world.store, kind, key);
  if (live) {
    const planned = threeWayPatch(world.applied.get(id) ?? recordedConfiguration(live), object, live);
    if (planned && !ask(world, { verb: 'patch', kind, key, ...planned })) return;
  } else if (!createObject(world, object)) {
    return;
  }
  world.applied.set(id, object);
}
