// The steps that the bounds allow from one state.
import type { Action } from '../../model/client/actions.ts';
import type { Task } from '../../model/client/agenda.ts';
import { actionOf, commitOf } from '../../model/client/tasks.ts';
import type { Fault } from '../../model/environment/faults/fault.ts';
import { nextOperation } from '../../model/environment/operations/perform.ts';
import type { World } from '../../model/environment/world.ts';
import {
  ADVANCE,
  fairAction,
  faultOptions,
  nextDeadline,
  operationAction,
  SETTLE_HORIZON,
  undoActions,
} from '../../model/transitions.ts';
import { concerns } from './local.ts';

/** Each is the most in one run. */
export interface Bounds {
  readonly faults: number;
  /** Departures from the default order. Infinity allows every order. */
  readonly delays: number;
  /** Of the clock. The fair ending fires the timers that are left. */
  readonly jumps: number;
  /** Of objects, after the boot. A lagging watch can keep a loop of replacements going for ever. */
  readonly creates: number;
  /** The kinds of fault that are tried, if not all the scenario's. */
  readonly kinds?: readonly string[];
}

export function faultsWithin({ config }: World, { kinds }: Bounds): readonly Fault[] {
  return kinds ? config.faults.filter(({ id }) => kinds.includes(id)) : config.faults;
}

/** What a run has used of its bounds. */
export interface Spent {
  readonly delays: number;
  readonly jumps: number;
  /** The tasks that wait until nothing else can go, sorted. */
  readonly held: readonly string[];
}

export interface Move {
  readonly actions: readonly Action[];
  /** After them. */
  readonly spent: Spent;
}

export const NOTHING_SPENT: Spent = { delays: 0, jumps: 0, held: [] };

/** Stays the same while a sync goes from request to request. */
function idOf({ verb, lane, item }: Task): string {
  return `${lane} ${item?.key ?? verb}`;
}

function isHeld(task: Task, held: readonly string[]): boolean {
  for (const id of held) if (id.startsWith(task.lane) && id === idOf(task)) return true;
  return false;
}

function urgency({ informer, verb }: Task): number {
  return informer ? 1 : verb === 'sync' ? 2 : 0;
}

/** As in a fair run: requests, then events, then syncs. Names break ties, so the order is no part of the state. */
function comesFirst(a: Task, b: Task): boolean {
  const difference = urgency(a) - urgency(b);
  if (difference !== 0) return difference < 0;
  return a.lane === b.lane ? idOf(a) < idOf(b) : a.lane < b.lane;
}

function defaultTask({ agenda }: World, held: readonly string[]): Task | undefined {
  let first: Task | undefined;
  for (const task of agenda.tasks) {
    if ((!first || comesFirst(task, first)) && !isHeld(task, held)) first = task;
  }
  return first;
}

/** A task that is gone is held no longer. */
export function stillHeld({ agenda }: World, spent: Spent): Spent {
  if (spent.held.length === 0) return spent;
  const held = spent.held.filter((id) => agenda.tasks.some((task) => isHeld(task, [id])));
  return held.length === spent.held.length ? spent : { ...spent, held };
}

/** Faults and the user's next line, which may come at any moment. */
function disturbances(world: World, bounds: Bounds, only?: string): Action[] {
  const actions: Action[] = [];
  const operation = operationAction(world);
  const mustWait = nextOperation(world)?.verb === 'settle' && fairAction(world, SETTLE_HORIZON);
  if (operation && !mustWait && concerns(world, operation, 'cluster', only)) actions.push(operation);
  if (world.injected.length >= bounds.faults) return actions;
  for (const fault of faultsWithin(world, bounds)) {
    for (const action of faultOptions(world, fault))
      if (concerns(world, action, fault.strikes, only)) actions.push(action);
  }
  return actions;
}

function jump(world: World, bounds: Bounds, spent: Spent): Move[] {
  if (spent.jumps >= bounds.jumps || nextDeadline(world) === Infinity) return [];
  return [{ actions: [ADVANCE], spent: { ...spent, jumps: spent.jumps + 1 } }];
}

/** Every step; or with `only`, those that may depend on that process's last. */
function everyMove(world: World, bounds: Bounds, spent: Spent, only: string | undefined): Move[] {
  const tasks = world.agenda.tasks.filter(({ process }) => only === undefined || process === only);
  const steps = tasks.sort((a, b) => (comesFirst(a, b) ? -1 : 1)).map((task) => actionOf(task));
  const commits = steps.filter(({ verb }) => verb === 'send').map(commitOf);
  const actions = [...steps, ...commits, ...disturbances(world, bounds, only), ...undoActions(world)];
  const moves = actions.map((action): Move => ({ actions: [action], spent }));
  return only === undefined ? [...moves, ...jump(world, bounds, spent)] : moves;
}

/** `justHeld` are the tasks that were held back in this very state. */
function delayedMoves(world: World, bounds: Bounds, spent: Spent, justHeld: readonly Task[] = []): Move[] {
  const moves: Move[] = [];
  const add = (action: Action, after: Spent): void => void moves.push({ actions: [action], spent: after });
  const byDefault = defaultTask(world, spent.held);
  const mayDelay = spent.delays < bounds.delays;
  if (byDefault) add(actionOf(byDefault), spent);
  if (byDefault && mayDelay) {
    const holding = { ...spent, delays: spent.delays + 1, held: [...spent.held, idOf(byDefault)].sort() };
    if (byDefault.verb === 'send') add(commitOf(actionOf(byDefault)), holding);
    moves.push(...delayedMoves(world, bounds, holding, [...justHeld, byDefault]));
  }
  // While a task could go, anything else is out of turn, and the task need not be held back for that.
  if (byDefault && justHeld.length > 0) return moves;
  if (!byDefault || mayDelay) {
    const after = byDefault ? { ...spent, delays: spent.delays + 1 } : spent;
    for (const task of spent.held.length > 0 ? world.agenda.tasks : []) {
      const id = idOf(task);
      if (spent.held.includes(id) && !justHeld.includes(task))
        add(actionOf(task), { ...after, held: spent.held.filter((other) => other !== id) });
    }
    moves.push(...jump(world, bounds, after));
    for (const action of undoActions(world)) add(action, after);
  }
  for (const action of disturbances(world, bounds)) add(action, spent);
  return moves;
}

/** The default step comes first. */
export function movesFrom(world: World, bounds: Bounds, spent: Spent, only?: string): Move[] {
  return bounds.delays === Infinity ? everyMove(world, bounds, spent, only) : delayedMoves(world, bounds, spent);
}
