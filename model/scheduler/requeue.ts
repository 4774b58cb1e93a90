// Which events give an unschedulable pod another try. Upstream: the queueing hints in pkg/scheduler/backend/queue.
// A change that the hints pass over waits for the periodic flush.
import { deepEqual } from '../objects/equality.ts';
import type { Node } from '../objects/node.ts';
import { type Pod, priorityOf } from '../objects/pod.ts';
import { hasShrunk } from '../objects/resize.ts';
import type { FilterPlugin } from './filters/filter.ts';
import { filters } from './filters/index.ts';
import type { QueuedPod, Scheduler } from './memory.ts';
import { awaitFlush, requeue } from './queue.ts';

function someRejector({ rejectedBy }: QueuedPod, test: (filter: FilterPlugin) => boolean | undefined): boolean {
  return filters.some((filter) => rejectedBy.includes(filter.name) && test(filter));
}

function differsForScheduling(a: Node, b: Node): boolean {
  return (
    !deepEqual(a.metadata.labels, b.metadata.labels) ||
    !deepEqual(a.spec?.taints, b.spec?.taints) ||
    !deepEqual(a.status?.allocatable, b.status?.allocatable) ||
    Boolean(a.spec?.unschedulable) !== Boolean(b.spec?.unschedulable)
  );
}

/** Upstream also counts the end of a cordon as a change of taints. */
function taintsChanged(previous: Node | undefined, next: Node | undefined): boolean {
  if (!previous || !next) return false;
  const uncordoned = Boolean(previous.spec?.unschedulable) && !next.spec?.unschedulable;
  return uncordoned || !deepEqual(previous.spec?.taints, next.spec?.taints);
}

export function nodeChanged(scheduler: Scheduler, previous: Node | undefined, next: Node | undefined): void {
  const { memory, policies } = scheduler;
  if (memory.unschedulable.size === 0 || (previous && next && !differsForScheduling(previous, next))) return;
  const tainted = taintsChanged(previous, next);
  for (const entry of memory.unschedulable) {
    const helps =
      policies.queueingHints && entry.rejectedBy.length > 0
        ? someRejector(
            entry,
            (filter) => (tainted && !filter.readsTaints) || filter.afterNodeChange?.(entry.pod, previous, next),
          )
        : next !== undefined;
    if (helps) requeue(scheduler, entry, 'node-event');
    else awaitFlush(scheduler, entry);
  }
}

/** A pod took, changed or gave up its place on a node. Pods above `maxPriority` never had to yield to it. */
export function placedPodChanged(
  scheduler: Scheduler,
  previous: Pod | undefined,
  next: Pod | undefined,
  maxPriority = Infinity,
): void {
  const { memory, policies } = scheduler;
  if (memory.unschedulable.size === 0) return;
  if (previous && next && !hasShrunk(previous, next)) {
    const { labels, deletionTimestamp } = previous.metadata;
    if (deletionTimestamp === next.metadata.deletionTimestamp && deepEqual(labels, next.metadata.labels)) return;
  }
  for (const entry of memory.unschedulable) {
    if (priorityOf(entry.pod) > maxPriority) continue;
    const hinted = someRejector(entry, (filter) => filter.afterPodChange?.(entry.pod, previous, next));
    if (hinted || (!policies.queueingHints && !next)) requeue(scheduler, entry, 'pod-event');
    else if (someRejector(entry, (filter) => (next ? filter.readsPodLabels : filter.afterPodChange !== undefined)))
      awaitFlush(scheduler, entry);
  }
}

/** The cache or a namespace changed in a way for which upstream has no event. */
export function changedSilently(scheduler: Scheduler): void {
  for (const entry of scheduler.memory.unschedulable) {
    if (someRejector(entry, (filter) => filter.afterPodChange !== undefined)) awaitFlush(scheduler, entry);
  }
}

/** `entry.pod` is an unschedulable pod's new version. A change of status alone never counts. */
export function ownPodChanged(scheduler: Scheduler, entry: QueuedPod, previous: Pod): void {
  const { pod } = entry;
  if (deepEqual(previous.spec, pod.spec) && deepEqual(previous.metadata.labels, pod.metadata.labels)) return;
  if (!scheduler.policies.queueingHints || someRejector(entry, (filter) => filter.afterOwnChange?.(previous, pod)))
    requeue(scheduler, entry, 'updated');
  else awaitFlush(scheduler, entry);
}
