// Everything that the components could do next, kept up to date so that no step has to scan the world.
import type { Informer } from './informer.ts';
import type { WorkItem } from './work-queue.ts';

export type TaskVerb = 'deliver' | 'relist' | 'sync' | 'send' | 'reply';

export interface Task {
  verb: TaskVerb;
  readonly process: string;
  /** The watch or the controller that this task belongs to: what a strategy can hold back. */
  readonly lane: string;
  readonly informer: Informer | undefined;
  readonly item: WorkItem | undefined;
  /** Its place in `Agenda.tasks`, or -1 while it is not enabled. */
  slot: number;
  before: Task | undefined;
  after: Task | undefined;
}

interface Line {
  first: Task | undefined;
  last: Task | undefined;
}

export interface Agenda {
  /** In no useful order, for random picks. */
  readonly tasks: Task[];
  /** The same tasks, oldest first, in the order of a cluster without lag: finish a sync, catch up, start the next. */
  readonly lines: readonly [requests: Line, events: Line, syncs: Line];
}

export function createAgenda(): Agenda {
  const line = (): Line => ({ first: undefined, last: undefined });
  return { tasks: [], lines: [line(), line(), line()] };
}

export function createTask(verb: TaskVerb, process: string, lane: string, informer?: Informer, item?: WorkItem): Task {
  return { verb, process, lane, informer, item, slot: -1, before: undefined, after: undefined };
}

function lineOf({ lines }: Agenda, task: Task): Line {
  if (task.informer) return lines[1];
  return task.verb === 'sync' ? lines[2] : lines[0];
}

export function enable(agenda: Agenda, task: Task): void {
  if (task.slot >= 0) return;
  task.slot = agenda.tasks.push(task) - 1;
  const line = lineOf(agenda, task);
  task.before = line.last;
  if (line.last) line.last.after = task;
  else line.first = task;
  line.last = task;
}

export function disable(agenda: Agenda, task: Task): void {
  if (task.slot < 0) return;
  const moved = agenda.tasks.pop();
  if (moved && moved !== task) agenda.tasks[(moved.slot = task.slot)] = moved;
  const line = lineOf(agenda, task);
  if (task.before) task.before.after = task.after;
  else line.first = task.after;
  if (task.after) task.after.before = task.before;
  else line.last = task.before;
  task.slot = -1;
  task.before = task.after = undefined;
}

/** Always taking this task is fair: a sync ends, and only a sync makes new events. */
export function fairTask({ lines }: Pick<Agenda, 'lines'>, allowed?: (task: Task) => boolean): Task | undefined {
  for (const line of lines) {
    for (let task = line.first; task; task = task.after) if (!allowed || allowed(task)) return task;
  }
  return undefined;
}
