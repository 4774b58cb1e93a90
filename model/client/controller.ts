// What a built-in component is made of. The scheduler and the kubelet are controllers too.
import type { Filter, Reply, Request } from '../apiserver/requests.ts';
import type { ObjectOf } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Cluster } from './cluster.ts';
import type { Context } from './context.ts';
import type { Sync } from './sync.ts';

/** A piece of a reconciler: it yields requests, is told their replies, and returns a `T`. */
export type Reconcile<T = void> = Generator<Request, T, Reply>;

export interface Handlers<T, Memory> {
  add?(object: T, context: Context<Memory>): void;
  /** After a relist the two may differ in UID; on a resync they are the same object. */
  update?(previous: T, next: T, context: Context<Memory>): void;
  /** A tombstone carries the last state that the informer knew, which may be stale. */
  delete?(object: T, context: Context<Memory>, tombstone: boolean): void;
}

export interface Watch<Memory> {
  readonly kind: string;
  readonly handlers: Handlers<ApiObject, Memory>;
}

/** With no handlers, the controller only reads the kind's cache. */
export function watch<K extends string, Memory>(kind: K, handlers: Handlers<ObjectOf<K>, Memory> = {}): Watch<Memory> {
  return { kind, handlers: handlers as Handlers<ApiObject, Memory> };
}

export interface Controller<Memory = unknown, Host = unknown> {
  /** The actor in traces. For the controller manager's, upstream's name: `replicaset-controller`. */
  readonly name: string;
  readonly watches: readonly Watch<Memory>[];
  /** The first and the longest delay before a failed sync is tried again, where they are not client-go's. */
  readonly retry?: Readonly<{ first: number; longest: number }>;
  /** What a restart wipes: plain objects, arrays, Maps and Sets. `host` is what outlives the process. */
  memory(host: Host): Memory;
  /** Runs once per process start, after the handlers have seen the first list. */
  start?(context: Context<Memory>): void;
  /**
   * Runs only when an event or a timer queued `key`, and never twice at once for one key. It must be a pure
   * function of what `sync` and the replies tell it, because a forked world replays it from that log.
   * A `Retry` thrown by `orRetry` queues the key again with back-off.
   */
  sync(key: string, sync: Sync<Memory>): Reconcile;
  /** For the environment's own actors, which start and stop processes: runs after each sync. */
  afterSync?(cluster: Cluster, memory: Memory): void;
  /** Whether what the handlers built still holds this very object (by UID). For `no-lost-delete`. */
  holds?(memory: Memory, object: ApiObject): boolean;
}

/** One process: controllers that share an informer per kind, and restart together. */
export interface Component {
  readonly controllers: readonly Controller[];
  /** Stores what it would have written long before the run began. */
  atBoot?(cluster: Cluster): void;
  /** The selectors of its watches, by kind. */
  readonly filters?: Readonly<Record<string, Filter | undefined>>;
  /** Whether it gives a pod that fits nowhere a new node. */
  readonly addsNodes?: boolean;
}

/** Handlers that queue the object's own key on every event. */
export const enqueueSelf: Handlers<ApiObject, unknown> = {
  add: (object, context) => context.enqueueObject(object),
  update: (_previous, next, context) => context.enqueueObject(next),
  delete: (object, context) => context.enqueueObject(object),
};
