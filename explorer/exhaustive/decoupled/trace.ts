// From a sequence of the center's moves back to one run of the whole world.
import type { Action } from '../../../model/client/actions.ts';
import { ADVANCE } from '../../../model/transitions.ts';
import type { CenterMove } from './center.ts';
import type { Leaf } from './leaf.ts';
import type { StateSet, Backtrace } from './state-set.ts';

/** A sequence of moves, last first. */
export interface Path {
  readonly before: Path | undefined;
  readonly move: CenterMove;
  /** The place of the process that made it, or the fault. */
  readonly by: number | Action;
}

/** Picks a state of a traced state set. */
export type Pick = (stateSet: StateSet, place: number) => Backtrace | undefined;

export const anyState: Pick = ({ groups }) => groups[0]?.backtraces?.[0];

/** A run that makes these moves to the picked states. Backtraces cost memory, so state sets are built again. */
export async function trace(leaves: readonly Leaf[], last: Path | undefined, pick: Pick): Promise<Action[]> {
  const paths: Path[] = [];
  for (let path = last; path; path = path.before) paths.unshift(path);
  const steps: Omit<Backtrace, 'before'>[] = [];
  for (const [depth, { move, by }] of paths.entries()) {
    const action = move.to.jumps > (paths[depth - 1]?.move.to.jumps ?? 0) ? ADVANCE : by;
    if (typeof action !== 'number') steps.push({ action, turn: 2 * depth + 1 });
  }
  for (const [place, leaf] of leaves.entries()) {
    let stateSet = await leaf.first(true);
    for (const { move, by } of paths)
      stateSet = await leaf.next(stateSet, move, by === place ? leaf.moves(stateSet).get(move) : undefined);
    for (let backtrace = pick(stateSet, place); backtrace; backtrace = backtrace.before) steps.unshift(backtrace);
  }
  return steps.sort((a, b) => a.turn - b.turn).map(({ action }) => action);
}
