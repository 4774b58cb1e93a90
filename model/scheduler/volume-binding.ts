// Binds the claims that wait for their first consumer, between a pod's assumption and its own bind.
// Upstream: AssumePodVolumes and BindPodVolumes in plugins/volumebinding/binder.go.
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Reconcile, type Watch, watch } from '../client/controller.ts';
import { type ApiObject, keyOf, uidOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import {
  annotationOf,
  CLAIM,
  claimKeysOf,
  isFullyBound,
  isNewer,
  type PersistentVolume,
  type PersistentVolumeClaim,
  VOLUME,
  withAnnotation,
} from '../objects/storage.ts';
import { MINUTE } from '../objects/time.ts';
import { reaches, withClaim } from '../objects/volume-matching.ts';
import type { Turn } from './cycle.ts';
import { volumeFilters } from './filters/volumes.ts';
import type { QueuedPod, Scheduler, SchedulerMemory } from './memory.ts';
import { offerHead, requeue } from './queue.ts';
import { knownNode } from './snapshot.ts';
import { claimsOf, ownVolume, planBindings, type Storage, VIEWED_KINDS } from './storage.ts';

const BIND_TIMEOUT = 10 * MINUTE;
const WAIT = 'volumes of ';

/** A volume with its new `claimRef`, or a claim with its selected node. */
type Write = Readonly<{ claim: string; object: PersistentVolume | PersistentVolumeClaim }>;
export type VolumeWait = Readonly<{ entry: QueuedPod; node: string; writes: readonly Write[]; deadline: number }>;

function store(storage: Storage | undefined, kind: keyof Storage, key: string, object: ApiObject | undefined): void {
  const table: Map<string, ApiObject> | undefined = storage?.[kind];
  if (object) table?.set(key, object);
  else table?.delete(key);
}

/** Any event about the object ends what was assumed of it. */
function refresh(scheduler: Scheduler, kind: keyof Storage, key: string): void {
  const { context, memory } = scheduler;
  store(memory.snapshot.storage, kind, key, context.get(kind, key));
  for (const entry of memory.unschedulable) {
    if (kind === CLAIM && !claimKeysOf(entry.pod).includes(key)) continue;
    if (volumeFilters.some(({ name }) => entry.rejectedBy.includes(name))) requeue(scheduler, entry, 'storage-event');
  }
}

export function storageWatches(open: (context: Context<SchedulerMemory>) => Scheduler): Watch<SchedulerMemory>[] {
  return VIEWED_KINDS.map((kind) => {
    const changed = (object: ApiObject, context: Context<SchedulerMemory>): void => {
      const scheduler = open(context);
      refresh(scheduler, kind, keyOf(object));
      wakeVolumeWaits(scheduler);
      offerHead(scheduler);
    };
    return watch(kind, { add: changed, update: (_previous, next, context) => changed(next, context), delete: changed });
  });
}

/** So that the next cycle gives the same volume to no other claim. */
export function assumeVolumes({ memory: { snapshot } }: Scheduler, pod: Pod, name: string): Write[] | undefined {
  const { storage } = snapshot;
  const node = storage && knownNode(snapshot, name)?.node;
  const bindings = storage && node && planBindings(storage, claimsOf(storage, pod), node);
  if (!bindings?.length) return undefined;
  return bindings.map(({ claim, volume }) => {
    const object = volume ? withClaim(volume, claim) : withAnnotation(claim, 'selectedNode', name);
    store(storage, object.kind, keyOf(object), object);
    return { claim: keyOf(claim), object };
  });
}

function revert(scheduler: Scheduler, writes: readonly Write[]): void {
  for (const { object } of writes) refresh(scheduler, object.kind, keyOf(object));
}

/** Sends the writes, and leaves the pod waiting for their effect. Returns the error, if there is one. */
export function* bindVolumes(
  turn: Turn,
  entry: QueuedPod,
  node: string,
  assumed: readonly Write[],
): Reconcile<string | undefined> {
  const writes: Write[] = [];
  for (const { claim, object } of assumed) {
    const reply = yield* api.update(object);
    if (!reply.ok) {
      turn.use((scheduler) => revert(scheduler, assumed));
      return reply.message;
    }
    writes.push({ claim, object: reply.value });
  }
  turn.use((scheduler) => {
    const deadline = scheduler.context.now + BIND_TIMEOUT;
    scheduler.memory.volumeWaits.set(uidOf(entry.pod), { entry, node, writes, deadline });
    wakeVolumeWaits(scheduler);
  });
  return undefined;
}

/** Whether the claim is bound, or why it never will be. */
function checkWrite({ context }: Scheduler, { claim: key, object }: Write, name: string): boolean | string {
  const node = context.get('Node', name);
  const claim = context.get(CLAIM, key);
  const current = context.get(object.kind, keyOf(object));
  if (!node) return `failed to get node "${name}"`;
  if (!claim || !current) return `failed to check the binding of "${key}"`;
  if (isNewer(object, current)) return false;
  if (current.kind === VOLUME && !current.spec.claimRef?.uid) return `ClaimRef got reset for pv "${keyOf(current)}"`;
  if (current.kind === CLAIM && annotationOf(current, 'selectedNode') !== name)
    return `provisioning failed for PVC "${claim.metadata.name}"`;
  const volume = ownVolume(claim, context.get(VOLUME, claim.spec.volumeName));
  if (volume && !reaches(volume, node)) return `pv "${keyOf(volume)}" node affinity doesn't match node "${name}"`;
  return volume !== undefined && isFullyBound(claim);
}

function checkWait(scheduler: Scheduler, { entry, node, writes, deadline }: VolumeWait): boolean | string {
  const { context, policies } = scheduler;
  if (context.get('Pod', entry.key)?.metadata.uid !== uidOf(entry.pod)) return 'pod does not exist any more';
  if (!policies.waitsForVolumes) return true;
  const first = writes.map((write) => checkWrite(scheduler, write, node)).find((result) => result !== true) ?? true;
  return first === false && deadline <= context.now ? 'context deadline exceeded' : first;
}

/** Upstream polls. Here a wait takes a step only once it is over. */
export function wakeVolumeWaits(scheduler: Scheduler): void {
  const { context, memory } = scheduler;
  for (const wait of memory.volumeWaits.values()) {
    const isOver = checkWait(scheduler, wait) !== false;
    context.enqueueAfter(WAIT + wait.entry.key, isOver ? 0 : wait.deadline - context.now);
  }
}

export const isVolumeWait = (key: string): boolean => key.startsWith(WAIT);

/** Ends a wait of this key, if one is over. */
export function endVolumeWait(scheduler: Scheduler, key: string): (VolumeWait & { error?: string }) | undefined {
  const { context, memory } = scheduler;
  const wait = [...memory.volumeWaits.values()].find(
    (each) => WAIT + each.entry.key === key && checkWait(scheduler, each) !== false,
  );
  const result = wait && checkWait(scheduler, wait);
  if (wait) memory.volumeWaits.delete(uidOf(wait.entry.pod));
  if (wait && result !== true) revert(scheduler, wait.writes);
  context.cancelTimer(key);
  wakeVolumeWaits(scheduler);
  return wait && { ...wait, error: typeof result === 'string' ? result : undefined };
}
