// What the properties that Kubernetes does not promise have in common.
import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import type { Change } from '../../model/apiserver/store.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isActive, isReady, type Pod } from '../../model/objects/pod.ts';
import type { Property, Violation } from '../property.ts';

export function unpromised<State>(property: Property<State>): Property {
  const explanation = `Kubernetes does not promise this. ${property.explanation}`;
  return { ...property, explanation, offByDefault: true } as Property;
}

/** A violation by the workload of the first pod. */
export function aboutPods(
  { store }: World,
  pods: readonly [Pod, ...Pod[]],
  words: Pick<Violation, 'cause' | 'message' | 'remedy' | 'site' | 'witness'>,
): Violation {
  const nodes = pods.flatMap(({ spec }) => (spec.nodeName ? `Node/${spec.nodeName}` : []));
  return { ...words, object: workloadIdOf(store, pods[0]), involved: [...new Set([...pods.map(idOf), ...nodes])] };
}

/** The pod that this write gave a node, by a binding or at its creation. */
export function placedBy({ kind, previous, next }: Change): Pod | undefined {
  const isPlaced = kind === 'Pod' && (next as Pod | undefined)?.spec.nodeName;
  return isPlaced && !(previous as Pod | undefined)?.spec.nodeName ? (next as Pod) : undefined;
}

/** The ready pod that this write deleted. */
export function takenDownBy({ kind, previous, next }: Change): Pod | undefined {
  if (kind !== 'Pod' || !previous || (next && !next.metadata.deletionTimestamp)) return undefined;
  return isActive(previous as Pod) && isReady(previous as Pod) ? (previous as Pod) : undefined;
}
