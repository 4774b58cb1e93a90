// Which workloads a fault strikes. Coverage is counted in these pairs of a fault and a workload.
import { workloadIdOf } from '../model/apiserver/ownership.ts';
import { getObject, listObjects } from '../model/apiserver/store.ts';
import type { FaultAction } from '../model/client/actions.ts';
import type { Fact } from '../model/client/facts.ts';
import { zoneOf } from '../model/environment/faults/zones.ts';
import { inFocus } from '../model/environment/focus.ts';
import type { World } from '../model/environment/world.ts';
import { type ApiObject, keyOf } from '../model/objects/meta.ts';
import { isTerminal, type Pod } from '../model/objects/pod.ts';

/** `fault workload`, as in `drain Deployment/default/web`. */
export type Hit = `${string} ${string}`;

export function splitHit(hit: Hit): [fault: string, workload: string] {
  const space = hit.indexOf(' ');
  return [hit.slice(0, space), hit.slice(space + 1)];
}

function livePods({ store }: World, node?: string): Pod[] {
  return listObjects(store, 'Pod', node === undefined ? undefined : { node }).filter((pod) => !isTerminal(pod));
}

function objectsStruck(world: World, { actor, kind, subject }: FaultAction): ApiObject[] {
  const { store, machines, processes } = world;
  if (kind === 'Node' && subject !== undefined) return livePods(world, subject);
  if (kind === 'Zone')
    return [...machines.values()].flatMap(({ name, node }) => (zoneOf(node) === subject ? livePods(world, name) : []));
  if (kind !== undefined && subject !== undefined) {
    const object = getObject(store, kind, subject) ?? world.applied.get(`${kind}/${subject}`);
    return object ? [object] : [];
  }
  // What is left strikes a watch, a process or the whole cluster. Of a workload's watches, that on its pods counts.
  if (kind !== undefined && kind !== 'Pod') return [];
  const host = processes.get(actor)?.host;
  if (host === undefined) return livePods(world);
  return [...machines.values()].flatMap((machine) => (machine === host ? livePods(world, machine.name) : []));
}

function hits(world: World, fault: string, objects: readonly ApiObject[]): Hit[] {
  const workloads = objects.flatMap((object) => (inFocus(world, object) ? workloadIdOf(world.store, object) : []));
  return [...new Set(workloads)].map((workload): Hit => `${fault} ${workload}`);
}

/** What a fault would hit if it came now. One that meets a request is known only once it has. */
export function hitsOf(world: World, action: FaultAction): Hit[] {
  const strikes = world.config.faults.find(({ id }) => id === action.verb)?.strikes;
  return strikes === 'request' ? [] : hits(world, action.verb, objectsStruck(world, action));
}

/** What the step that gave this fact has hit. */
export function hitsIn(world: World, fact: Fact): Hit[] {
  if (fact.type === 'request' && fact.fate) {
    const { request } = fact;
    const key = 'key' in request ? request.key : 'object' in request ? keyOf(request.object) : '';
    const object = getObject(world.store, request.kind, key) ?? ('object' in request ? request.object : undefined);
    return object ? hits(world, fact.fate, [object]) : [];
  }
  if (fact.type !== 'fault') return [];
  // The fault may have ended these, so that the store no longer shows whom it struck.
  const written = world.facts.flatMap((each) =>
    each.type === 'write' && (each.change.kind === 'Pod' || !each.change.next) ? (each.change.previous ?? []) : [],
  );
  return [...hitsOf(world, fact.action), ...hits(world, fact.action.verb, written)];
}
