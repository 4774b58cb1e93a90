// A run with the user's controller. After each step of the model it hands the code what that step brought (a reply, an
// event, a timer), and waits until the code is parked again.
import type { Property } from '../../invariants/property.ts';
import { InputError } from '../../manifests/input-error.ts';
import type { Action, Random } from '../../model/client/actions.ts';
import type { Fact } from '../../model/client/facts.ts';
import { isRemoval } from '../../model/client/informer.ts';
import { restartProcess } from '../../model/client/process.ts';
import { cancelTimer, setTimer } from '../../model/client/timers.ts';
import { isUserController, type ProcessEnd, USER_CONTROLLER } from '../../model/client/user-controller.ts';
import { dequeue, enqueue, type WorkQueue } from '../../model/client/work-queue.ts';
import type { World } from '../../model/environment/world.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { MINUTE, SECOND } from '../../model/objects/time.ts';
import { apply } from '../../model/transitions.ts';
import { type Observer, Run } from '../../run/run.ts';
import { runUntilParked, type Stuck } from './sandbox/index.ts';
import { endOf, framesOf } from './errors.ts';
import { Life, type Surroundings } from './life.ts';
import { callFor, type Mail, START, TIMERS } from './mailbox.ts';
import { loadErrorIn } from './modules/load-error.ts';
import { newsIn } from './news.ts';
import { Pacing } from './pacing.ts';
import type { Program } from './program.ts';
import { Streams } from './streams.ts';
import { Timetable } from './timetable.ts';

export interface Hosting {
  readonly program: Program;
  /** Real milliseconds that the code may take to park. */
  readonly patience: number;
  readonly warn: (message: string) => void;
  /** Of the code's random numbers. */
  readonly seed: number;
}

export class ControllerRun extends Run {
  private readonly hosting: Hosting;
  private readonly around: Surroundings;
  private life: Life;
  private lives = 0;
  private endsInARow = 0;
  private resyncs = 0;
  private rounds = 0;
  /** To do in the code's context before this step ends. */
  private readonly errands: (() => void)[] = [];

  constructor(world: World, checked: readonly Property[], hosting: Hosting, observer?: Observer) {
    super(world, checked, observer);
    this.hosting = hosting;
    this.around = {
      world,
      program: hosting.program,
      warn: hosting.warn,
      isObserved: observer !== undefined,
      timetable: new Timetable(),
      pacing: new Pacing(),
      streams: new Streams(world),
      asked: new Set(),
      drift: 0,
      hasAsked: false,
    };
    this.life = this.newLife();
  }

  override apply(action: Action, random?: Random): Action | undefined | Promise<Action | undefined> {
    const taken = apply(this.world, action, random);
    if (!taken) return undefined;
    if (taken.verb === 'sync') this.around.pacing.streak = 0;
    // Any of its watches' processes stands for the whole.
    const struck = this.world.facts.some((fact) => fact.type === 'stopped' && isUserController(fact.process));
    if (struck) this.bury(this.world.workQueues.get(USER_CONTROLLER) === this.life.workQueue);
    for (const fact of this.world.facts) this.note(fact);
    if (this.errands.length === 0 && !this.nextMail()) return this.conclude(taken);
    return this.handOver().then(() => this.conclude(taken));
  }

  private newLife(): Life {
    const workQueue = this.world.workQueues.get(USER_CONTROLLER) as WorkQueue;
    const life = new Life(this.around, workQueue, `${this.hosting.seed} ${this.lives++}`);
    life.mailbox.rounds = this.rounds;
    return life;
  }

  private bury(restart: boolean): void {
    this.life.guest.kill();
    this.around.streams.closeAll();
    this.around.timetable.clear();
    this.errands.length = 0;
    if (restart) restartProcess(this.world, USER_CONTROLLER);
    this.life = this.newLife();
  }

  private note(fact: Fact): void {
    const { timetable, pacing, streams, asked } = this.around;
    const errand = streams.react(fact);
    if (errand) this.errands.push(errand);
    switch (fact.type) {
      case 'request':
        return fact.actor === USER_CONTROLLER
          ? callFor(this.life.mailbox, fact.request)?.committed?.(fact.reply)
          : undefined;
      case 'write':
        return this.changed(fact.change.previous, fact.change.next);
      case 'delivered':
        if (!isUserController(fact.process)) return;
        return this.changed(fact.previous, isRemoval(fact.delta) ? undefined : fact.delta.object);
      case 'advanced':
        return fact.fired.some(({ actor }) => actor === USER_CONTROLLER) ? undefined : timetable.nudge();
      case 'resynced':
        this.resyncs++;
        return timetable.renew('patient');
      case 'fault':
      case 'healed':
      case 'operation':
      case 'phase':
        this.endsInARow = 0;
        if (fact.type !== 'phase') asked.clear();
        pacing.paused();
        return timetable.renew();
    }
  }

  private changed(previous: ApiObject | undefined, next: ApiObject | undefined): void {
    const { timetable, pacing, asked } = this.around;
    pacing.changed();
    const news = timetable.isDrowsy ? newsIn(previous, next) : 'real';
    if (news === 'real' && asked.size > 0) asked.clear();
    if (news !== 'none') timetable.stir(news === 'times');
  }

  /** Events wait until the code has started. */
  private nextMail(): Mail | undefined {
    const { mailbox, started } = this.life;
    return started ? mailbox.inbox[0] : mailbox.inbox.find((mail) => 'turn' in mail);
  }

