// A shared informer: a watch, the queue ahead of the cache, the cache, and the handlers.
// Upstream: client-go/tools/cache (RealFIFO). Handlers run in the step that updates the cache, not later.
import { isExpired } from '../apiserver/compaction.ts';
import type { Filter } from '../apiserver/requests.ts';
import { objectsAt } from '../apiserver/rewind.ts';
import { type Change, changesSince } from '../apiserver/store.ts';
import { requiredValue, selectObjects } from '../apiserver/watch.ts';
import { type ApiObject, keyOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import { createTable, put, type Table } from '../objects/table.ts';
import { createTask, disable, enable, type Task } from './agenda.ts';
import type { Cluster } from './cluster.ts';
import { Context } from './context.ts';
import type { Handlers } from './controller.ts';
import type { WorkQueue } from './work-queue.ts';

export interface Delta {
  /** A relist yields REPLACED, TOMBSTONE for what is gone, and SYNC for what has not changed. */
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'REPLACED' | 'TOMBSTONE' | 'SYNC';
  readonly key: string;
  readonly object: ApiObject;
}

export interface Informer {
  readonly process: string;
  readonly kind: string;
  readonly filter: Filter | undefined;
  readonly cache: Table;
  /** Oldest first. The first `received` are in the queue; the rest are still on the watch, and a break loses them. */
  readonly pending: Delta[];
  received: number;
  broken: boolean;
  /** While it is broken: the revision from which it will try to resume, unless it already knows that it cannot. */
  resumeFrom: number | undefined;
  readonly listeners: { readonly workQueue: WorkQueue; readonly handlers: Handlers<ApiObject, unknown> }[];
  deliverTask: Task;
  relistTask: Task | undefined;
}

/** One kind's informers. A kubelet's select one node, and are found without looking at the others. */
export interface Watchers {
  readonly all: Informer[];
  readonly byNode: Map<string, Informer[]>;
}

export function isRemoval(delta: Delta): boolean {
  return delta.type === 'DELETED' || delta.type === 'TOMBSTONE';
}

function latestKnown({ cache, pending }: Informer): Map<string, ApiObject> {
  const known = new Map(cache.objects);
  for (const delta of pending) {
    if (isRemoval(delta)) known.delete(delta.key);
    else known.set(delta.key, delta.object);
  }
  return known;
}

export const informerPolicies = {
  /** The objects that get a tombstone when a relist lacks them: the cached ones, and those only queued so far. */
  tombstoneCandidates: (informer: Informer): ReadonlyMap<string, ApiObject> => latestKnown(informer),
};
export type InformerPolicies = typeof informerPolicies;

function peersOf(cluster: Cluster, { kind, filter }: Informer): Informer[] {
  let watchers = cluster.watchers.get(kind);
  if (!watchers) cluster.watchers.set(kind, (watchers = { all: [], byNode: new Map() }));
  const node = filter && requiredValue(filter, kind === 'Node' ? 'metadata.name' : 'spec.nodeName');
  if (!node) return watchers.all;
  let peers = watchers.byNode.get(node);
  if (!peers) watchers.byNode.set(node, (peers = []));
  return peers;
}

/**
 * Lists, fills the cache and opens the watch. The caller tells the handlers once every cache is full.
 * With `past` the list is of that revision, and the watch holds all that followed.
 */
export function startInformer(
  cluster: Cluster,
  process: string,
  kind: string,
  filter: Filter | undefined,
  past?: number,
): Informer {
  const informer: Informer = {
    process,
    kind,
    filter,
    cache: createTable(),
    pending: [],
    received: 0,
    broken: false,
    resumeFrom: undefined,
    listeners: [],
    deliverTask: undefined as never,
    relistTask: undefined,
  };
  informer.deliverTask = createTask('deliver', process, `${process} ${kind}`, informer);
  const earlier = past === undefined ? undefined : objectsAt(cluster.store, kind, filter, past);
  for (const object of earlier ?? selectObjects(cluster.store, kind, filter))
    put(informer.cache, keyOf(object), object);
  openWatch(cluster, informer, past);
  return informer;
}

/** Queues what followed a revision. False if that is compacted away, which a real watch learns as 410 Gone. */
function replaySince(cluster: Cluster, informer: Informer, revision: number): boolean {
  if (isExpired(cluster.store, revision)) return false;
  for (const change of changesSince(cluster.store, revision) ?? [])
    if (change.kind === informer.kind) offer(cluster, [informer], change);
  return true;
}

/** Connects a new or stopped informer, from now or from an earlier revision. */
export function openWatch(cluster: Cluster, informer: Informer, from: number | undefined): void {
  peersOf(cluster, informer).push(informer);
  if (informer.pending.length > 0) enable(cluster.agenda, informer.deliverTask);
  if (informer.relistTask) enable(cluster.agenda, informer.relistTask);
  else if (from !== undefined && !replaySince(cluster, informer, from)) breakWatch(cluster, informer, 'queued');
}

export function stopInformer(cluster: Cluster, informer: Informer): void {
  const peers = peersOf(cluster, informer);
  peers.splice(peers.indexOf(informer), 1);
  disable(cluster.agenda, informer.deliverTask);
  if (informer.relistTask) disable(cluster.agenda, informer.relistTask);
}

function offer(cluster: Cluster, informers: readonly Informer[] | undefined, change: Change): void {
  for (const informer of informers ?? []) {
    const event = informer.broken ? undefined : cluster.config.policies.apiServer.eventFor(change, informer.filter);
    if (!event) continue;
    informer.pending.push({ type: event.type, key: change.key, object: event.object });
    enable(cluster.agenda, informer.deliverTask);
  }
}

/** A healthy watch never drops or reorders an event. */
export function publish(cluster: Cluster, change: Change): void {
  const watchers = cluster.watchers.get(change.kind);
  if (!watchers) return;
  offer(cluster, watchers.all, change);
  if (watchers.byNode.size === 0) return;
  const node = change.kind === 'Node' ? change.key : ((change.next ?? change.previous) as Partial<Pod>).spec?.nodeName;
  if (node) offer(cluster, watchers.byNode.get(node), change);
}

export function notify(cluster: Cluster, informer: Informer, delta: Delta, previous: ApiObject | undefined): void {
  for (const { workQueue, handlers } of informer.listeners) {
    if (isRemoval(delta)) handlers.delete?.(delta.object, new Context(cluster, workQueue), delta.type === 'TOMBSTONE');
    else if (previous) handlers.update?.(previous, delta.object, new Context(cluster, workQueue));
    else handlers.add?.(delta.object, new Context(cluster, workQueue));
  }
}

function pop(cluster: Cluster, informer: Informer): void {
  const delta = informer.pending.shift();
  if (!delta) return;
  if (informer.received > 0) informer.received--;
  const previous = put(informer.cache, delta.key, isRemoval(delta) ? undefined : delta.object);
  const { process, kind, pending } = informer;
  if (delta.type !== 'SYNC')
    cluster.facts.push({ type: 'delivered', process, kind, delta, previous, behind: pending.length });
  notify(cluster, informer, delta, previous);
}

// Replays of unchanged objects reach the handlers, but are not worth a step each.
function skipSyncs(cluster: Cluster, informer: Informer): void {
  while (informer.pending[0]?.type === 'SYNC') pop(cluster, informer);
  if (informer.pending.length > 0) enable(cluster.agenda, informer.deliverTask);
  else disable(cluster.agenda, informer.deliverTask);
}

export function deliver(cluster: Cluster, informer: Informer): void {
  pop(cluster, informer);
  skipSyncs(cluster, informer);
}

export function isCaughtUp(informer: Informer): boolean {
  return informer.pending.length === 0 && !informer.broken;
}

/**
 * The watch ends, and cannot resume (410 Gone). What was on its way had either reached the queue, or is lost.
 * If only its connection `dropped`, it will ask for those events again.
 */
export function breakWatch(cluster: Cluster, informer: Informer, underWay: 'queued' | 'lost' | 'dropped'): void {
  const { process, kind, pending } = informer;
  if (underWay === 'queued') informer.received = pending.length;
  const lost = pending.splice(informer.received);
  informer.broken = true;
  const resumable = underWay === 'dropped';
  // Bookmarks keep a quiet watch's revision current.
  if (resumable)
    informer.resumeFrom = lost[0] ? Number(lost[0].object.metadata.resourceVersion) - 1 : cluster.store.revision;
  cluster.facts.push({ type: 'watch-broke', process, kind, lost, queued: [...pending], resumable });
  skipSyncs(cluster, informer);
  informer.relistTask = createTask('relist', process, informer.deliverTask.lane, informer);
  enable(cluster.agenda, informer.relistTask);
}

/** A broken watch resumes if it can, and otherwise lists again. */
export function reconnect(cluster: Cluster, informer: Informer): void {
  const { process, kind, resumeFrom, relistTask } = informer;
  informer.resumeFrom = undefined;
  if (resumeFrom === undefined || isExpired(cluster.store, resumeFrom)) return relist(cluster, informer);
  if (relistTask) disable(cluster.agenda, relistTask);
  informer.broken = false;
  informer.relistTask = undefined;
  replaySince(cluster, informer, resumeFrom);
  cluster.facts.push({ type: 'watch-resumed', process, kind });
}

/** Keys are names, so an object that was deleted and made again arrives as one update with another UID. */
export function relist(cluster: Cluster, informer: Informer): void {
  const { process, kind } = informer;
  const listed = new Map(selectObjects(cluster.store, kind, informer.filter).map((object) => [keyOf(object), object]));
  const known = latestKnown(informer);
  const deltas: Delta[] = [];
  for (const [key, object] of cluster.config.policies.informer.tombstoneCandidates(informer)) {
    if (!listed.has(key)) deltas.push({ type: 'TOMBSTONE', key, object });
  }
  for (const [key, object] of listed)
    deltas.push({ type: known.get(key) === object ? 'SYNC' : 'REPLACED', key, object });
  for (const delta of deltas) informer.pending.push(delta);
  informer.received = informer.pending.length;
  informer.broken = false;
  if (informer.relistTask) disable(cluster.agenda, informer.relistTask);
  informer.relistTask = undefined;
  cluster.facts.push({ type: 'relisted', process, kind, deltas: deltas.filter((delta) => delta.type !== 'SYNC') });
  skipSyncs(cluster, informer);
}

/** Replays the cache to the handlers, skipping keys that are queued. It never asks the server. */
export function resync(cluster: Cluster, informer: Informer): void {
  const queued = new Set(informer.pending.slice(0, informer.received).map((delta) => delta.key));
  for (const [key, object] of informer.cache.objects) {
    if (!queued.has(key)) notify(cluster, informer, { type: 'SYNC', key, object }, object);
  }
}
