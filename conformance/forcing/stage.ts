// A real control plane behind proxies, with its stand-ins and its judge.
import { setTimeout as sleep } from 'node:timers/promises';
import { getObject } from '../../model/apiserver/store.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { SECOND } from '../../model/objects/time.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Trace } from '../../traces/trace.ts';
import { Rig } from '../conform/rig.ts';
import type { ControlPlane, RealComponent } from '../control-plane.ts';
import { LiveCluster } from '../live-cluster.ts';
import { RealJudge } from './judge.ts';
import { Names } from './names.ts';
import { Obstacle } from './obstacle.ts';
import { describeSight, FORCED_KINDS, outline, type Sight } from './outline.ts';
import { type Parked, Proxy } from './proxy.ts';
import { actorOf } from './senders.ts';

const PROGRAMS: ReadonlyMap<string, RealComponent> = new Map([
  [SCHEDULER, 'kube-scheduler'],
  [CONTROLLER_MANAGER, 'kube-controller-manager'],
]);
/** How long to wait for what must come, for what should, and for what may. Only a miss takes that long. */
export const MUST = 20 * SECOND;
export const SHOULD = 3 * SECOND;
export const MAY = SECOND / 4;
const START_TIMEOUT = 120 * SECOND;
/** The controller manager begins to work a moment after its caches are full. */
const WARM_UP = SECOND / 2;

export class Stage {
  readonly live: LiveCluster;
  readonly names: Names;
  readonly judge: RealJudge;
  /** What was forced, for the report. */
  readonly forced = { events: 0, lost: 0, writes: 0, failed: 0, restarts: 0 };
  /** Where the real run strayed from the trace and went on. After that, a pass proves nothing. */
  readonly deviations: Obstacle[] = [];
  /** Whether a request that the model's controller did not make at that point fails, in place of passing. */
  isExact = false;
  /** If set, the only components whose requests `passWrites` lets through. */
  writers: readonly string[] | undefined;
  private readonly rig: Rig;
  private readonly proxies: ReadonlyMap<string, Proxy>;
  private readonly missed = new Set<string>();
  private busyAt = Date.now();

  constructor(rig: Rig, proxies: ReadonlyMap<string, Proxy>, live: LiveCluster, trace: Trace) {
    this.rig = rig;
    this.proxies = proxies;
    this.live = live;
    this.names = new Names(trace.scenario);
    const judge = (this.judge = new RealJudge(live.world, trace.finding));
    live.onFact = (fact) => judge.see(fact);
    for (const [process, proxy] of proxies) {
      proxy.onSent = (exchange) => judge.senders.note({ actor: actorOf(process, exchange), request: exchange.request });
      proxy.onAnswered = (exchange, reply, fate) =>
        judge.answered({ actor: actorOf(process, exchange), request: exchange.request }, reply, fate);
      for (const kind of FORCED_KINDS) {
        const lane = proxy.lane(kind);
        if (lane) lane.onShown = (event) => (this.stir(), judge.shown(process, kind, event));
      }
    }
  }

  proxy(process: string): Proxy {
    const proxy = this.proxies.get(process);
    if (!proxy) throw new RangeError(`${process} has no real program`);
    return proxy;
  }

  parkedBy(process: string, actor: string): Parked[] {
    return this.proxy(process).parked.filter((parked) => actorOf(process, parked) === actor);
  }

  /** `missed` is a state that the real object did not reach, so that no watch will show it. */
  deviate(step: number, reason: string, missed?: Sight): void {
    this.deviations.push(new Obstacle(step, reason));
    if (missed) this.missed.add(describeSight(missed));
  }

  hasMissed(sight: Sight): boolean {
    return this.missed.has(describeSight(sight));
  }

  async awaitEffects(step: number, effects: readonly Sight[]): Promise<void> {
    for (const effect of effects) {
      if (!(await this.within(SHOULD, () => this.shows(effect))))
        this.deviate(step, `the real store did not come to hold ${describeSight(effect)}`, effect);
    }
  }

