// What Helm asks of the API server. It patches on the client's side, as Helm 3 does and Helm 4 with --server-side=false.
// Upstream: helm/pkg/kube/client.go.
import { getObject } from '../../apiserver/store.ts';
import { send } from '../../client/cluster.ts';
import { idOf, kindOf } from '../../objects/kinds.ts';
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import { applyObject } from '../operations/apply.ts';
import { USER, type World } from '../world.ts';
import { isKept } from './stages.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** The release no longer has this object, given by id. Unless it is `kept`, its deletion follows. */
    'helm-pruned': { object: string; kept: boolean };
  }
}

export function liveVersionOf({ store }: World, object: ApiObject): ApiObject | undefined {
  return getObject(store, kindOf(object), keyOf(object));
}

/** Gives the server's refusal, which is Helm's to report and not that of a kubectl line. */
export function createOrPatch(world: World, object: ApiObject, original?: ApiObject): string | undefined {
  if (original && original.metadata.uid === undefined) world.applied.set(idOf(object), original);
  const before = world.facts.length;
  applyObject(world, object);
  const last = world.facts.length > before ? world.facts.at(-1) : undefined;
  if (last?.type !== 'operation-failed' || last.refusal.reason !== 'server') return undefined;
  world.facts.pop();
  return last.refusal.message;
}

export function createHook(world: World, hook: ApiObject): string | undefined {
  const refusal = createOrPatch(world, hook);
  // No pipeline applies a hook again by itself.
  world.applied.delete(idOf(hook));
  return refusal;
}

export function remove(world: World, object: ApiObject): void {
  world.applied.delete(idOf(object));
  if (!liveVersionOf(world, object)) return;
  const options = { propagationPolicy: 'Background' } as const;
  send(world, USER, { verb: 'delete', kind: kindOf(object), key: keyOf(object), options });
}

export function prune(world: World, object: ApiObject): void {
  const live = liveVersionOf(world, object);
  if (live) world.facts.push({ type: 'helm-pruned', object: idOf(object), kept: isKept(live) });
  if (live && isKept(live)) world.applied.delete(idOf(object));
  else remove(world, object);
}
