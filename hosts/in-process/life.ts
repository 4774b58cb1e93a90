// One life of the user's code, from a start to a crash or an exit: what it may ask of the run.
import { format } from 'node:util';
import { enqueue, type WorkQueue } from '../../model/client/work-queue.ts';
import type { World } from '../../model/environment/world.ts';
import { addIfNew } from '../../model/objects/sets.ts';
import { API_HOST } from './sandbox/environment.ts';
import { type Alarm, Guest, type Handler, type System } from './sandbox/guest.ts';
import { endOf } from './errors.ts';
import type { Call } from '../http/backend.ts';
import { type Mailbox, subjectOf } from './mailbox.ts';
import type { Pacing } from './pacing.ts';
import type { Link, Program, Reconciler } from './program.ts';
import { serve } from './server.ts';
import type { Streams } from './streams.ts';
import type { Timetable } from './timetable.ts';

const isApiHost = (host: string): boolean => host === API_HOST || /^kubernetes\.default(\.svc(\..*)?)?$/.test(host);

function parsed(text: string): unknown {
  try {
    return text === '' ? undefined : JSON.parse(text);
  } catch {
    return text;
  }
}

/** What outlasts a restart. */
export interface Surroundings {
  readonly world: World;
  readonly program: Program;
  readonly timetable: Timetable;
  readonly pacing: Pacing;
  readonly streams: Streams;
  /** Whether anyone reads what it prints. */
  readonly isObserved: boolean;
  readonly warn: (message: string) => void;
  /** The subjects of its requests since the last change. A new one is progress. */
  readonly asked: Set<string>;
  /** Its clock gains a millisecond with each reply, as a hot loop's timestamps would differ in real life. */
  drift: number;
  hasAsked: boolean;
}

export class Life implements System, Link {
  readonly world: World;
  readonly workQueue: WorkQueue;
  readonly mailbox: Mailbox;
  readonly guest: Guest;
  readonly hostname = 'controller-0';
  started = false;
  reconciler: Reconciler | undefined;
  private readonly around: Surroundings;
  private readonly past: number | undefined;
  private readonly listed = new Set<string>();
  private printed: readonly unknown[] | undefined;

  constructor(around: Surroundings, workQueue: WorkQueue, seed: string) {
    this.around = around;
    this.world = around.world;
    this.workQueue = workQueue;
    this.past = workQueue.process.past;
    this.mailbox = workQueue.memory as Mailbox;
    this.guest = new Guest(this, seed);
  }

  get lastOutput(): string | undefined {
    return (
      this.printed &&
      format(...this.printed)
        .trim()
        .split('\n')[0]
    );
  }

  start(): void {
    const { guest } = this;
    this.started = true;
    const started = this.around.program.start(this, (reconciler) => (this.reconciler = reconciler));
    Promise.resolve(started).catch((error: unknown) => guest.uncaught(error, started));
  }

  now(): number {
    return this.world.now + this.around.drift;
  }

  setAlarm(alarm: Alarm): void {
    this.around.timetable.set(alarm, this.world.now);
  }

  clearAlarm(alarm: Alarm): void {
    this.around.timetable.clear(alarm);
  }

  handlerAt(host: string): Handler | undefined {
    if (!isApiHost(host)) return undefined;
    return ({ method, path, headers, text }, response) => {
      const [contentType, userAgent, accept] = ['content-type', 'user-agent', 'accept'].map((name) =>
        headers[name]?.toString(),
      );
      const request = { method, path, contentType, userAgent, accept, body: parsed(text) };
      serve(this, this.around.streams, request, response);
    };
  }

  print(values: readonly unknown[]): void {
    this.printed = values;
    if (this.around.isObserved) this.world.facts.push({ type: 'controller-printed', text: this.lastOutput ?? '' });
  }

  refused(target: string): void {
    this.world.facts.push({ type: 'connection-refused', target });
    this.around.warn(`the controller was refused ${target}, which is outside the model; mock it if it matters`);
  }

  send(call: Call, verb?: string): void {
    if (this.guest.fate) return;
    const { asked, timetable, pacing } = this.around;
    const isEvent = call.request.kind.startsWith('Event') && call.request.verb === 'create';
    const subject = isEvent ? 'create Event' : subjectOf(call.request, verb);
    if (addIfNew(asked, subject)) timetable.stir();
    this.around.hasAsked = true;
    pacing.submit(this.world, this.workQueue, call, subject);
  }

  pastOf(kind: string): number | undefined {
    return addIfNew(this.listed, kind) ? this.past : undefined;
  }

  enqueue(turn: string): void {
    if (!this.guest.fate) enqueue(this.world, this.workQueue, turn);
  }

  threw(error: unknown): void {
    if (!this.guest.fate) this.world.facts.push({ type: 'reconcile-threw', end: endOf(error, this.around.program) });
  }
}
