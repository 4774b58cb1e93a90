// A parked process's time. Its wall clock is the model's. Its monotonic clock, which its timers go by, moves only when it is
// led from one deadline to the next, as if the machine were suspended in between.
import { readFileSync } from 'node:fs';
import { HOUR } from '../../model/objects/time.ts';
import type { Memory } from './memory.ts';
import { Call, stillWaits, type Thread } from './threads.ts';
import { millisecondsAt, Vdso } from './vdso.ts';

/** Go's runtime sends this to itself, and python.ts gives Python a handler for it. */
const SIGURG = 23;
/** glibc catches this once a process has a second thread, and ignores it when it comes from another process. */
const SIGSETXID = 33;
const FUTEX_WAIT_BITSET = 9;
const FUTEX_CLOCK_REALTIME = 256;

/** A wait for so many milliseconds, or until the time at an address. */
type Timer = Readonly<{ after: number } | { address: number; isWall: boolean }>;

const isLoop = ({ call }: Thread): boolean => call === Call.epoll_wait || call === Call.epoll_pwait;

/** To stop and continue a process ends only these waits. The kernel takes up any other again, unless a handler has run. */
const needsNoHandler = (thread: Thread): boolean => isLoop(thread) || thread.call === Call.clock_nanosleep;

function timerOf({ call, args }: Thread, memory: Memory): Timer | undefined {
  const given = (index: number): Timer | undefined => {
    const after = Number(BigInt.asIntN(32, BigInt(args[index] ?? -1)));
    return after < 0 ? undefined : { after };
  };
  const stored = (index: number): Timer | undefined =>
    Number(args[index]) ? { after: millisecondsAt(memory, Number(args[index])) } : undefined;
  const until = (index: number, isWall: boolean): Timer | undefined =>
    Number(args[index]) ? { address: Number(args[index]), isWall } : undefined;
  switch (call) {
    case Call.epoll_wait:
    case Call.epoll_pwait:
      return given(3);
    case Call.poll:
      return given(2);
    case Call.ppoll:
      return stored(2);
    case Call.epoll_pwait2:
      return stored(3);
    case Call.pselect6:
      return stored(4);
    case Call.clock_nanosleep:
      return until(2, Number(args[0]) === 0);
    case Call.futex: {
      // A lock or a condition with a timeout, as in Python's `Event.wait(5)`.
      const operation = Number(args[1]);
      return (operation & 0x7f) === FUTEX_WAIT_BITSET ? until(3, (operation & FUTEX_CLOCK_REALTIME) > 0) : undefined;
    }
    default:
      return undefined;
  }
}

/**
 * How far its clock starts ahead of the real one. The kernel ends at once a wait until a time that has really passed, and a
 * runtime with such waits, as Java is, would spin. But the timers that an event loop has set so far would all fire.
 */
function leadFor(threads: readonly Thread[], memory: Memory): number {
  const timers = threads.map((thread) => timerOf(thread, memory));
  const hasLoopTimer = threads.some((thread, index) => isLoop(thread) && timers[index]);
  const hasDeadline = timers.some((timer) => timer && 'address' in timer);
  return hasLoopTimer && !hasDeadline ? 0 : 24 * HOUR;
}

export class Clock {
  private readonly memory: Memory;
  private readonly vdso: Vdso;
  /** One that it catches, and that does nothing but interrupt a wait. */
  private signal: number | undefined;
  private monotonic: number;
  private wall: number;
  /** The monotonic time that its threads' timeouts are reckoned from. */
  private woken = NaN;
  private unwoken: ReadonlySet<number> = new Set();

  constructor(memory: Memory, wall: number, threads: readonly Thread[]) {
    this.memory = memory;
    this.vdso = new Vdso(memory);
    this.monotonic = this.vdso.inherited ?? Math.ceil(Number(process.hrtime.bigint()) / 1e6) + leadFor(threads, memory);
    this.wall = wall;
    this.advance(0, wall);
    this.wake(threads);
    if (threads[0]?.call === Call.rt_sigtimedwait) process.kill(memory.pid, SIGURG);
  }

  /** The wall clock never goes back. */
  advance(delay: number, wall: number): void {
    this.vdso.set((this.wall = Math.max(this.wall, wall)), (this.monotonic += delay));
  }

  /** Only the earliest timer of each thread shows. */
  untilNextDeadline(threads: readonly Thread[]): number {
    return Math.min(...this.timersOf(threads).map(({ timer }) => this.leftOf(timer)));
  }

  /** Whether a thread has a timeout that cannot be made to follow this clock. */
  lacksHandler(threads: readonly Thread[]): boolean {
    return this.timersOf(threads).length < threads.filter((thread) => timerOf(thread, this.memory)).length;
  }

  /** Makes each thread that has a timer look at the clock again, if that has moved. The first is woken now. */
  wake(threads: readonly Thread[]): void {
    if (this.woken === this.monotonic) return;
    this.woken = this.monotonic;
    this.unwoken = new Set(threads.map(({ id }) => id));
    this.wakeNext(threads);
  }

  /** Gives whether one was left. One at a time, or they would race, and one could take the signals of all. */
  wakeNext(threads: readonly Thread[]): boolean {
    const [next, ...others] = this.timersOf(threads.filter(({ id }) => this.unwoken.has(id)))
      .filter(({ timer }) => 'after' in timer || this.leftOf(timer) <= 0)
      .sort((a, b) => this.leftOf(a.timer) - this.leftOf(b.timer));
    this.unwoken = new Set(others.map(({ thread }) => thread.id));
    if (!next) return false;
    const { thread, timer } = next;
    // The kernel knows only the real clock, and reads the time again when an interrupted wait goes on.
    if ('address' in timer && stillWaits(thread)) this.memory.write(timer.address, Buffer.alloc(16));
    // A signal for a thread's id goes to that thread.
    for (const signal of this.signal ? [this.signal] : ['SIGSTOP', 'SIGCONT']) process.kill(thread.id, signal);
    return true;
  }

  private timersOf(threads: readonly Thread[]): { thread: Thread; timer: Timer }[] {
    return threads.flatMap((thread) => {
      const timer = timerOf(thread, this.memory);
      if (timer) this.signal ??= this.harmlessSignal();
      return timer && (this.signal || needsNoHandler(thread)) ? { thread, timer } : [];
    });
  }

  private leftOf(timer: Timer): number {
    if ('after' in timer) return timer.after - (this.monotonic - this.woken);
    return millisecondsAt(this.memory, timer.address) - (timer.isWall ? this.wall : this.monotonic);
  }

  private harmlessSignal(): number | undefined {
    const [, caught = '0'] = /^SigCgt:\s*(\w+)/m.exec(readFileSync(`/proc/${this.memory.pid}/status`, 'latin1')) ?? [];
    return [SIGURG, SIGSETXID].find((signal) => (BigInt(`0x${caught}`) >> BigInt(signal - 1)) & 1n);
  }
}
