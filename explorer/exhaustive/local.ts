// Local steps. One that touches nothing outside its process commutes with every step of the others, so any run can be
// reordered, at the same length, to put it just before its process's next. After one, only that process need go on.
import type { Action } from '../../model/client/actions.ts';
import type { Fault } from '../../model/environment/faults/fault.ts';
import { isKubectl } from '../../model/environment/operations/kubectl.ts';
import type { World } from '../../model/environment/world.ts';

const PRIVATE_VERBS = new Set(['deliver', 'sync', 'reply']);
/** Any other fact is of a request, or of a decision that a property may compare with the rest of the world. */
const PRIVATE_FACTS = new Set(['delivered', 'told']);

function processOf({ workQueues, processes }: World, { actor }: Action): string | undefined {
  return (workQueues.get(actor)?.process ?? processes.get(actor))?.name;
}

function hasTimer({ timers }: World, name: string): boolean {
  return timers.some(({ workQueue }) => workQueue.process.name === name);
}

/** Whether a disturbance may fail to commute with a local step of the process `name`. */
export function concerns(world: World, action: Action, strikes: Fault['strikes'], name: string | undefined): boolean {
  if (name === undefined) return true;
  // What strikes the cluster reaches a process through its watches or its host.
  if (strikes === 'cluster') return world.processes.get(name)?.host !== undefined;
  return (processOf(world, action) ?? name) === name;
}

/**
 * Once the delays are spent, the last fault is followed by all pending events, process by process. So a fault of one
 * process leads to the same state before and after another's private delivery, and only the earlier place is tried.
 * Gives the faults that need no second try in `world`, which that `delivery` has just led to.
 */
export function commutesWith(
  world: World,
  delivery: Action,
  faults: number,
): ((action: Action) => boolean) | undefined {
  const { config, elections, injected, operationsBegun, facts } = world;
  const isLast = injected.length === faults - 1 && operationsBegun === config.scenario.operations.length;
  if (delivery.verb !== 'deliver' || !isLast || elections?.size || isKubectl(delivery.actor)) return undefined;
  if (!facts.every(({ type }) => PRIVATE_FACTS.has(type))) return undefined;
  return ({ actor, verb }) => {
    const strikes = config.faults.find(({ id }) => id === verb)?.strikes;
    return (strikes === 'watch' || strikes === 'process') && actor !== delivery.actor && world.processes.has(actor);
  };
}

/** Whether one of the user's lines may wait for the cluster to be idle. */
export function awaitsIdle({ config }: World): boolean {
  return config.scenario.operations.some(({ verb }) => ['settle', 'drain', 'replace', 'helm'].includes(verb));
}

function readsClock(world: World, act: () => void): boolean {
  const { now } = world;
  let read = false;
  const get = (): number => {
    read = true;
    return now;
  };
  Object.defineProperty(world, 'now', { get });
  act();
  Object.defineProperty(world, 'now', { value: now, writable: true });
  return read;
}

/**
 * Has `take` take the step. Gives its process if the step was local, and the process must go on. A step that
 * changes what a property remembers is not local either, which the caller sees from the fingerprints.
 */
export function takeWatched(world: World, action: Action, take: () => void, mayIdle: boolean): string | undefined {
  const name = PRIVATE_VERBS.has(action.verb) ? processOf(world, action) : undefined;
  // The user watches kubectl, and the clock's jump does not commute with the steps of a process that it wakes.
  if (name === undefined || isKubectl(name) || hasTimer(world, name)) return void take();
  if (readsClock(world, take) || hasTimer(world, name)) return undefined;
  const isPrivate = world.facts.every(({ type }) => PRIVATE_FACTS.has(type));
  // The way to an idle cluster ends with each process's last local steps, one process after another.
  const isDone = mayIdle && !world.agenda.tasks.some(({ process }) => process === name);
  return isPrivate && !isDone ? name : undefined;
}