  /** From now on, nothing reaches a component or leaves it unless a cue says so. */
  shut(): void {
    for (const proxy of this.proxies.values()) {
      proxy.parkWrites();
      proxy.holdWatches();
    }
  }

  async passWrites(): Promise<void> {
    for (const [process, proxy] of this.proxies) if (this.writers?.includes(process) ?? true) await proxy.passWrites();
    this.stir();
  }

  /** In the order of a fair run: first the requests under way, then the events. */
  async open(): Promise<void> {
    await this.passWrites();
    for (const proxy of this.proxies.values()) proxy.openWatches();
  }

  /** Whether the cluster stays quiet while each component does some work elsewhere, and so was not merely starved. */
  async staysQuiet(): Promise<boolean> {
    const { revision } = this.live.world.store;
    this.writers = undefined;
    await this.passWrites();
    await this.rig.probe();
    return this.live.world.store.revision === revision;
  }

  stir(): void {
    this.busyAt = Date.now();
  }

  /** How long nothing has been written or shown. A component that has yet to list again is not quiet. */
  get quietFor(): number {
    if (![...this.proxies.values()].every((proxy) => proxy.isConnected)) this.stir();
    return Math.min(this.live.quietFor, Date.now() - this.busyAt);
  }

  /** Whether the real store holds the object as the model had it. */
  shows({ kind, key, object }: Sight): boolean {
    return outline(getObject(this.live.world.store, kind, this.names.real(key))) === outline(object);
  }

  /** Gives whether `isDone` came true in time. */
  async within(timeout: number, isDone: () => boolean): Promise<boolean> {
    const deadline = Date.now() + timeout;
    let done = false;
    await this.live.until('', Infinity, () => (done = isDone()) || Date.now() > deadline);
    return done;
  }

  async restart(process: string): Promise<void> {
    const program = PROGRAMS.get(process);
    if (!program) return;
    const proxy = this.proxy(process);
    await this.rig.plane.kill(program);
    await this.live.until(`${program} to end`, START_TIMEOUT, () => !proxy.lane('Pod')?.isWatching);
    this.judge.see({ type: 'stopped', process });
    this.judge.see({ type: 'started', process });
    for (const kind of FORCED_KINDS) proxy.lane(kind)?.allowRelist();
    await this.rig.plane.start(program);
    const isUp = (): boolean => proxy.isConnected && proxy.lane('Pod')?.isWatching === true;
    await this.live.until(`the ${process} to watch`, START_TIMEOUT, isUp);
    await sleep(WARM_UP);
  }
}

/** Runs `use` on a cluster whose nodes are ready and whose workloads are not yet applied, and then stops it all. */
export async function withStage<T>(
  trace: Trace,
  bin: string | undefined,
  use: (stage: Stage) => Promise<T>,
): Promise<T> {
  const { scenario } = trace;
  const proxies = new Map<string, Proxy>();
  const serverFor = (
    component: RealComponent,
    { endpoint, tls, client, kubernetes }: ControlPlane,
  ): Promise<string> => {
    const process = component === 'kube-scheduler' ? SCHEDULER : CONTROLLER_MANAGER;
    const kinds = new Map([...client.kinds].filter(([kind]) => FORCED_KINDS.includes(kind)));
    const proxy =
      proxies.get(process) ?? new Proxy({ port: Number(new URL(endpoint.server).port), tls, kinds, kubernetes });
    proxies.set(process, proxy);
    return proxy.listen();
  };
  try {
    return await Rig.with(
      { kubernetes: scenario.kubernetes, settings: scenario.settings, bin, serverFor },
      async (rig) => {
        const live = new LiveCluster(rig.plane, scenario, rig.blocking);
        try {
          await live.boot();
          const stage = new Stage(rig, proxies, live, trace);
          await stage.within(START_TIMEOUT, () => (live.work(), stage.quietFor > WARM_UP));
          return await use(stage);
        } finally {
          await live.close();
        }
      },
    );
  } finally {
    for (const proxy of proxies.values()) proxy.close();
  }
}
