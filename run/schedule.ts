// A schedule is the chosen part of a run: actions, and SETTLE for a stretch that is simply fair.
import { type Action, isFault, type Random } from '../model/client/actions.ts';
import { actionOf, taskOf } from '../model/client/tasks.ts';
import { nextOperation } from '../model/environment/operations/perform.ts';
import { USER } from '../model/environment/world.ts';
import { faultOptions } from '../model/transitions.ts';
import { finishOperations } from './ending.ts';
import { type Pace, settle } from './fair.ts';
import type { Run } from './run.ts';

export const SETTLE: Action = { actor: 'cluster', verb: 'settle' };

/** The user does all remaining operations, and the cluster settles. */
export const FINISH: Action = { actor: USER, verb: 'settle' };

/** A fault, its undoing, or one of the user's operations: what no fair run would do by itself. */
export function isDisturbance(action: Action): boolean {
  return isFault(action) || action.verb === 'undo' || action.verb === 'do';
}

/** Takes one entry of a schedule. The user's `settle` line first lets the cluster do so. */
export async function play(run: Run, action: Action, random?: Random, pace?: Pace): Promise<Action | undefined> {
  if (action.verb === FINISH.verb && action.actor === FINISH.actor) await finishOperations(run, pace);
  if (action.verb === SETTLE.verb) return settle(run, pace).then(() => action);
  const operation = action.verb === 'do' ? nextOperation(run.world) : undefined;
  if (operation?.verb === 'settle' && operation.line === action.subject) await settle(run, pace);
  return run.apply(action, random);
}

/** The earlier events on the same watch, which must be delivered before the one that `action` names. */
async function catchUp(run: Run, action: Action, taken: Action[]): Promise<void> {
  const informer = run.world.processes.get(action.actor)?.informers.get(action.kind ?? '');
  if (!informer?.pending.some((delta) => delta.key === action.subject)) return;
  while (informer.pending.length > 0 && !taskOf(run.world, action)) {
    const earlier = await run.apply(actionOf(informer.deliverTask));
    if (!earlier) return;
    taken.push(earlier);
  }
}

/** The same fault on another subject, for when its own was shrunk away. */
function retarget({ world }: Run, action: Action): Action | undefined {
  const fault = world.config.faults.find(({ id }) => id === action.verb);
  if (fault?.strikes !== 'cluster') return undefined;
  return faultOptions(world, fault).find(({ kind, choice }) => kind === action.kind && choice === action.choice);
}

/** Takes an entry as nearly as the world allows, and adds what it took to `taken`. Returns whether it took the entry. */
export async function playLoosely(run: Run, action: Action, taken: Action[], pace?: Pace): Promise<boolean> {
  if (action.verb === 'deliver') await catchUp(run, action, taken);
  const played = await play(run, action, undefined, pace);
  if (played) taken.push(played);
  return played !== undefined;
}

/** Follows an edited schedule, skipping what is no longer enabled. Gives the schedule that it really took. */
export async function followLoosely(run: Run, schedule: readonly Action[], pace: Pace = {}): Promise<Action[]> {
  const taken: Action[] = [];
  for (const action of schedule) {
    if (pace.stop?.(run)) break;
    if (await playLoosely(run, action, taken, pace)) continue;
    const other = retarget(run, action);
    if (other) await playLoosely(run, other, taken, pace);
  }
  return taken;
}
