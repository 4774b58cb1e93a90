// A child in lock step with a run: it is given one thing at a time, and its timers go by the model's clock.
import { controllerNamespace } from '../../invariants/user-controller/rbac-allows.ts';
import type { ProcessEnd } from '../../model/client/user-controller.ts';
import { HOUR, MINUTE, SECOND } from '../../model/objects/time.ts';
import { MUTATING, VALIDATING } from '../../model/objects/webhook.ts';
import { type Alarm, API_HOST, type HostedProcess, type Link, type Port, type RawRequest } from '../host.ts';
import { Child, type Command } from './child.ts';
import type { Arrival } from './inbox.ts';
import { Ports } from './ports.ts';

const HTTPS = 443;
/** In all, less than a client waits for a reply. */
const IN_LOOP = { steps: 8, delay: SECOND / 2 };
/** controller-runtime's comes after 10 hours, and kube-controller-manager's within 24. */
const LONGEST_RESYNC = 25 * HOUR;
const ROUND_NUMBERS = [1, 1.2, 1.5, 1.8, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 10];

/**
 * When a timer fires that is due so long after the child last did anything: up to a quarter late. Runtimes tick all the time, and
 * this way that costs few turns, and has no bearing on when another timer fires. They round a timeout down, hence the millisecond.
 */
export function firingTime(due: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(due, 1)));
  return (ROUND_NUMBERS.map((each) => Math.round(each * unit)).find((time) => time >= due) ?? Infinity) + 1;
}

export class LockstepProcess implements HostedProcess {
  private readonly command: Command;
  private readonly link: Link;
  private readonly seed: string;
  private child: Child | undefined;
  private served: Ports | undefined;
  private isStarted = false;
  private isKilled = false;
  private deliveries = 0;
  /** What this delivery sends to one of its ports. */
  private sending: Promise<void> | undefined;
  /** The names that it has looked up in vain since the last delivery. */
  private readonly unknown = new Set<string>();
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

  constructor(command: Command, link: Link, seed: string) {
    this.command = command;
    this.link = link;
    this.seed = seed;
  }

  get end(): ProcessEnd | undefined {
    return this.awaited ? undefined : this.child?.end;
  }

  get ports(): readonly Port[] {
    return this.served?.open ?? [];
  }

  /** client-go needs none, where kopf would open a silent watch again and again. */
  get sparesBookmarks(): boolean {
    return this.child?.tree?.hasGo ?? false;
  }

  start(): void {
    this.isStarted = true;
  }

  request(port: Port, request: RawRequest, answered: (code: number, text: string) => void): void {
    this.sending = this.served?.send(port, request, answered);
  }

  async deliver(delivery: () => void): Promise<void> {
    const { link } = this;
    if (this.isKilled) return;
    this.fired = undefined;
    this.at = Math.max(this.at, link.world.now);
    this.deliveries++;
    this.advance(0);
    delivery();
    const fired = this.fired as Alarm | undefined;
    if (fired && fired !== this.later && this.awaited === this.later) return;
    if (!this.isStarted || (fired && !this.awaited)) return;
    this.awaited = undefined;
    this.child?.tree?.wake();
    await this.sending;
    const child = (this.child ??= await this.spawn());
    if (!fired) await child.park();
    this.command.isGo ||= child.tree?.hasGo ?? false;
    await this.passRequests(child);
    if ([MUTATING, VALIDATING].some((kind) => link.world.store.tables.has(kind))) {
      await (this.served ??= new Ports(child)).discover();
      await this.passRequests(child);
    }
    for (const line of child.output.take()) link.print(() => line);
    for (const name of this.unknown) link.refused(`a DNS lookup of ${name}`);
    this.unknown.clear();
  }

  async runUntil(limit: number, isInLoop: boolean): Promise<void> {
    const { child, link } = this;
    if (!child || this.isKilled) return;
    if (child.tree?.lacksHandler)
      this.command.warn("the controller waits with a timeout that cannot be made to follow the model's clock");
    this.at = Math.max(this.at, link.world.now);
    if (isInLoop && !this.awaited) await this.runAhead(child);
    while (!this.awaited && this.at < limit) {
      if (!child.end && child.inbox.size === 0) await this.tick(child, limit);
      if (!child.end && child.inbox.size === 0) continue;
      this.awaited = this.quietFor < SECOND ? this.soon : this.later;
      link.hastenAlarm(this.awaited, this.at);
    }
  }

  resync(): void {
    this.advance(LONGEST_RESYNC);
  }

  kill(): void {
    this.isKilled = true;
    this.child?.kill();
  }

  /**
   * A real loop takes time. Here the clock stops at each short retry, and the timer that would end the loop, such as that
   * which opens a broken watch again, would never come. So its timers run on while its requests wait.
   */
  private async runAhead(child: Child): Promise<void> {
    for (let step = 0; step < IN_LOOP.steps && !child.end; step++) {
      this.advance(IN_LOOP.delay);
      await this.wake(child);
    }
  }

  private async tick(child: Child, limit: number): Promise<void> {
    const due = this.quietFor + Math.max(0, child.tree?.untilNextDeadline() ?? 0);
    const delay = Math.min(firingTime(due) - this.quietFor, limit - this.at);
    this.at += delay;
    this.quietFor += delay;
    this.advance(delay);
    if (this.quietFor >= due) await this.wake(child);
  }

  private async wake(child: Child): Promise<void> {
    child.tree?.wake();
    do await child.park();
    while (!child.end && child.inbox.answerRenewal());
  }

  private advance(delay: number): void {
    const { link } = this;
    const wall = link.now() + this.at - link.world.now;
    this.child?.tree?.advance(delay, wall, `${this.seed} ${this.deliveries} ${this.at}`);
  }

  private async passRequests(child: Child): Promise<void> {
    for (let arrival; !child.end && (arrival = child.inbox.take());) {
      this.quietFor = 0;
      this.pass(arrival, child.network.port);
      await child.park();
    }
  }

  private pass({ host, port, request, response }: Arrival, apiPort: number): void {
    const isApi = port === apiPort || (port === HTTPS && host === '127.0.0.1');
    const handler = this.link.handlerAt(isApi ? API_HOST : host, port);
    if (handler) return handler(request, response);
    this.link.refused(`a connection to ${host}:${port}`);
    response.reset();
  }

  private async spawn(): Promise<Child> {
    const { link, command, seed } = this;
    const ports = [HTTPS, ...command.mockPorts];
    const network = await command.networks.take();
    for (const port of ports) await network.listen(port);
    const lookUp = (name: string): boolean => {
      const isKnown = ports.some((port) => link.handlerAt(name, port));
      if (!isKnown) this.unknown.add(name);
      return isKnown;
    };
    link.setAlarm(this.soon);
    link.setAlarm(this.later);
    const namespace = controllerNamespace(link.world.config.scenario);
    return new Child(command, network, { wall: link.now(), seed, namespace, lookUp });
  }
}
