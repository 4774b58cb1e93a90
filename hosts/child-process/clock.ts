// A parked child's time. Its wall clock is the model's. Its monotonic clock, which its timers go by, moves only when it is
// led from one deadline to the next, as if the machine were suspended in between.
import { readFileSync } from 'node:fs';
import { HOUR } from '../../model/objects/time.ts';
import { deadlineAddressOf, type Thread, timeoutOf } from './threads.ts';
import { Vdso } from './vdso.ts';

const SIGURG = 23n;

export class Clock {
  private readonly vdso: Vdso;
  /** Go's runtime uses this signal itself, and it costs less than to stop and continue. */
  private readonly takesSigurg: boolean;
  private monotonic: number;
  private wall: number;

  constructor(pid: number, wall: number, threads: readonly Thread[]) {
    // The kernel ends at once a sleep until a time that the real clock has passed. But an event loop has set its timers by
    // the real clock, so then this one must go on from there.
    const lead = threads.some((thread) => timeoutOf(thread) !== undefined) ? 0 : 24 * HOUR;
    this.monotonic = Math.ceil(Number(process.hrtime.bigint()) / 1e6) + lead;
    this.wall = wall;
    this.vdso = new Vdso(pid, wall, this.monotonic);
    const caught = /^SigCgt:\s*(\w+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1] ?? '0';
    this.takesSigurg = ((BigInt(`0x${caught}`) >> (SIGURG - 1n)) & 1n) === 1n;
  }

  /** It never goes back. */
  setWall(time: number): void {
    if (time > this.wall) this.vdso.set((this.wall = time), this.monotonic);
  }

  /** Only the earliest timer of each thread shows. Runtimes round a timeout down, so a millisecond is added. */
  untilNextDeadline(threads: readonly Thread[]): number {
    const waits = threads.map((thread) => {
      const address = deadlineAddressOf(thread);
      return address === undefined ? (timeoutOf(thread) ?? Infinity) + 1 : this.vdso.timeAt(address) - this.monotonic;
    });
    return Math.max(1, Math.min(...waits));
  }

  /** Wakes each thread that has a timer, so that it looks at the clock again. */
  advance(delay: number, wall: number, threads: readonly Thread[]): void {
    this.vdso.set((this.wall = Math.max(this.wall, wall)), (this.monotonic += delay));
    const woken = threads.filter((thread) => {
      const address = deadlineAddressOf(thread);
      if (address === undefined || this.vdso.timeAt(address) > this.monotonic) return timeoutOf(thread) !== undefined;
      // The kernel knows only the real clock, and reads this again when the sleep is interrupted.
      this.vdso.clearTimeAt(address);
      return true;
    });
    // A signal for a thread's id goes to that thread.
    for (const { id } of woken)
      for (const signal of this.takesSigurg ? ['SIGURG'] : ['SIGSTOP', 'SIGCONT']) process.kill(id, signal);
  }

  close(): void {
    this.vdso.close();
  }
}
