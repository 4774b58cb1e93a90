// All that a controller may touch: its own memory, its process's caches, its work queue and the time.
import { getObject } from '../apiserver/store.ts';
import type { ObjectOf } from '../objects/kinds.ts';
import { type ApiObject, keyOf } from '../objects/meta.ts';
import { type Query, select } from '../objects/table.ts';
import { HOUR } from '../objects/time.ts';
import type { Cluster } from './cluster.ts';
import type { Fact } from './facts.ts';
import { cancelTimer, setTimer } from './timers.ts';
import { anotherRound } from './wind-down.ts';
import { dequeue, enqueue, type WorkQueue } from './work-queue.ts';

/** A grace period of days would otherwise have `settle` sit through every CronJob's runs. */
const LONGEST_SETTLING = HOUR;

/** Valid for one step. Never keep one in memory. */
export class Context<Memory> {
  private readonly cluster: Cluster;
  private readonly workQueue: WorkQueue;

  constructor(cluster: Cluster, workQueue: WorkQueue) {
    this.cluster = cluster;
    this.workQueue = workQueue;
  }

  get memory(): Memory {
    return this.workQueue.memory as Memory;
  }

  get now(): number {
    return this.cluster.now;
  }

  /** Reads the cache of a kind that some controller of this process watches. A reference that is unset finds nothing. */
  get<K extends string>(kind: K, key: string | undefined): ObjectOf<K> | undefined {
    if (key === undefined) return undefined;
    return this.workQueue.process.informers.get(kind)?.cache.objects.get(key) as ObjectOf<K> | undefined;
  }

  list<K extends string>(kind: K, query?: Query): readonly ObjectOf<K>[] {
    return select(this.workQueue.process.informers.get(kind)?.cache, query) as ObjectOf<K>[];
  }

  /** How many objects the cache holds: lets a handler with nothing to do return at once. */
  count(kind: string): number {
    return this.workQueue.process.informers.get(kind)?.cache.objects.size ?? 0;
  }

  /** Whether the cache is at least as new as this version of an object. */
  hasReached(kind: string, { metadata }: ApiObject): boolean {
    const informer = this.workQueue.process.informers.get(kind);
    const ahead = (object: ApiObject): number =>
      Number(object.metadata.resourceVersion) - Number(metadata.resourceVersion);
    // A broken watch has forgotten what it lost.
    if (informer?.broken) return this.list(kind).some((object) => ahead(object) >= 0);
    return !informer?.pending.some(({ object }) => ahead(object) <= 0);
  }

  /** For the metrics API: what the last `load` line asked of this workload. */
  loadOn(id: string): number | undefined {
    return this.cluster.loads.get(id);
  }

  /** For a kubelet's watch on one ConfigMap or Secret, which is taken not to lag. */
  lookUp(kind: string, key: string): ApiObject | 'assumed' | undefined {
    const { store, config } = this.cluster;
    const isAssumed = config.serve !== undefined || (config.assumes?.(kind, key) ?? true);
    return isAssumed ? 'assumed' : getObject(store, kind, key);
  }

  /** For a kubelet: queues the pod's key once what its containers wait for may have come about. */
  awaitChange(key: string): void {
    const { actor } = this.workQueue;
    this.cluster.awaiting.set(`${actor} ${key}`, { actor, key, isChecked: false });
  }

  enqueue(key: string): void {
    enqueue(this.cluster, this.workQueue, key);
  }

  enqueueObject(object: ApiObject): void {
    enqueue(this.cluster, this.workQueue, keyOf(object));
  }

  /** A key has one timer, and the earlier deadline wins, as in upstream's delaying queue. */
  enqueueAfter(key: string, delay: number, settles = false): void {
    if (delay <= 0) return this.enqueue(key);
    const timer = setTimer(this.cluster, this.workQueue, key, this.cluster.now + Math.ceil(delay));
    if (timer) timer.settles = settles && delay <= LONGEST_SETTLING;
  }

  /** Drops a timer whose sync would change nothing, so that it takes no steps. */
  cancelTimer(key: string): void {
    cancelTimer(this.cluster, this.workQueue, key);
  }

  /** Takes back a key whose sync has not begun. */
  dequeue(key: string): void {
    dequeue(this.cluster, this.workQueue, key);
  }

  /**
   * Asked before each round of a loop that is meant to go on for ever (a CronJob's schedule, a crash back-off).
   * Always true, except that each phase of a run's ending grants `limit` rounds per key so that it can come to rest.
   * After a refusal, set no timer: the next phase queues the key again.
   */
  anotherRound(key: string, limit: number): boolean {
    return anotherRound(this.cluster, this.workQueue, key, limit);
  }

  record(fact: Fact): void {
    // Properties hold these facts against the leader's caches. A deposed leader is known by its requests alone.
    if (!this.workQueue.process.deposed) this.cluster.facts.push(fact);
  }
}
