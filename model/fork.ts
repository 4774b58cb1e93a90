// Copies a world. Objects are shared, and tables until they are written to. Components need no code of their own for this.
import type { Store } from './apiserver/store.ts';
import type { Task } from './client/agenda.ts';
import type { Informer } from './client/informer.ts';
import type { Process } from './client/process.ts';
import { Sync } from './client/sync.ts';
import type { WorkQueue, WorkItem } from './client/work-queue.ts';
import type { World } from './environment/world.ts';
import { assert } from './objects/assert.ts';
import { isApiObject } from './objects/meta.ts';
import { shareTable } from './objects/table.ts';

/** Each field is spelt out, so that a new one does not compile until it is copied here. */
type Whole<T> = { -readonly [K in keyof T]: T[K] } & Record<keyof T, unknown>;

/** Only what cannot change is shared: API objects, which are read-only by type, and frozen values such as components. */
function isImmutable(value: object): boolean {
  return isApiObject(value) || Object.isFrozen(value);
}

/** An object with the same fields and methods. */
function shallowCopy(value: object): object {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype) return { ...value };
  if (value instanceof Date) return new Date(value);
  const type = Object.prototype.toString.call(value);
  assert(type === '[object Object]', `a world holds plain data, and no ${type}`);
  return Object.assign(Object.create(prototype) as object, value);
}

export function forkStore(store: Store): Store {
  const tables: Store['tables'] = new Map();
  for (const [kind, table] of store.tables) tables.set(kind, shareTable(table));
  return { ...store, tables, history: store.history.slice() };
}

/** Most of a world is its processes' plumbing, which is copied by its types. The rest is copied whatever it is. */
class Copier {
  readonly twins = new Map<object, object>();
  /** A work list, so that long chains cannot overflow the stack. */
  private readonly unfilled: object[] = [];

  process(source: Process): void {
    const { name, component, host, past, deposed } = source;
    const twin: Whole<Process> = {
      name,
      component,
      host: this.any(host),
      past,
      informers: new Map(),
      workQueues: [],
      deposed,
    };
    this.twins.set(source, twin);
    for (const workQueue of source.workQueues) twin.workQueues.push(this.workQueue(workQueue, twin));
    for (const [kind, informer] of source.informers) twin.informers.set(kind, this.informer(informer));
  }

  /** Returns a copy whose contents are still the source's, or missing, until `fill` has run. */
  any<T>(value: T): T {
    if (typeof value !== 'object' || value === null) return value;
    let twin = this.twins.get(value);
    if (twin) return twin as T;
    if (Array.isArray(value)) twin = Object.isFrozen(value) ? undefined : value.slice();
    else if (value instanceof Map) twin = new Map();
    else if (value instanceof Set) twin = new Set();
    // The copy rebuilds its own generator from the log.
    else if (value instanceof Sync) return undefined as T;
    else if (!isImmutable(value)) twin = shallowCopy(value);
    if (!twin) return value;
    this.twins.set(value, twin);
    this.unfilled.push(value, twin);
    return twin as T;
  }

  fill(): void {
    const { unfilled } = this;
    for (let twin = unfilled.pop(); twin; twin = unfilled.pop()) {
      const source = unfilled.pop();
      if (Array.isArray(twin)) {
        for (let index = 0; index < twin.length; index++) twin[index] = this.any<unknown>(twin[index]);
      } else if (twin instanceof Map) {
        for (const [key, value] of source as Map<unknown, unknown>) twin.set(this.any(key), this.any(value));
      } else if (twin instanceof Set) {
        for (const value of source as Set<unknown>) twin.add(this.any(value));
      } else {
        const record = twin as Record<string, unknown>;
        for (const field in record) {
          const value = record[field];
          if (typeof value === 'object') record[field] = this.any(value);
        }
      }
    }
  }

  private workQueue(source: WorkQueue, process: Process): WorkQueue {
    const twin: Whole<WorkQueue> = {
      actor: source.actor,
      process,
      controller: source.controller,
      memory: this.any(source.memory),
      items: new Map(),
      failures: source.failures.size > 0 ? new Map(source.failures) : new Map<string, number>(),
      timers: source.timers.size > 0 ? this.any(source.timers) : new Map<string, never>(),
    };
    this.twins.set(source, twin);
    for (const { key, task, stage, dirty, log, request, reply } of source.items.values()) {
      const item: Whole<WorkItem> = {
        workQueue: twin,
        key,
        task,
        stage,
        dirty,
        log: this.any(log),
        request: this.any(request),
        reply: this.any(reply),
        live: undefined,
      };
      item.task = this.task(task, undefined, item);
      twin.items.set(key, item);
    }
    return twin;
  }

  private informer(source: Informer): Informer {
    const twin: Whole<Informer> = {
      process: source.process,
      kind: source.kind,
      filter: source.filter,
      cache: shareTable(source.cache),
      pending: source.pending.slice(),
      received: source.received,
      broken: source.broken,
      resumeFrom: source.resumeFrom,
      listeners: source.listeners.map(({ workQueue, handlers }) => ({ workQueue: this.any(workQueue), handlers })),
      deliverTask: source.deliverTask,
      relistTask: undefined,
    };
    twin.deliverTask = this.task(source.deliverTask, twin, undefined);
    twin.relistTask = source.relistTask && this.task(source.relistTask, twin, undefined);
    this.twins.set(source, twin);
    return twin;
  }

  /** The copy's `before` and `after` still point into the source's agenda, until `fork` relinks them. */
  private task(source: Task, informer: Informer | undefined, item: WorkItem | undefined): Task {
    const { verb, process, lane, slot, before, after } = source;
    const twin: Whole<Task> = { verb, process, lane, informer, item, slot, before, after };
    if (slot >= 0) this.twins.set(source, twin);
    return twin;
  }
}

/** Of plain data that points at no part of a world, such as what a property remembers. */
export function copy<T>(value: T): T {
  const copier = new Copier();
  const twin = copier.any(value);
  copier.fill();
  return twin;
}

export function fork(world: World): World {
  const copier = new Copier();
  copier.twins.set(world.store, forkStore(world.store));
  // Facts are never edited.
  copier.twins.set(world.facts, world.facts.slice());
  for (const running of world.processes.values()) copier.process(running);
  for (const task of world.agenda.tasks) {
    const twin = copier.twins.get(task) as Task | undefined;
    if (!twin) continue;
    twin.before = copier.any(task.before);
    twin.after = copier.any(task.after);
  }
  const result = copier.any(world);
  copier.fill();
  return result;
}
