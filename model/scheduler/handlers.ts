// What the scheduler does with its watches' events. Upstream: pkg/scheduler/eventhandlers.go.
// Each pod event goes through two filtering handlers: bound pods to the cache, waiting ones to the queue.
import { present } from '../objects/assert.ts';
import { isTerminating, keyOf, uidOf } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import { type Pod, priorityOf } from '../objects/pod.ts';
import { confirm, deleteNode, forget, release, updateCached } from './cache.ts';
import type { Departure } from './facts.ts';
import type { Scheduler } from './memory.ts';
import { addPending, removeQueued } from './queue.ts';
import { changedSilently, nodeChanged, ownPodChanged, placedPodChanged } from './requeue.ts';
import { setNode } from './snapshot.ts';

export const DEFAULT_SCHEDULER = 'default-scheduler';

function isPlaced({ policies }: Scheduler, pod: Pod): boolean {
  return Boolean(pod.spec.nodeName) && policies.occupiesNode(pod);
}

export function isWaiting({ spec }: Pod): boolean {
  return !spec.nodeName && (spec.schedulerName || DEFAULT_SCHEDULER) === DEFAULT_SCHEDULER;
}

export function nominate({ memory }: Scheduler, pod: Pod, node: string | undefined): void {
  if (node) memory.nominations.set(uidOf(pod), { pod, node });
  else memory.nominations.delete(uidOf(pod));
}

/** The room that was kept for a pod is open again to those that had to yield to it. */
function withdrawNomination(scheduler: Scheduler, pod: Pod): void {
  const kept = scheduler.memory.nominations.delete(uidOf(pod));
  if (pod.status?.nominatedNodeName) placedPodChanged(scheduler, pod, undefined, priorityOf(pod));
  else if (kept) changedSilently(scheduler);
}

function addPlaced(scheduler: Scheduler, pod: Pod): void {
  const moved = confirm(scheduler, pod, present(pod.spec.nodeName, "a bound pod's node"));
  placedPodChanged(scheduler, undefined, pod);
  if (moved) changedSilently(scheduler);
}

function addWaiting(scheduler: Scheduler, pod: Pod): void {
  if (pod.spec.schedulingGates?.length || isTerminating(pod)) return;
  removeQueued(scheduler, keyOf(pod));
  addPending(scheduler, pod);
  if (pod.status?.nominatedNodeName) nominate(scheduler, pod, pod.status.nominatedNodeName);
}

function updateWaiting(scheduler: Scheduler, previous: Pod, next: Pod): void {
  const { memory } = scheduler;
  if (previous.metadata.resourceVersion === next.metadata.resourceVersion || memory.cached.has(uidOf(next))) return;
  const entry = memory.queued.get(keyOf(next));
  if (!entry) return addWaiting(scheduler, next);
  entry.pod = next;
  if (entry.queue === 'unschedulable') ownPodChanged(scheduler, entry, previous);
  const before = previous.status?.nominatedNodeName;
  const after = next.status?.nominatedNodeName;
  if (before && before !== after) withdrawNomination(scheduler, previous);
  // A nomination that the watch has yet to show stays.
  nominate(scheduler, next, after || memory.nominations.get(uidOf(next))?.node);
}

function removeWaiting(scheduler: Scheduler, pod: Pod, why: Departure | 'bound'): void {
  removeQueued(scheduler, keyOf(pod));
  scheduler.context.record({ type: 'unqueued', pod, why });
  withdrawNomination(scheduler, pod);
}

export function podAdded(scheduler: Scheduler, pod: Pod): void {
  if (isPlaced(scheduler, pod)) addPlaced(scheduler, pod);
  else if (isWaiting(pod)) addWaiting(scheduler, pod);
}

export function podDeleted(scheduler: Scheduler, pod: Pod, why: Departure): void {
  if (why === 'tombstone' && !scheduler.policies.unwrapsTombstones) return;
  if (isWaiting(pod)) removeWaiting(scheduler, pod, why);
  if (why === 'tombstone' && !isPlaced(scheduler, pod) && !scheduler.policies.distrustsTombstones) return;
  // A tombstone's pod may have been bound since, so it goes to the cache whatever it says.
  if (isPlaced(scheduler, pod) || why === 'tombstone') {
    release(scheduler, pod, why);
    return placedPodChanged(scheduler, pod, undefined);
  }
  // A bind that is under way will fail, and forget the pod then.
  const isBinding = scheduler.memory.cached.get(uidOf(pod))?.stage === 'binding';
  if (why === 'deleted' && isBinding && !scheduler.policies.forgetsDeletedAtOnce) return;
  if (forget(scheduler, pod, why)) placedPodChanged(scheduler, pod, undefined);
}

export function podUpdated(scheduler: Scheduler, previous: Pod, next: Pod): void {
  if (uidOf(previous) !== uidOf(next) && scheduler.policies.splitsChangedUid) {
    podDeleted(scheduler, previous, 'replaced');
    return podAdded(scheduler, next);
  }
  if (isWaiting(previous)) {
    if (isWaiting(next)) return updateWaiting(scheduler, previous, next);
    removeWaiting(scheduler, previous, 'bound');
  }
  if (isPlaced(scheduler, previous) && isPlaced(scheduler, next)) {
    updateCached(scheduler, next);
    return placedPodChanged(scheduler, previous, next);
  }
  if (isPlaced(scheduler, previous)) {
    release(scheduler, previous, uidOf(previous) === uidOf(next) ? 'terminating' : 'replaced');
    placedPodChanged(scheduler, previous, undefined);
  }
  podAdded(scheduler, next);
}

export function nodeUpdated(scheduler: Scheduler, previous: Node | undefined, next: Node): void {
  setNode(scheduler.memory.snapshot, next);
  nodeChanged(scheduler, previous, next);
}

export function nodeDeleted(scheduler: Scheduler, node: Node): void {
  deleteNode(scheduler, node.metadata.name);
  nodeChanged(scheduler, node, undefined);
}
