// One replica of the user's controller, through all its restarts. After each step of the model it hands the process what
// that step brought (a reply, an event, a timer), and waits until it is parked again.
import { InputError } from '../../manifests/input-error.ts';
import type { Fact, FactOf } from '../../model/client/facts.ts';
import { isRemoval } from '../../model/client/informer.ts';
import { restartProcess } from '../../model/client/process.ts';
import { cancelTimer, setTimer } from '../../model/client/timers.ts';
import { type ProcessEnd, replicaOf, USER_CONTROLLER } from '../../model/client/user-controller.ts';
import { dequeue, enqueue } from '../../model/client/work-queue.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { SECOND } from '../../model/objects/time.ts';
import { MUTATING, VALIDATING } from '../../model/objects/webhook.ts';
import { accessOf } from './access.ts';
import { restartDelay, whyNeverAsked } from './exits.ts';
import type { Shared } from './hosting.ts';
import { ProcessLink } from './link.ts';
import { failsLivenessProbe } from './liveness.ts';
import { callFor, type Mail, START, TIMERS } from './mailbox.ts';
import { newsIn } from './news.ts';
import { Pacing } from './pacing.ts';
import { Streams } from './streams.ts';
import { Timetable } from './timetable.ts';

export class Replica {
  readonly name: string;
  readonly shared: Shared;
  readonly timetable = new Timetable();
  readonly pacing = new Pacing();
  readonly streams: Streams;
  /** The subjects of its requests since the last change. A new one is progress. */
  readonly asked = new Set<string>();
  /** Its clock gains a millisecond with each reply, as a hot loop's timestamps would differ in real life. */
  drift = 0;
  link: ProcessLink;
  private delivered = new WeakSet<ApiObject>();
  private starts = 0;
  private endsInARow = 0;
  private resyncs = 0;
  /** To deliver before this step ends. */
  private readonly callbacks: (() => void)[] = [];

  constructor(name: string, shared: Shared) {
    this.name = name;
    this.shared = shared;
    this.streams = new Streams(shared.world, name);
    this.link = this.newLink();
  }

  get hasMail(): boolean {
    return this.callbacks.length > 0 || this.nextMail() !== undefined;
  }

  /** Takes in what a step did. */
  note(facts: readonly Fact[]): void {
    const { world } = this.shared;
    // Any of its watches' processes stands for the whole.
    if (facts.some((fact) => fact.type === 'stopped' && replicaOf(fact.process) === this.name))
      this.kill(world.workQueues.get(this.name) === this.link.workQueue);
    for (const fact of facts) this.noteFact(fact);
  }

  async handOver(): Promise<void> {
    const { link, shared } = this;
    const { process, mailbox } = link;
    for (const callback of this.callbacks.splice(0)) await process.deliver(callback);
    for (let mail; !link.isDead && (mail = this.nextMail());) {
      mailbox.inbox.splice(mailbox.inbox.indexOf(mail), 1);
      if ('call' in mail) {
        const { call, reply } = mail;
        this.drift++;
        await process.deliver(() => call.answered(reply));
      } else if ('event' in mail) {
        const { event } = mail;
        // The first resync is for the built-in controllers alone.
        const isHeld = this.resyncs === 1 && shared.world.facts[0]?.type === 'resynced';
        if (!isHeld) await process.deliver(() => process.reconciler?.observe(event));
      } else await this.takeTurn(mail.turn);
    }
    if (this.link === link && link.hasStarted) await this.examine();
  }

  /** All its timers share one of the world's, at the earliest deadline. */
  setNextTimer(): void {
    const { timetable, streams } = this;
    const { world, workQueue } = this.link;
    if (timetable.size === 0 && workQueue.timers.size === 0) return;
    timetable.holdsResync = world.phase !== 'explore' && this.resyncs < 2 && streams.size > 0;
    const at = timetable.next();
    if (workQueue.timers.get(TIMERS)?.at !== at) cancelTimer(world, workQueue, TIMERS);
    if (at <= world.now) enqueue(world, workQueue, TIMERS);
    else if (at < Infinity) setTimer(world, workQueue, TIMERS, at);
  }

  private newLink(): ProcessLink {
    const { hosting, rounds } = this.shared;
    const seed = `${hosting.seed} ${this.starts++}${this.name === USER_CONTROLLER ? '' : this.name}`;
    const link = new ProcessLink(this, seed);
    link.mailbox.rounds = rounds;
    return link;
  }

  private kill(restart: boolean): void {
    const { world, leases, replicas } = this.shared;
    const ended = this.link;
    ended.kill();
    this.streams.closeAll();
    this.timetable.clear();
    this.callbacks.length = 0;
    this.delivered = new WeakSet();
    if (restart) restartProcess(world, this.name);
    this.link = this.newLink();
    // Whoever waits for its Lease polls to no effect, and would be asleep when that runs out.
    for (const lasts of leases.ended(ended)) {
      for (const { timetable } of replicas)
        for (const delay of [lasts + SECOND, 2 * lasts + SECOND]) timetable.renewAfter(delay, world.now);
    }
  }

