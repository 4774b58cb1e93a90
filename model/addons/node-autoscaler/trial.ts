// Tries placements out with the scheduler's own filters, as both node autoscalers do.
import type { Context } from '../../client/context.ts';
import { keyOf } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import { matchesNodeAffinity } from '../../objects/selectors.ts';
import { blockingTaint } from '../../objects/taints.ts';
import { findFeasibleNodes } from '../../scheduler/feasibility.ts';
import { listedSnapshot } from '../../scheduler/listed-snapshot.ts';
import { charge, refund, removeNode, setNode, type Snapshot } from '../../scheduler/snapshot.ts';

/** The cluster as the caches show it. */
export function snapshotOf(context: Context<unknown>): Snapshot {
  return listedSnapshot(context, context.count('PersistentVolumeClaim') > 0);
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
