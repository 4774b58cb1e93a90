// What the threads of a child are waiting for, as Linux on x86-64 shows it in /proc.
import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';

export interface Thread {
  readonly id: number;
  /** The system call that it is blocked in. */
  readonly call: number;
  readonly args: readonly bigint[];
}

const FUTEX = 202;
const FUTEX_WAIT_BITSET = 9n;
const RESTART = 219;
const CLOCK_NANOSLEEP = 230;
const EPOLL_WAITS = [232, 281];
/** read, write, poll, select, pause, accept, sendto, recvfrom, recvmsg, rt_sigtimedwait, futex, pselect6, ppoll, accept4 */
const WAITS = new Set([0, 1, 7, 23, 34, 43, 44, 45, 47, 128, FUTEX, 270, 271, 288, RESTART]);

/** Milliseconds until its event loop has a timer due. */
export function timeoutOf({ call, args: [, , , timeout = -1n] }: Thread): number | undefined {
  const milliseconds = Number(BigInt.asIntN(32, timeout));
  return EPOLL_WAITS.includes(call) && milliseconds >= 0 ? milliseconds : undefined;
}

/** The address of the monotonic time that it sleeps until, as Python's `time.sleep` does. */
export function deadlineAddressOf({ call, args: [clock, flags, address] }: Thread): bigint | undefined {
  return call === CLOCK_NANOSLEEP && clock === 1n && flags === 1n ? address : undefined;
}

/** A wait on a lock or a condition until a given time, as Python's `Event.wait(5)` and Java's are. */
export function waitsOnLockUntil({ call, args: [, operation = 0n, , deadline] }: Thread): boolean {
  return call === FUTEX && (operation & 0x7fn) === FUTEX_WAIT_BITSET && deadline !== 0n;
}

/** A sleep of a given length counts as work: it ends by the real clock, and Go's runtime uses it to wait for itself. */
function isWaiting(thread: Thread): boolean {
  if (EPOLL_WAITS.includes(thread.call)) return timeoutOf(thread) !== 0;
  return WAITS.has(thread.call) || deadlineAddressOf(thread) !== undefined;
}

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';
const hasEnded = (error: unknown): boolean => ['ENOENT', 'ESRCH'].includes(codeOf(error));

export function childrenOf(pid: number): number[] {
  try {
    return readdirSync(`/proc/${pid}/task`).flatMap((id) =>
      readFileSync(`/proc/${pid}/task/${id}/children`, 'latin1').split(' ').filter(Boolean).map(Number),
    );
  } catch (error) {
    if (hasEnded(error)) return [];
    throw error;
  }
}

const buffer = Buffer.alloc(256);
const read = (descriptor: number): string =>
  buffer.toString('latin1', 0, readSync(descriptor, buffer, 0, buffer.length, 0));

export class Threads {
  /** Why the last look was not allowed. */
  refusal: string | undefined;
  private readonly pid: number;
  /** Opening these costs more than reading them. */
  private readonly files = new Map<string, readonly [syscall: number, schedstat: number]>();

  constructor(pid: number) {
    this.pid = pid;
  }

  /** The threads, if all are waiting, and none ran between two looks: so none can have woken another unseen. */
  ifParked(): Thread[] | undefined {
    try {
      this.refusal = undefined;
      const first = this.look();
      return first && this.look()?.text === first.text ? first.threads : undefined;
    } catch (error) {
      // The files of a process that is ending belong to root, so a refusal counts only if it lasts.
      if (['EACCES', 'EPERM'].includes(codeOf(error))) this.refusal = (error as Error).message;
      else if (!hasEnded(error)) throw error;
      this.close();
      return undefined;
    }
  }

  close(): void {
    for (const descriptors of this.files.values()) descriptors.forEach((each) => closeSync(each));
    this.files.clear();
  }

  private look(): Readonly<{ text: string; threads: Thread[] }> | undefined {
    const threads: Thread[] = [];
    let text = '';
    for (const id of readdirSync(`/proc/${this.pid}/task`)) {
      const open = (name: string): number => openSync(`/proc/${this.pid}/task/${id}/${name}`, 'r');
      let files = this.files.get(id);
      if (!files) this.files.set(id, (files = [open('syscall'), open('schedstat')]));
      const line = read(files[0]);
      if (!/^\d/.test(line)) return undefined;
      const [call, ...args] = line.split(' ', 5);
      const thread = { id: Number(id), call: Number(call), args: args.map(BigInt) };
      if (!isWaiting(thread)) return undefined;
      // A read or a write may also wait for the disk.
      if (thread.call <= 1 && !/\) S /.test(readFileSync(`/proc/${this.pid}/task/${id}/stat`, 'latin1')))
        return undefined;
      threads.push(thread);
      text += line + read(files[1]);
    }
    return { text, threads };
  }
}
