// Picks the moment for something that waits for a step. Each sort of step is about as likely as any other,
// however often it occurs: one bind in a hundred status writes still gets its turn.
import type { Random } from '../../model/client/actions.ts';
import type { Task } from '../../model/client/agenda.ts';

export function sortOf({ lane, verb, informer, item }: Task): string {
  const detail = informer ? informer.pending[0]?.type : item?.request && `${item.request.verb} ${item.request.kind}`;
  return `${lane.replace(/\/\S+/, '')} ${verb} ${detail}`;
}

export class Trigger {
  private readonly seen = new Map<string, number>();
  private readonly random: Random;
  private readonly patience: number;
  private asleepFor: number;

  /** It sleeps through some of the run's `disturbances`, or early moments would take all its chances. */
  constructor(random: Random, disturbances: number) {
    this.random = random;
    this.patience = 1 << random(4);
    this.asleepFor = random(2) === 0 ? 0 : random(disturbances + 1);
  }

  get isAwake(): boolean {
    return this.asleepFor <= 0;
  }

  disturbed(): void {
    this.asleepFor--;
  }

  firesAt(task: Task): boolean {
    if (!this.isAwake || this.random(this.patience) > 0) return false;
    const sort = sortOf(task);
    // Looked at once in `patience` steps, so each look stands for that many.
    const seen = this.seen.get(sort) ?? 0;
    this.seen.set(sort, seen + this.patience);
    return this.random(2 + seen) === 0;
  }
}
