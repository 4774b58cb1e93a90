// The scheduler's cache, keyed by UID: assume, finish binding, confirm, forget, release.
// Upstream: pkg/scheduler/backend/cache/cache.go.
import { uidOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import type { Charge, ForgetCause, ReleaseCause } from './facts.ts';
import type { CachedPod, Scheduler, SchedulerMemory } from './memory.ts';
import { charge, emptyNodeInfo, recharge, refund, removeNode } from './snapshot.ts';

/** The work queue's key for expiring assumptions. A pod's key has a slash. */
export const EXPIRY_KEY = 'assumed-pods';

function account({ snapshot }: SchedulerMemory, pod: Pod, node: string): Charge {
  const { requested, allocatable, pods } = snapshot.nodes.get(node) ?? emptyNodeInfo(node);
  return { pod, node, requested, podCount: pods.length, allocatable };
}

function scheduleExpiry({ context, memory }: Scheduler): void {
  context.cancelTimer(EXPIRY_KEY);
  // All assumptions live equally long, so the oldest is due first.
  const [first] = memory.deadlines.values();
  if (first !== undefined) context.enqueueAfter(EXPIRY_KEY, first - context.now);
}

function clearDeadline(scheduler: Scheduler, uid: string): void {
  if (scheduler.memory.deadlines.delete(uid)) scheduleExpiry(scheduler);
}

function drop(scheduler: Scheduler, { pod, node }: CachedPod): Charge {
  const { memory } = scheduler;
  memory.cached.delete(uidOf(pod));
  clearDeadline(scheduler, uidOf(pod));
  refund(memory.snapshot, pod, node);
  return account(memory, pod, node);
}

export function assume({ context, memory }: Scheduler, pod: Pod, node: string): void {
  memory.cached.set(uidOf(pod), { pod, node, stage: 'binding' });
  charge(memory.snapshot, pod, node);
  context.record({ type: 'assumed', ...account(memory, pod, node) });
}

export function finishBinding(scheduler: Scheduler, pod: Pod): void {
  const { context, memory, policies } = scheduler;
  const cached = memory.cached.get(uidOf(pod));
  if (cached?.stage !== 'binding') return;
  cached.stage = 'bound';
  if (policies.assumedPodTtl === undefined) return;
  memory.deadlines.set(uidOf(pod), context.now + policies.assumedPodTtl);
  scheduleExpiry(scheduler);
}

/** Takes back an assumption. Returns whether there was one. */
export function forget(scheduler: Scheduler, pod: Pod, why: ForgetCause): boolean {
  const cached = scheduler.memory.cached.get(uidOf(pod));
  if (!cached || cached.stage === 'confirmed') return false;
  scheduler.context.record({ type: 'forgotten', ...drop(scheduler, cached), why });
  return true;
}

/** Returns whether any assumption was due. */
export function expireAssumptions(scheduler: Scheduler): boolean {
  const { context, memory, policies } = scheduler;
  const before = memory.cached.size;
  for (const [uid, deadline] of memory.deadlines) {
    const cached = memory.cached.get(uid);
    if (cached && deadline <= context.now)
      context.record({ type: 'expired', ...drop(scheduler, cached), after: policies.assumedPodTtl ?? 0 });
  }
  return memory.cached.size < before;
}

/** Adds a pod that the watch shows bound. Returns whether that freed another node, on which it was assumed. */
export function confirm(scheduler: Scheduler, pod: Pod, node: string): boolean {
  const { context, memory } = scheduler;
  const assumed = memory.cached.get(uidOf(pod));
  const moved = assumed !== undefined && assumed.node !== node;
  if (moved) drop(scheduler, assumed);
  if (assumed && !moved) recharge(memory.snapshot, assumed.pod, pod, node);
  else charge(memory.snapshot, pod, node);
  clearDeadline(scheduler, uidOf(pod));
  memory.cached.set(uidOf(pod), { pod, node, stage: 'confirmed' });
  context.record({ type: 'confirmed', ...account(memory, pod, node), assumedOn: assumed?.node });
  return moved;
}

/** As upstream, an update of a pod that the cache has not confirmed is refused. */
export function updateCached({ memory }: Scheduler, pod: Pod): void {
  const cached = memory.cached.get(uidOf(pod));
  if (cached?.stage !== 'confirmed') return;
  recharge(memory.snapshot, cached.pod, pod, cached.node);
  cached.pod = pod;
}

/** Refunds the cached copy, assumed or confirmed, whatever the event says about the pod's node. */
export function release(scheduler: Scheduler, pod: Pod, why: ReleaseCause): void {
  const cached = scheduler.memory.cached.get(uidOf(pod));
  if (cached) scheduler.context.record({ type: 'released', ...drop(scheduler, cached), why });
}

/** The pods stay behind in a ghost entry: their deletions come on another watch, and the node may return first. */
export function deleteNode(scheduler: Scheduler, name: string): void {
  const { snapshot } = scheduler.memory;
  if (!scheduler.policies.keepsPodsOfDeletedNode) {
    for (const pod of [...(snapshot.nodes.get(name)?.pods ?? [])]) release(scheduler, pod, 'node-deleted');
  }
  removeNode(snapshot, name);
}
