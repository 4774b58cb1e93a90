// Runs reconcilers. A sync's state is its key and a log of what it read and was told; the generator is a cache of that.
import { type Failure, failure, type Reply, type Request } from '../apiserver/requests.ts';
import type { ObjectOf } from '../objects/kinds.ts';
import type { Query } from '../objects/table.ts';
import { type Choice, choose, openChoice } from './actions.ts';
import { type Cluster, send } from './cluster.ts';
import { Context } from './context.ts';
import type { Reconcile } from './controller.ts';
import type { Fact } from './facts.ts';
import { finish } from './retries.ts';
import { moveTo, type WorkItem } from './work-queue.ts';

/** Thrown to end a sync with an error. Not an `Error`: a stack trace would cost more than the step. */
export class Retry {
  readonly failure: Failure | undefined;
  /** The shortest wait before the next try, for a sync that polls. */
  readonly atLeast: number;

  constructor(failure?: Failure, atLeast = 0) {
    this.failure = failure;
    this.atLeast = atLeast;
  }
}

/** Go's `if err != nil { return err }`. */
export function orRetry<T>(reply: Reply<T>): T {
  if (!reply.ok) throw new Retry(reply);
  return reply.value;
}

interface Narrowing {
  readonly narrowedTo: readonly unknown[];
}

export function isNarrowing(entry: unknown): entry is Narrowing {
  return typeof entry === 'object' && entry !== null && 'narrowedTo' in entry;
}

/** A reconciler's view of its `Context`. Every call is logged, and is answered from the log after a fork. */
export class Sync<Memory> {
  private readonly context: Context<Memory>;
  private readonly log: unknown[];
  private readonly generator: Reconcile;
  private position = 0;
  private choice = openChoice();

  constructor(cluster: Cluster, item: WorkItem) {
    this.context = new Context(cluster, item.workQueue);
    this.log = item.log;
    this.generator = item.workQueue.controller.sync(item.key, this);
    if (this.log.length === 0 && !item.request) return;
    this.generator.next();
    while (this.position < this.log.length) this.generator.next(this.log[this.position++] as Reply);
  }

  /**
   * Reads or changes the controller's memory and caches. The result is logged, so that a fork can rebuild the generator
   * without running `read` again. So it must be a value or an API object, never a part of memory that changes.
   */
  use<T>(read: (context: Context<Memory>) => T): T {
    if (this.position < this.log.length) return this.log[this.position++] as T;
    return this.keep(read(this.context));
  }

  now(): number {
    return this.use((context) => context.now);
  }

  get<K extends string>(kind: K, key: string | undefined): ObjectOf<K> | undefined {
    return this.use((context) => context.get(kind, key));
  }

  list<K extends string>(kind: K, query?: Query): readonly ObjectOf<K>[] {
    return this.use((context) => context.list(kind, query));
  }

  enqueueAfter(key: string, delay: number): void {
    this.use((context) => context.enqueueAfter(key, delay));
  }

  record(fact: Fact): void {
    this.use((context) => context.record(fact));
  }

  /** A tie that upstream breaks at random. A fair run takes the first, so give them in a stable order. */
  choose(options: readonly string[]): string {
    return this.use(() => choose(this.choice, options));
  }

  /**
   * For `--exhaustive`: promises that the rest of this sync depends only on its key, `values`, its next request and
   * what it learns from here on. Syncs that came to the same conclusion by different reads then count as one.
   */
  narrow(...values: unknown[]): void {
    if (this.position < this.log.length) this.position++;
    else this.keep<Narrowing>({ narrowedTo: values });
  }

  /** For the runtime: runs on to the next request, or to the end. */
  resume(reply: Reply | undefined, choice: Choice): Request | undefined {
    this.choice = choice;
    const result = reply ? this.generator.next(this.keep(reply)) : this.generator.next();
    return result.done ? undefined : result.value;
  }

  private keep<T>(value: T): T {
    this.position = this.log.push(value);
    return value;
  }
}

/** Starts a queued sync, or hands a waiting one its reply. */
export function advance(cluster: Cluster, item: WorkItem, choice: Choice): void {
  const { request, reply } = item;
  if (request && reply) cluster.facts.push({ type: 'told', actor: item.workQueue.actor, request, reply });
  // From here on, a new event for this key marks it dirty.
  moveTo(cluster, item, 'running');
  item.reply = undefined;
  try {
    item.live ??= new Sync(cluster, item);
    item.request = item.live.resume(reply, choice);
  } catch (thrown) {
    if (!(thrown instanceof Retry)) throw thrown;
    return finish(cluster, item, 'failed', thrown.atLeast);
  }
  if (item.request) moveTo(cluster, item, 'send');
  else finish(cluster, item, 'done');
}

export const UNAVAILABLE = failure(503, 'ServiceUnavailable', 'the server is currently unable to handle the request');
export const TIMED_OUT = failure(504, 'Timeout', 'the request timed out, and may have been processed');

/** Lets a waiting request meet its fate. The reply waits for `advance`. */
export function commitRequest(
  cluster: Cluster,
  item: WorkItem,
  choice: Choice,
  fate?: 'request-fails' | 'reply-lost',
): void {
  const { request } = item;
  if (!request) return;
  const { actor } = item.workQueue;
  if (fate === 'request-fails') {
    item.reply = UNAVAILABLE;
    cluster.facts.push({ type: 'request', actor, request, reply: UNAVAILABLE, fate });
  } else {
    const reply = send(cluster, actor, request, choice, fate);
    item.reply = fate ? TIMED_OUT : reply;
  }
}
