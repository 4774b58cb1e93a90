// A child in lock step with a run: it is given one thing at a time, and its timers go by the model's clock.
import { InputError } from '../../manifests/input-error.ts';
import type { ProcessEnd } from '../../model/client/user-controller.ts';
import { present } from '../../model/objects/assert.ts';
import { MINUTE, SECOND } from '../../model/objects/time.ts';
import { type Alarm, API_HOST, type HostedProcess, type Link } from '../host.ts';
import { Child, type Command, NEEDS_PROC } from './child.ts';
import { Clock } from './clock.ts';
import { takeNetwork } from './networks.ts';
import { waitsOnLockUntil } from './threads.ts';

/** A timer may fire this much later, as a share of the time for which the child has been quiet. */
const SLACK = 1 / 4;

export class LockstepProcess implements HostedProcess {
  readonly ports = [];
  private readonly command: Command;
  private readonly link: Link;
  private child: Child | undefined;
  private clock: Clock | undefined;
  private isStarted = false;
  private isKilled = false;
  /** The model's time that the child has been led to, and how much of it has passed since it last did anything. */
  private at = 0;
  private quietFor = 0;
  /** Which of its timers will do anything shows only once it has fired. These keep the model's clock going until then. */
  private readonly soon: Alarm = { delay: SECOND - 1, repeats: true, ref: true, fire: () => (this.fired = this.soon) };
  private readonly later: Alarm = {
    delay: 4 * MINUTE,
    repeats: true,
    ref: true,
    fire: () => (this.fired = this.later),
  };
  private fired: Alarm | undefined;
  /** What a timer has made it do waits for this alarm, which sleeps if that keeps being to no effect. */
  private awaited: Alarm | undefined;

  constructor(command: Command, link: Link) {
    this.command = command;
    this.link = link;
  }

  get end(): ProcessEnd | undefined {
    return this.awaited ? undefined : this.child?.end;
  }

  start(): void {
    this.isStarted = true;
  }

  request(): void {}

  async deliver(delivery: () => void): Promise<void> {
    const { link } = this;
    if (this.isKilled) return;
    this.fired = undefined;
    this.at = Math.max(this.at, link.world.now);
    if (!this.child?.end) this.clock?.setWall(link.now());
    delivery();
    const fired = this.fired as Alarm | undefined;
    if (fired && fired !== this.later && this.awaited === this.later) return;
    if (!this.isStarted || (fired && !this.awaited)) return;
    this.awaited = undefined;
    const child = this.child ?? (await this.spawn());
    const handler = present(link.handlerAt(API_HOST, 80), "the API server's handler");
    if (!fired) await child.park();
    while (!child.end && child.inbox.passOne(handler)) {
      this.quietFor = 0;
      await child.park();
    }
    for (const line of child.output.take()) link.print(() => line);
  }

  async runUntil(limit: number): Promise<void> {
    const { child, clock, link } = this;
    if (!child || !clock || this.isKilled) return;
    if (child.parked.some(waitsOnLockUntil))
      this.command.warn(
        "a thread of the controller waits on a lock with a timeout, and that does not follow the model's clock",
      );
    this.at = Math.max(this.at, link.world.now);
    while (!this.awaited && this.at < limit) {
      if (!child.end && child.inbox.size === 0) {
        const delay = Math.min(
          Math.max(clock.untilNextDeadline(child.parked), Math.floor(this.quietFor * SLACK)),
          limit - this.at,
        );
        this.at += delay;
        this.quietFor += delay;
        clock.advance(delay, this.at, child.parked);
        do await child.park();
        while (!child.end && child.inbox.answerRenewal());
      }
      if (!child.end && child.inbox.size === 0) continue;
      this.awaited = this.quietFor < SECOND ? this.soon : this.later;
      link.hastenAlarm(this.awaited, this.at);
    }
  }

  kill(): void {
    this.isKilled = true;
    this.clock?.close();
    this.clock = undefined;
    this.child?.kill();
  }

  /** It starts on the real clock, and gets the model's when it first waits. So a script may `exec` the program. */
  private async spawn(): Promise<Child> {
    const { link, command } = this;
    const child = (this.child = new Child(command, await takeNetwork()));
    try {
      await child.park();
      if (child.end || child.pid === undefined) return child;
      this.clock = new Clock(child.pid, link.now(), child.parked);
    } catch (error) {
      child.kill();
      if (error instanceof InputError) throw error;
      throw new InputError(`${NEEDS_PROC}: ${(error as Error).message}`, { file: command.line });
    }
    // Its threads' timeouts are then reckoned from this clock.
    this.clock.advance(0, link.now(), child.parked);
    link.setAlarm(this.soon);
    link.setAlarm(this.later);
    return child;
  }
}
