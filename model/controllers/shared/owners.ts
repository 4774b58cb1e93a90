// From a dependent to its owners, in a controller's cache.
import type { Context } from '../../client/context.ts';
import type { ObjectOf } from '../../objects/kinds.ts';
import { type ApiObject, controllerOf, type Labels, makeKey } from '../../objects/meta.ts';
import { type LabelSelector, matchesSelector } from '../../objects/selectors.ts';

/** The dependent's controller, if it is of this kind and the cache holds that very object. */
export function cachedControllerOf<K extends string>(
  context: Context<unknown>,
  kind: K,
  dependent: ApiObject,
): ObjectOf<K> | undefined {
  const reference = controllerOf(dependent);
  if (reference?.kind !== kind) return undefined;
  const owner = context.get(kind, makeKey(dependent.metadata.namespace, reference.name));
  return owner?.metadata.uid === reference.uid ? owner : undefined;
}

/** Whether a workload's selector matches the object. A ReplicationController's is a plain map. */
export function selects(workload: ApiObject, object: ApiObject): boolean {
  const { selector } = workload.spec as { readonly selector?: LabelSelector | Labels };
  return matchesSelector(
    workload.kind === 'ReplicationController' ? { matchLabels: selector as Labels } : (selector as LabelSelector),
    object.metadata.labels,
  );
}

/** Queues every cached workload of this kind that might adopt the orphan. */
export function enqueueAdopters(context: Context<unknown>, kind: string, orphan: ApiObject): void {
  if (!orphan.metadata.labels) return;
  for (const workload of context.list(kind)) {
    if (workload.metadata.namespace === orphan.metadata.namespace && selects(workload, orphan)) {
      context.enqueueObject(workload);
    }
  }
}