  private noteFact(fact: Fact): void {
    const { timetable, pacing } = this;
    const callback = this.streams.react(fact);
    if (callback) this.callbacks.push(callback);
    switch (fact.type) {
      case 'request':
        return fact.actor === this.name ? this.committed(fact) : undefined;
      case 'write':
        return this.changed(fact.change.previous, fact.change.next);
      case 'mock-changed':
        return this.changed(undefined, undefined);
      case 'delivered':
        if (replicaOf(fact.process) !== this.name || this.isRepeat(fact)) return;
        return this.changed(fact.previous, isRemoval(fact.delta) ? undefined : fact.delta.object);
      case 'advanced':
        return fact.fired.some(({ actor }) => replicaOf(actor)) ? undefined : timetable.nudge();
      case 'resynced':
        if (++this.resyncs > 1 && this.link.process.resync) this.callbacks.push(() => this.link.process.resync?.());
        return timetable.renew('patient');
      case 'fault':
      case 'healed':
      case 'operation':
      case 'phase':
        this.endsInARow = 0;
        if (fact.type !== 'phase') this.asked.clear();
        pacing.paused();
        return timetable.renew();
    }
  }

  private committed({ request, reply }: FactOf<'request'>): void {
    const { link } = this;
    callFor(link.mailbox, request)?.committed?.(reply);
    // An apply that makes the object needs `create` too.
    if (request.verb === 'patch' && reply.code === 201)
      link.authorize({ ...accessOf(link.world, request), verb: 'create' });
  }

  private changed(previous: ApiObject | undefined, next: ApiObject | undefined): void {
    const { timetable, pacing, asked } = this;
    pacing.changed();
    const news = timetable.hasIdleTimers ? newsIn(previous, next) : 'real';
    if (news === 'real' && asked.size > 0) asked.clear();
    if (news !== 'none') timetable.stir(news === 'times');
  }

  /** A watch that is opened with no resourceVersion tells again of every object, which is no news. */
  private isRepeat({ delta }: FactOf<'delivered'>): boolean {
    const isKnown = this.delivered.has(delta.object);
    this.delivered.add(delta.object);
    return isKnown && delta.type === 'ADDED';
  }

  /** Events wait until the code has started. */
  private nextMail(): Mail | undefined {
    const { mailbox, hasStarted } = this.link;
    return hasStarted ? mailbox.inbox[0] : mailbox.inbox.find((mail) => 'turn' in mail);
  }

  private async takeTurn(turn: string): Promise<void> {
    const { link, shared } = this;
    const { world, process } = link;
    if (turn !== START && turn !== TIMERS) return process.deliver(() => process.reconciler?.takeTurn(turn));
    world.facts.push({ type: 'controller-ran', occasion: turn });
    if (turn === START) {
      link.hasStarted = true;
      for (const kind of link.workQueue.controller.watches.map((each) => each.kind))
        for (const verb of ['list', 'watch']) link.authorize({ ...accessOf(world, { verb: 'list', kind }), verb });
      return process.deliver(() => process.start());
    }
    this.pacing.changed();
    for (const { alarm, slow } of this.timetable.due(world.now)) {
      if (slow) {
        shared.rounds++;
        for (const replica of shared.replicas) replica.link.mailbox.rounds = shared.rounds;
        this.pacing.paused();
      }
      // A process that is down has only the timer that restarts it.
      if (link.hasStarted) await process.deliver(() => alarm.fire());
      else alarm.fire();
    }
  }

  /** Ends the process if it has, or if it has nothing left to wait for. */
  private async examine(): Promise<void> {
    const { timetable, streams, link } = this;
    const { mailbox, process } = link;
    const { end, reconciler } = process;
    const isIdle = mailbox.calls.size === 0 && !timetable.keepsAlive();
    const isSpent = isIdle && streams.size === 0 && !reconciler;
    mailbox.blocked = isIdle ? (reconciler?.running() ?? []) : [];
    mailbox.deaf = isSpent && timetable.size === 0;
    if (!end && !isSpent) return;
    const { world, hosting, hasAsked } = this.shared;
    if (!hasAsked) {
      // A server that only answers, such as a webhook, has nothing to ask.
      const hasWebhooks = world.store.tables.has(MUTATING) || world.store.tables.has(VALIDATING);
      if (!end && hasWebhooks && process.ports.length > 0) mailbox.deaf = false;
      else if (!reconciler) throw new InputError(whyNeverAsked(end, link.lastOutput), { file: hosting.host.name });
    }
    if (end || process.ports.length === 0) this.end(end ?? { how: 'drained' });
    else if (mailbox.deaf && !link.wasProbed) {
      link.wasProbed = true;
      if (await failsLivenessProbe(process, world.config.scenario)) this.end({ how: 'drained' });
    }
  }

  private end(end: ProcessEnd): void {
    const { world, lastOutput: output } = this.link;
    this.kill(true);
    dequeue(world, this.link.workQueue, START);
    const inARow = ++this.endsInARow;
    world.facts.push({ type: 'controller-ended', end, inARow, output });
    this.timetable.set(
      { delay: restartDelay(inARow), repeats: false, ref: true, fire: () => this.kill(true) },
      world.now,
    );
  }
}
