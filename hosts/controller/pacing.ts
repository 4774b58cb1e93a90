// Puts the user's requests on the agenda. A fair run serves requests before all else, which code that never stops
// asking would abuse: such code must queue with the syncs, then wait for the clock, and at last is called a hot loop.
import { openChoice } from '../../model/client/actions.ts';
import { advance } from '../../model/client/sync.ts';
import { setTimer } from '../../model/client/timers.ts';
import { enqueue, type WorkQueue } from '../../model/client/work-queue.ts';
import type { World } from '../../model/environment/world.ts';
import { nextDeadline } from '../../model/transitions.ts';
import type { Call } from '../http/backend.ts';
import type { Mailbox } from './mailbox.ts';

const LONGEST_STREAK = 24;
const WAIT_EVERY = 50;
const MOST_REPEATS = 250;

export class Pacing {
  /** Requests since anyone began a sync. */
  streak = 0;
  /** By subject, since the last change or timer. */
  private readonly repeats = new Map<string, number>();
  /** Of generated names by subject, since the last edit or slow timer. */
  private readonly creates = new Map<string, number>();

  changed(): void {
    if (this.repeats.size > 0) this.repeats.clear();
  }

  paused(): void {
    this.changed();
    this.creates.clear();
  }

  submit(world: World, workQueue: WorkQueue, call: Call, subject: string): void {
    const { calls } = workQueue.memory as Mailbox;
    let key = subject;
    // Twins can overtake each other, as each has a connection of its own.
    while (calls.has(key)) key += '+';
    calls.set(key, call);

    const isCreate = subject.endsWith('*');
    const counts = isCreate ? this.creates : this.repeats;
    const times = (counts.get(subject) ?? 0) + (key === subject ? 1 : 0);
    counts.set(subject, times);
    // While the search holds someone back, a loop may just be waiting for them.
    if (times >= MOST_REPEATS && key === subject && (isCreate || world.agenda.tasks.length === 0))
      return void world.facts.push({ type: 'controller-spun', subject, times });
    const deadline = times > 0 && times % WAIT_EVERY === 0 ? nextDeadline(world) : Infinity;
    if (deadline < Infinity) return void setTimer(world, workQueue, key, deadline);
    enqueue(world, workQueue, key);
    const item = workQueue.items.get(key);
    if (item && ++this.streak <= LONGEST_STREAK) advance(world, item, openChoice());
  }
}