  private async handOver(): Promise<void> {
    const { life, world, around } = this;
    const { inbox } = life.mailbox;
    for (const errand of this.errands.splice(0)) await this.wake(errand);
    for (let mail; !life.guest.fate && this.life === life && (mail = this.nextMail());) {
      inbox.splice(inbox.indexOf(mail), 1);
      if ('call' in mail) {
        const { call, reply } = mail;
        around.drift++;
        await this.wake(() => call.answered(reply));
      } else if ('event' in mail) {
        const { event } = mail;
        // The first resync is for the built-in controllers alone.
        const isHeld = this.resyncs === 1 && world.facts[0]?.type === 'resynced';
        if (!isHeld) await this.wake(() => life.reconciler?.observe(event));
      } else await this.takeTurn(mail.turn);
    }
    if (this.life === life && life.started) this.examine();
  }

  private async takeTurn(turn: string): Promise<void> {
    const { life, world, around } = this;
    if (turn !== START && turn !== TIMERS) return this.wake(() => life.reconciler?.takeTurn(turn));
    world.facts.push({ type: 'controller-ran', occasion: turn });
    if (turn === START) return this.wake(() => life.start());
    around.pacing.changed();
    for (const { alarm, slow } of around.timetable.due(world.now)) {
      if (slow) {
        life.mailbox.rounds = ++this.rounds;
        around.pacing.paused();
      }
      // A process that is down has only the timer that restarts it.
      if (life.started) await this.wake(() => alarm.fire());
      else alarm.fire();
    }
  }

  private async wake(code: () => void): Promise<void> {
    const { guest } = this.life;
    const stuck = guest.fate ? undefined : await runUntilParked(guest, code, this.hosting.patience);
    if (!stuck) return;
    guest.fate ??= { how: 'killed' };
    throw this.hangError(stuck);
  }

  private hangError(stuck: Stuck): InputError {
    const { program, patience } = this.hosting;
    const when = `for ${patience / SECOND} s of real time, at step ${this.history.length + 1} of a run`;
    const frames = 'loop' in stuck ? framesOf(stuck.loop, program).map((frame) => `\n  at ${frame}`) : [];
    const cause =
      'loop' in stuck
        ? `the controller hangs: it has been in a loop that never waits for a request or a timer ${when}${frames.join('')}`
        : `the controller hangs: it has waited on ${[...new Set(stuck.chores)].join(', ')}, outside the model, ${when}`;
    return new InputError(cause, { file: program.name });
  }

  /** Ends the process if Node would have. */
  private examine(): void {
    const { guest, mailbox, reconciler, lastOutput } = this.life;
    const { timetable, streams, program, hasAsked } = this.around;
    const { fate } = guest;
    const isIdle = mailbox.calls.size === 0 && !timetable.keepsAlive();
    const isSpent = isIdle && streams.size === 0 && !reconciler;
    mailbox.blocked = isIdle ? (reconciler?.running() ?? []) : [];
    mailbox.deaf = isSpent && timetable.size === 0;
    if (fate?.how === 'threw') {
      const end = endOf(fate.error, program);
      const refusal = loadErrorIn(fate.error);
      if (refusal) throw refusal;
      if (hasAsked || reconciler || end.how !== 'threw') return this.end(end);
      const frames = end.stack.map((frame) => `\n  at ${frame}`).join('');
      const cause = `the controller throws before it has sent any request: ${end.name}: ${end.message}${frames}`;
      throw new InputError(cause, { file: program.name });
    }
    if (!hasAsked && !reconciler && (fate || isSpent)) {
      const how =
        fate?.how === 'exited' ? `exits with status ${fate.code}` : 'ends, or waits on something outside the model,';
      const output = lastOutput === undefined ? '' : `; it last printed: ${lastOutput}`;
      throw new InputError(`the controller ${how} before it has sent any request${output}`, { file: program.name });
    }
    if (fate?.how === 'exited') this.end(fate);
    else if (isSpent && guest.ports.size === 0) this.end({ how: 'drained' });
  }

  /** The kubelet would start it again, after a growing back-off. */
  private end(end: ProcessEnd): void {
    const { world } = this;
    const output = this.life.lastOutput;
    this.bury(true);
    dequeue(world, this.life.workQueue, START);
    const inARow = ++this.endsInARow;
    world.facts.push({ type: 'controller-ended', end, inARow, output });
    const delay = inARow === 1 ? SECOND : Math.min(10 * SECOND * 2 ** (inARow - 2), 5 * MINUTE);
    this.around.timetable.set({ delay, repeats: false, ref: true, fire: () => this.bury(true) }, world.now);
  }

  /** All its timers share one of the world's, at the earliest deadline. */
  private conclude(taken: Action): Action {
    const { world } = this;
    const { workQueue } = this.life;
    const { timetable, streams } = this.around;
    if (timetable.size > 0 || workQueue.timers.size > 0) {
      timetable.holdsResync = world.phase !== 'explore' && this.resyncs < 2 && streams.size > 0;
      const at = timetable.next();
      if (workQueue.timers.get(TIMERS)?.at !== at) cancelTimer(world, workQueue, TIMERS);
      if (at <= world.now) enqueue(world, workQueue, TIMERS);
      else if (at < Infinity) setTimer(world, workQueue, TIMERS, at);
    }
    this.afterStep(taken);
    return taken;
  }
}
