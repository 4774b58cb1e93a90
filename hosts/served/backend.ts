// The HTTP API's view of a running cluster: each request is carried out at once, and no watch lags.
import { servedKinds } from '../../model/apiserver/served-kinds.ts';
import type { Change } from '../../model/apiserver/store.ts';
import { watchFrom } from '../../model/apiserver/watch-from.ts';
import { send } from '../../model/client/cluster.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { USER, type World } from '../../model/environment/world.ts';
import { DEFINITION } from '../../model/objects/definitions.ts';
import { addIfNew } from '../../model/objects/sets.ts';
import type { Backend, Call, OpenWatch, WatchSink } from '../http/backend.ts';
import type { ServedKinds, WatchRequest } from '../http/http.ts';
import { type Listeners, RunningCluster } from './cluster.ts';

type Follower = Readonly<{ watch: WatchRequest; sink: WatchSink }>;

/** Node's timers fire at once when they are longer. */
const LONGEST_TIMER = 2 ** 31 - 1;

export class RunningBackend implements Backend {
  readonly running: RunningCluster;
  readonly release: string;
  private readonly followers = new Set<Follower>();
  private readonly warned = new Set<string>();
  private readonly onWarning: Listeners['onWarning'];
  private served: ServedKinds | undefined;

  constructor(scenario: Scenario, { onWarning, onError }: Omit<Listeners, 'onChange'>) {
    this.release = scenario.kubernetes;
    this.onWarning = onWarning;
    this.running = new RunningCluster(scenario, { onWarning, onError, onChange: (change) => this.publish(change) });
  }

  get cluster(): World {
    return this.running.world;
  }

  get kinds(): ServedKinds {
    return (this.served ??= servedKinds(this.cluster.store));
  }

  send(call: Call): void {
    const reply = this.running.act((world) => send(world, USER, call.request));
    call.committed?.(reply);
    call.answered(reply);
  }

  follow(watch: WatchRequest, sink: WatchSink): OpenWatch | undefined {
    const missed = watchFrom(this.cluster, watch.kind, watch.filter, watch.resourceVersion);
    if (!missed.ok) return void sink.end(missed);
    for (const event of missed.value) sink.event(event);
    const follower = { watch, sink };
    this.followers.add(follower);
    return { isCaughtUp: () => true, close: () => void this.followers.delete(follower) };
  }

  after(delay: number, fire: () => void): () => void {
    const timer = setTimeout(() => this.running.act(fire), Math.min(delay, LONGEST_TIMER)).unref();
    return () => clearTimeout(timer);
  }

  soon(answer: () => void): void {
    answer();
  }

  notModelled(what: string): void {
    if (addIfNew(this.warned, what)) this.onWarning(`a client asked for ${what}, which is not modelled`);
  }

  private publish(change: Change): void {
    if (change.kind === DEFINITION) this.served = undefined;
    for (const follower of this.followers) {
      const { watch, sink } = follower;
      if (watch.kind === change.kind && change.revision > Number(watch.resourceVersion ?? 0)) {
        const event = this.cluster.config.policies.apiServer.eventFor(change, watch.filter);
        if (event) sink.event(event);
      } else if (change.kind === DEFINITION && !change.next && !this.kinds.has(watch.kind)) {
        this.followers.delete(follower);
        sink.end();
      }
    }
  }
}
