// Tries placements out with the scheduler's own filters, as both node autoscalers do.
import type { Context } from '../../client/context.ts';
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import { isTerminal, type Pod } from '../../objects/pod.ts';
import { matchesNodeAffinity } from '../../objects/selectors.ts';
import { blockingTaint } from '../../objects/taints.ts';
import { findFeasibleNodes } from '../../scheduler/feasibility.ts';
import { charge, createSnapshot, refund, removeNode, setNode, type Snapshot } from '../../scheduler/snapshot.ts';
import { createStorage, VIEWED_KINDS } from '../../scheduler/storage.ts';

/** The cluster as the caches show it. */
export function snapshotOf(context: Context<unknown>): Snapshot {
  const storage = context.count('PersistentVolumeClaim') > 0 ? createStorage() : undefined;
  for (const kind of VIEWED_KINDS) {
    const table: Map<string, ApiObject> | undefined = storage?.[kind];
    if (table) for (const object of context.list(kind)) table.set(keyOf(object), object);
  }
  const snapshot = createSnapshot(storage);
  for (const node of context.list('Node')) setNode(snapshot, node);
  for (const { metadata } of context.list('Namespace')) snapshot.namespaces.set(metadata.name, metadata.labels);
  for (const pod of context.list('Pod'))
    if (pod.spec.nodeName && !isTerminal(pod)) charge(snapshot, pod, pod.spec.nodeName);
  return snapshot;
}

/** Charges the pod to a node that can take it. Returns whether there is one. */
export function place(snapshot: Snapshot, pod: Pod): boolean {
  const [node] = findFeasibleNodes({ snapshot, nominations: new Map(), nextNode: 0 }, pod).feasible;
  if (node) charge(snapshot, pod, node.name);
  return node !== undefined;
}

/** The pods that the DaemonSets would put on a node. */
export function daemonsFor(context: Context<unknown>, node: Node): Pod[] {
  return context.list('DaemonSet').flatMap(({ metadata, spec: { template } }) => {
    const runs =
      matchesNodeAffinity(template.spec, node) && !blockingTaint(node.spec?.taints, template.spec.tolerations);
    const labels = template.metadata?.labels;
    return runs ? { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, labels }, spec: template.spec } : [];
  });
}

/** Adds a node that is yet to come, with its daemons. */
export function expectNode(context: Context<unknown>, snapshot: Snapshot, node: Node): void {
  setNode(snapshot, node);
  if (snapshot.nodes.get(keyOf(node))?.pods.length === 0)
    for (const daemon of daemonsFor(context, node)) charge(snapshot, daemon, keyOf(node));
}

/** Takes a node out, with all that it holds. */
export function dropNode(snapshot: Snapshot, name: string): void {
  for (const pod of [...(snapshot.nodes.get(name)?.pods ?? [])]) refund(snapshot, pod, name);
  removeNode(snapshot, name);
}
