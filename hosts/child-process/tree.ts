// The command's process and all that it has started, such as the program behind a wrapper script, or a call of kubectl.
// Each starts on the real clock, and gets the model's when all are first seen to wait.
import { Clock } from './clock.ts';
import { replaceGoRandom } from './go-random.ts';
import { Memory } from './memory.ts';
import { codeOf, hasEnded, stateOf, type Thread, Threads } from './threads.ts';

interface Member {
  readonly pid: number;
  readonly threads: Threads;
  /** As they were at the last look. */
  parked: readonly Thread[];
  held?: Readonly<{ memory: Memory; clock: Clock; reseed: ((seed: string) => void) | undefined }>;
}

function release(member: Member): void {
  member.threads.close();
  member.held?.memory.close();
  member.held = undefined;
}

export class Tree {
  /** Why the last look was not allowed. */
  refusal: string | undefined;
  /** The process at which the last look found work. */
  busy: number | undefined;
  private readonly root: number;
  private readonly members = new Map<number, Member>();
  private wall: number;
  private seed: string;

  constructor(root: number, wall: number, seed: string) {
    this.root = root;
    this.wall = wall;
    this.seed = seed;
  }

  get pids(): number[] {
    return [...this.members.keys()];
  }

  get hasGo(): boolean {
    return [...this.members.values()].some(({ held }) => held?.reseed);
  }

  get lacksHandler(): boolean {
    return [...this.members.values()].some(({ held, parked }) => held?.clock.lacksHandler(parked));
  }

  /** Whether all threads are waiting, and none ran between two looks: so none can have woken another unseen. */
  isParked(): boolean {
    try {
      this.refusal = undefined;
      const first = this.look(true);
      return first !== undefined && this.look(false) === first && !this.takeHold() && !this.wakeNext();
    } catch (error) {
      // The files of a process that is ending belong to root, so a refusal counts only if it lasts.
      if (['EACCES', 'EPERM'].includes(codeOf(error))) this.refusal = (error as Error).message;
      else if (!hasEnded(error)) throw error;
      for (const { threads } of this.members.values()) threads.close();
      return false;
    }
  }

  /** With a new seed, its random numbers do not depend on how many it has drawn before. */
  advance(delay: number, wall: number, seed: string): void {
    this.wall = Math.max(this.wall, wall);
    this.seed = seed;
    this.withClocks(({ clock, reseed }, _parked, index) => {
      reseed?.(`${seed} ${index}`);
      clock.advance(delay, this.wall);
    });
  }

  wake(): void {
    this.withClocks(({ clock }, parked) => clock.wake(parked));
  }

  untilNextDeadline(): number {
    let least = Infinity;
    this.withClocks(({ clock }, parked) => (least = Math.min(least, clock.untilNextDeadline(parked))));
    return least;
  }

  close(): void {
    for (const member of this.members.values()) release(member);
    this.members.clear();
  }

  /** One may end at any time: by a timeout of the real clock, or because another has been woken. */
  private withClocks(use: (held: NonNullable<Member['held']>, parked: readonly Thread[], index: number) => void): void {
    for (const [index, { held, parked }] of [...this.members.values()].entries()) {
      try {
        if (held) use(held, parked, index);
      } catch (error) {
        if (!hasEnded(error) && !held?.memory.isGone) throw error;
      }
    }
  }

  /** The first of two looks need not ask a lone process for children: if the second finds one, they differ. */
  private look(isFirst: boolean): string | undefined {
    const pids = [this.root];
    let text = '';
    for (const pid of pids) {
      const member = this.members.get(pid) ?? { pid, threads: new Threads(pid), parked: [] };
      this.members.set((this.busy = pid), member);
      const look = member.threads.look(member.held?.reseed !== undefined);
      if (!look) return undefined;
      member.parked = look.threads;
      text += look.text;
      if (isFirst && this.members.size === 1) return text;
      pids.push(...member.threads.children().filter((child) => stateOf(child) !== 'Z'));
    }
    for (const [pid, member] of this.members) if (!pids.includes(pid) && this.members.delete(pid)) release(member);
    return text;
  }

  private wakeNext(): boolean {
    return [...this.members.values()].some(({ held, parked }) => held?.clock.wakeNext(parked));
  }

  /** Gives whether one was new. That one has been woken. */
  private takeHold(): boolean {
    const members = [...this.members.values()];
    const index = members.findIndex(({ held }) => !held || held.memory.isGone);
    const member = members[index];
    if (!member) return false;
    release(member);
    const memory = new Memory(member.pid);
    try {
      const reseed = replaceGoRandom(memory);
      reseed?.(`${this.seed} ${index}`);
      member.held = { memory, reseed, clock: new Clock(memory, this.wall, member.parked) };
    } finally {
      if (!member.held) memory.close();
    }
    return true;
  }
}
