// What the threads of a process are waiting for, as Linux on x86-64 shows it in /proc.
import { closeSync, fstatSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';

export const Call = {
  read: 0,
  write: 1,
  poll: 7,
  select: 23,
  pause: 34,
  accept: 43,
  sendto: 44,
  recvfrom: 45,
  recvmsg: 47,
  wait4: 61,
  rt_sigtimedwait: 128,
  rt_sigsuspend: 130,
  futex: 202,
  restart_syscall: 219,
  clock_nanosleep: 230,
  epoll_wait: 232,
  waitid: 247,
  pselect6: 270,
  ppoll: 271,
  epoll_pwait: 281,
  accept4: 288,
  epoll_pwait2: 441,
} as const;

export interface Thread {
  readonly id: number;
  /** The system call that it is blocked in. */
  readonly call: number;
  /** In hexadecimal. */
  readonly args: readonly string[];
}

export interface Look {
  readonly threads: readonly Thread[];
  /** It differs from that of an earlier look if a thread has run since. */
  readonly text: string;
}

const WAITS = new Set<number>(Object.values(Call));
const TIMER_ABSTIME = '0x1';

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';
export const hasEnded = (error: unknown): boolean => ['ENOENT', 'ESRCH'].includes(codeOf(error));

export const stateOf = (id: number): string | undefined =>
  /\) (\w) [^)]*$/.exec(readFileSync(`/proc/${id}/stat`, 'latin1'))?.[1];

/** A wait may have ended by the real clock since it was seen. */
export const stillWaits = ({ id, call, args }: Thread): boolean =>
  readFileSync(`/proc/${id}/syscall`, 'latin1').startsWith([call, ...args].join(' '));

function isWaiting({ id, call, args: [, flags] }: Thread): boolean {
  // A sleep of a given length counts as work: it ends by the real clock, and Go's runtime uses it to wait for itself.
  if (call === Call.clock_nanosleep) return flags === TIMER_ABSTIME;
  // These may also wait for the disk.
  if (call === Call.read || call === Call.write) return stateOf(id) === 'S';
  return WAITS.has(call);
}

const buffer = Buffer.alloc(4096);
const read = (descriptor: number): string =>
  buffer.toString('latin1', 0, readSync(descriptor, buffer, 0, buffer.length, 0));

type Files = Readonly<{ id: number; syscall: number; schedstat: number; children: number }>;

/** Opening a file of /proc costs more than reading it, so they stay open. */
export class Threads {
  private readonly pid: number;
  private readonly descriptors: number[] = [];
  private folder: number | undefined;
  private files: Files[] = [];

  constructor(pid: number) {
    this.pid = pid;
  }

  /**
   * Undefined unless all are waiting. The second thread of a program in Go is the runtime's monitor, which dozes for up to
   * 10 ms before it waits. It has nothing to start unless a goroutine is in a system call, or nobody polls the network.
   */
  look(isGo: boolean): Look | undefined {
    const all = this.current();
    const others = isGo ? this.lookAt(all.toSpliced(1, 1)) : undefined;
    if (isGo && !others) return undefined;
    const calls = others?.threads.map(({ call }) => call).filter((call) => call !== Call.futex);
    return calls?.length === 1 && calls[0] === Call.epoll_pwait ? others : this.lookAt(all);
  }

  children(): number[] {
    const ids = this.current().map(({ children }) => read(children));
    return ids.join('').split(' ').filter(Boolean).map(Number);
  }

  /** The next look opens them again. */
  close(): void {
    for (const descriptor of this.descriptors.splice(0)) closeSync(descriptor);
    this.folder = undefined;
    this.files = [];
  }

  private lookAt(files: readonly Files[]): Look | undefined {
    const threads: Thread[] = [];
    let text = '';
    for (const { id, syscall, schedstat } of files) {
      const line = read(syscall);
      const [call, ...args] = line.split(' ', 6);
      const thread = { id, call: Number(call), args };
      if (!isWaiting(thread)) return undefined;
      threads.push(thread);
      text += line + read(schedstat);
    }
    return threads.length > 0 ? { threads, text } : undefined;
  }

  private current(): readonly Files[] {
    const folder = `/proc/${this.pid}/task`;
    // A folder has a link for each thread, and two more. The files of a thread that has ended can no longer be read.
    if (this.folder !== undefined && fstatSync(this.folder).nlink === this.files.length + 2) return this.files;
    this.close();
    const open = (path: string): number => {
      const descriptor = openSync(`${folder}/${path}`, 'r');
      this.descriptors.push(descriptor);
      return descriptor;
    };
    this.files = readdirSync(folder).map((id) => ({
      id: Number(id),
      syscall: open(`${id}/syscall`),
      schedstat: open(`${id}/schedstat`),
      children: open(`${id}/children`),
    }));
    this.folder = open('');
    return this.files;
  }
}
