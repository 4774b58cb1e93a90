// What tells two worlds apart: everything, except for the fields that are listed here with the reason.
import type { Property } from '../../invariants/property.ts';
import type { Store } from '../../model/apiserver/store.ts';
import type { Informer } from '../../model/client/informer.ts';
import type { Process } from '../../model/client/process.ts';
import { isNarrowing } from '../../model/client/sync.ts';
import type { Timer } from '../../model/client/timers.ts';
import type { WorkQueue, WorkItem } from '../../model/client/work-queue.ts';
import { staleApiServer } from '../../model/environment/faults/stale-apiserver.ts';
import type { World } from '../../model/environment/world.ts';
import type { Table } from '../../model/objects/table.ts';
import { canonicalMemory, canonicalState } from './canonical.ts';
import { Digest } from './digest.ts';

const except = <T>(...fields: (keyof T & string)[]): ReadonlySet<string> => new Set(fields);

// Each list has the fields that are constant, derived or point back, and then those that get a treatment below.
const WORLD = except<World>(
  ...(['config', 'facts', 'agenda', 'workQueues', 'watchers', 'timers'] as const),
  ...(['store', 'processes', 'names', 'injected', 'monitors'] as const),
);
const STORE = except<Store>('revision', 'history', 'tables');
const ITEM = except<WorkItem>('workQueue', 'key', 'task', 'live', 'log');
const TIMER = except<Timer>('workQueue', 'key');

/** Takes a `T` only while it has no field but those that are hashed and those that are constant, derived or point back. */
type Known<T, Hashed extends keyof T, Others extends keyof T> = Pick<T, Hashed> &
  Partial<Record<Exclude<keyof T, Hashed | Others>, never>>;

export interface Fingerprint {
  readonly world: number;
  /** Of what the properties remember, alone. */
  readonly monitors: number;
}

/** The counter in a UID matters only to tell an object from an earlier one of the same name. */
function hasReusedName({ history, revision }: Store): boolean {
  if (history.length < revision - 1) return true;
  const removed: string[] = [];
  for (const { previous, next, key } of history) {
    if (!next) removed.push(key);
    else if (!previous && removed.includes(key)) return true;
  }
  return false;
}

/** A watch that will resume, or that of a paused leader, has yet to be sent what it missed. */
function awaitsHistory({ elections, processes, injected }: World): boolean {
  if (injected.length === 0) return false;
  for (const { paused } of elections?.values() ?? []) if (paused) return true;
  for (const { informers } of processes.values())
    for (const { resumeFrom } of informers.values()) if (resumeFrom !== undefined) return true;
  return false;
}

export function addTable(digest: Digest, { objects, index }: Known<Table, 'objects' | 'index', 'shared'>): void {
  digest.word(objects.size);
  if (objects.size === 0) return;
  for (const object of objects.values()) digest.object(object);
  if (objects.size === 1) return;
  // The entries follow from the objects, but the order within one is that of a list.
  for (const keys of index.values()) if (keys.size > 1) for (const key of keys) digest.add(key);
}

type InformerState = Known<
  Informer,
  'cache' | 'pending' | 'received' | 'broken' | 'resumeFrom',
  'process' | 'kind' | 'filter' | 'listeners' | 'deliverTask' | 'relistTask'
>;

function addInformer(digest: Digest, { cache, pending, received, broken, resumeFrom }: InformerState): void {
  digest.word(2 * received + Number(broken));
  digest.word(resumeFrom ?? -1);
  digest.word(pending.length);
  for (const { type, object } of pending) {
    digest.add(type);
    digest.object(object);
  }
  addTable(digest, cache);
}

type WorkerState = Known<WorkQueue, 'memory' | 'items' | 'failures' | 'timers' | 'controller', 'actor' | 'process'>;

/** The part of a sync's log on which its future depends. */
export function liveLog(log: readonly unknown[]): readonly unknown[] {
  const from = log.findLastIndex(isNarrowing);
  return from > 0 ? log.slice(from) : log;
}

function addItem(digest: Digest, item: WorkItem): void {
  digest.fields(item, ITEM);
  digest.add(liveLog(item.log));
}

function addWorkQueue(digest: Digest, { controller, memory, items, failures, timers }: WorkerState): void {
  digest.add(canonicalMemory(controller.name, memory));
  if (items.size + failures.size + timers.size === 0) return digest.word(-1);
  digest.unordered(items, (item) => addItem(digest, item));
  digest.unordered(failures, (count) => digest.add(count));
  digest.unordered(timers, (timer) => digest.fields(timer, TIMER));
}

type ProcessState = Known<Process, 'host' | 'past' | 'deposed' | 'informers' | 'workQueues', 'name' | 'component'>;

function addProcess(digest: Digest, { host, past, deposed = false, informers, workQueues }: ProcessState): void {
  digest.add(host);
  digest.word(past ?? -1);
  digest.word(Number(deposed));
  for (const informer of informers.values()) addInformer(digest, informer);
  for (const workQueue of workQueues) addWorkQueue(digest, workQueue);
}

export function addMonitors(digest: Digest, checked: readonly Property[], monitors: World['monitors']): void {
  for (const { id } of checked) digest.add(canonicalState(id, monitors.get(id)));
}

/** All but what the properties remember. */
export function addWorld(digest: Digest, world: World): void {
  const { store, injected, config } = world;
  digest.fields(world, WORLD);
  digest.fields(store, STORE);
  digest.unordered(store.tables, (table) => addTable(digest, table));
  const mayGoBack = injected.length < config.scenario.maxFaults && config.faults.includes(staleApiServer);
  // Compaction compares revisions across objects, which ranks cannot.
  if (mayGoBack || store.compaction || awaitsHistory(world)) digest.add(store.history);
  digest.unordered(world.processes, (running) => addProcess(digest, running));
  digest.unordered(world.names, (tokens) => digest.add(tokens));
  for (const action of injected) {
    const strikes = config.faults.find(({ id }) => id === action.verb)?.strikes;
    // Which watch or request it was shows in the process that had it, for as long as it matters.
    digest.add(strikes === 'watch' || strikes === 'request' ? action.verb : action);
  }
}

/** Fingerprints can be compared only with others from the same function. */
export function fingerprinter(checked: readonly Property[]): (world: World) => Fingerprint {
  const exact = new Digest(false);
  const normalising = new Digest(true);
  return (world) => {
    const digest = hasReusedName(world.store) ? exact : normalising;
    digest.begin();
    addMonitors(digest, checked, world.monitors);
    const monitors = digest.sum;
    addWorld(digest, world);
    return { world: digest.end(), monitors };
  };
}
