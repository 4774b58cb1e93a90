// From a sequence of the hub's moves back to one run of the whole world.
import type { Action } from '../../../model/client/actions.ts';
import { ADVANCE } from '../../../model/transitions.ts';
import type { HubMove } from './hub.ts';
import type { Spoke } from './spoke.ts';
import type { Spread, Trail } from './spread.ts';

/** A sequence of moves, last first. */
export interface Path {
  readonly before: Path | undefined;
  readonly move: HubMove;
  /** The place of the process that made it, or the fault. */
  readonly by: number | Action;
}

/** Picks a state of a traced spread. */
export type Pick = (spread: Spread, place: number) => Trail | undefined;

export const anyState: Pick = ({ spots }) => spots[0]?.trails?.[0];

/** The run makes these moves, and ends in the states that are picked. Trails cost memory, so the spreads are made again. */
export async function trace(spokes: readonly Spoke[], last: Path | undefined, pick: Pick): Promise<Action[]> {
  const paths: Path[] = [];
  for (let path = last; path; path = path.before) paths.unshift(path);
  const steps: Omit<Trail, 'before'>[] = [];
  for (const [depth, { move, by }] of paths.entries()) {
    const action = move.to.jumps > (paths[depth - 1]?.move.to.jumps ?? 0) ? ADVANCE : by;
    if (typeof action !== 'number') steps.push({ action, turn: 2 * depth + 1 });
  }
  for (const [place, spoke] of spokes.entries()) {
    let spread = await spoke.first(true);
    for (const { move, by } of paths)
      spread = await spoke.next(spread, move, by === place ? spoke.moves(spread).get(move) : undefined);
    for (let trail = pick(spread, place); trail; trail = trail.before) steps.unshift(trail);
  }
  return steps.sort((a, b) => a.turn - b.turn).map(({ action }) => action);
}
