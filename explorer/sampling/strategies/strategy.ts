// A strategy decides which component moves next. None knows a Kubernetes kind or a particular bug.
import type { Random } from '../../../model/client/actions.ts';
import type { Agenda, Task } from '../../../model/client/agenda.ts';

/** Gives an enabled task that is `allowed`, or nothing if there is none. */
export type Pick = (agenda: Agenda, allowed: (task: Task) => boolean) => Task | undefined;

export interface Strategy {
  readonly name: string;
  order(random: Random): Pick;
  /** Whether it holds one watch or component back, and whether that watch then breaks. */
  readonly stall?: 'lag' | 'gap';
}

export function oneOf<T>(random: Random, items: readonly T[]): T | undefined {
  return items.length === 0 ? undefined : items[random(items.length)];
}

/** Picks a group first, so that fifty kubelets do not crowd out one scheduler. */
export function oneOfGroups<T>(random: Random, items: readonly T[], groupOf: (item: T) => string): T | undefined {
  const groups = items.map((item) => groupOf(item).replace(/\/\S+/, ''));
  const group = oneOf(random, [...new Set(groups)]);
  return oneOf(
    random,
    items.filter((_, index) => groups[index] === group),
  );
}

/** A few tries find one at once in all but the rarest states, so the cost does not grow with the agenda. */
export function anyTask(random: Random, { tasks }: Agenda, allowed: (task: Task) => boolean): Task | undefined {
  for (let tries = Math.min(8, tasks.length); tries > 0; tries--) {
    const task = oneOf(random, tasks);
    if (task && allowed(task)) return task;
  }
  return tasks.find(allowed);
}
