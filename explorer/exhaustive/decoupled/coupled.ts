// What the decoupled search cannot take: whatever ties two processes together other than through the API and the clock.
import type { Property } from '../../../invariants/property.ts';
import { compactionInterval } from '../../../model/apiserver/compaction.ts';
import type { Fault } from '../../../model/environment/faults/fault.ts';
import type { World } from '../../../model/environment/world.ts';
import { Annotation } from '../../../model/objects/annotations.ts';
import { type Bounds, faultsWithin } from '../moves.ts';
import type { FaultId } from '../../../model/client/actions.ts';
import { isSeparable } from './separable.ts';

/** Thrown to hand the bounds to the search over whole worlds. */
export class Coupled extends Error {}

/** Where each fault that it can take acts, cheapest first. One of a `process` changes it or its machine, and writes nothing. */
const TARGETS = new Map<FaultId, 'process' | 'request' | 'store'>([
  ['reapply', 'store'],
  ['restart', 'process'],
  ['pod-crash', 'process'],
  ['request-fails', 'request'],
  ['watch-break', 'process'],
  ['rollout', 'store'],
  ['force-delete', 'store'],
  ['pod-delete', 'store'],
  ['reply-lost', 'request'],
]);

export function faultsOn(target: 'process' | 'request' | 'store', world: World, bounds: Bounds): Fault[] {
  return faultsWithin(world, bounds).filter(({ id }) => TARGETS.get(id) === target);
}

/** So that a search which is cut short has covered the most. */
export function inOrderOfCost(faults: readonly Fault[]): string[] {
  const ids = faults.map(({ id }) => id);
  return [...[...TARGETS.keys()].filter((id) => ids.includes(id)), ...ids.filter((id) => !TARGETS.has(id))];
}

export function requireDecoupled(world: World, checked: readonly Property[], bounds: Bounds): void {
  const { scenario, settings } = world.config;
  const { operations, focus, ownProperties = [], ownWebhooks = [] } = scenario;
  if (operations.length + focus.length > 0) throw new Coupled('lines of the user, or a focus');
  if (ownProperties.length + ownWebhooks.length > 0) throw new Coupled('code of the user, which may read anything');
  if (JSON.stringify(scenario.objects).includes(Annotation.needs)) throw new Coupled('pods that need others');
  if (world.elections?.size || compactionInterval(settings) > 0) throw new Coupled('elections or compaction');
  const fault = bounds.faults > 0 && faultsWithin(world, bounds).find(({ id }) => !TARGETS.has(id));
  if (fault) throw new Coupled(fault.id);
  const property = checked.find((each) => !isSeparable(each));
  if (property) throw new Coupled(property.id);
}
