// The user's HTTP watches. Each is an informer of the world, so that it lags and breaks like any other.
import { failure, type Failure } from '../../model/apiserver/requests.ts';
import { changesSince } from '../../model/apiserver/store.ts';
import { watchFrom } from '../../model/apiserver/watch-from.ts';
import { matchesFilter, type WatchEvent } from '../../model/apiserver/watch.ts';
import { enable } from '../../model/client/agenda.ts';
import type { Fact } from '../../model/client/facts.ts';
import { type Informer, startInformer, stopInformer } from '../../model/client/informer.ts';
import type { World } from '../../model/environment/world.ts';
import { keyOf } from '../../model/objects/meta.ts';
import { put } from '../../model/objects/table.ts';
import type { OpenWatch, WatchSink } from '../http/backend.ts';
import type { WatchRequest } from '../http/http.ts';

const NO_CONTROLLERS = { controllers: [] };

const tooOld = (version: unknown): Failure => failure(410, 'Expired', `too old resource version: ${version}`);

export class Streams {
  private readonly world: World;
  private readonly replica: string;
  private readonly open = new Map<Informer, WatchSink>();
  /** By kind: a watch broke because its history was compacted up to here. */
  private readonly compacted = new Map<string, number>();

  constructor(world: World, replica: string) {
    this.replica = replica;
    this.world = world;
  }

  get size(): number {
    return this.open.size;
  }

  start({ kind, filter, resourceVersion }: WatchRequest, sink: WatchSink): OpenWatch | undefined {
    const { world } = this;
    const from = Number(resourceVersion ?? 0);
    const isCompacted = from > 0 && from < (this.compacted.get(kind) ?? 0);
    const events = isCompacted ? tooOld(from) : watchFrom(world, kind, filter, resourceVersion);
    if (!events.ok) return void sink.end(events);

    let name = this.replica;
    for (let twin = 2; world.processes.get(name)?.informers.has(kind); twin++) name = `${this.replica}/${twin}`;
    const process = world.processes.get(name) ?? {
      name,
      component: NO_CONTROLLERS,
      host: undefined,
      past: undefined,
      informers: new Map(),
      workQueues: [],
    };
    world.processes.set(name, process);
    const informer = startInformer(world, name, kind, filter);
    process.informers.set(kind, informer);
    // Its cache stands for what the client knows, which is the state that the watch starts from.
    if (from === 0) for (const key of [...informer.cache.objects.keys()]) put(informer.cache, key, undefined);
    for (const change of from === 0 ? [] : (changesSince(world.store, from) ?? []).reverse()) {
      const { key, previous } = change;
      if (change.kind === kind)
        put(informer.cache, key, previous && matchesFilter(filter, previous) ? previous : undefined);
    }
    for (const { type, object } of events.value) informer.pending.push({ type, key: keyOf(object), object });
    if (informer.pending.length > 0) enable(world.agenda, informer.deliverTask);
    this.open.set(informer, sink);
    return { isCaughtUp: () => informer.pending.length === 0, close: () => this.close(informer) };
  }

  /** What a step's fact means for the client, to be done in its context. */
  react(fact: Fact): (() => void) | undefined {
    if (this.open.size === 0 || (fact.type !== 'delivered' && fact.type !== 'watch-broke')) return undefined;
    const informer = this.world.processes.get(fact.process)?.informers.get(fact.kind);
    const sink = informer && this.open.get(informer);
    if (!sink) return undefined;
    if (fact.type === 'delivered') return () => sink.event(fact.delta as WatchEvent);
    const { revision } = this.world.store;
    const queued = fact.queued as readonly WatchEvent[];
    if (!fact.resumable) this.compacted.set(fact.kind, revision);
    this.close(informer);
    return () => {
      for (const delta of queued) sink.event(delta);
      sink.end(fact.resumable ? undefined : tooOld(revision - 1));
    };
  }

  closeAll(): void {
    for (const informer of this.open.keys()) this.close(informer);
  }

  private close(informer: Informer): void {
    const { processes } = this.world;
    const process = processes.get(informer.process);
    if (!this.open.delete(informer) || !process) return;
    // A restart has stopped it already.
    if (process.informers.get(informer.kind) === informer) {
      stopInformer(this.world, informer);
      process.informers.delete(informer.kind);
    }
    if (process.name !== this.replica && process.informers.size === 0) processes.delete(process.name);
  }
}
