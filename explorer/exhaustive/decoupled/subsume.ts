// A state whose every spread lies within another's, at the same hub, can do nothing that the other cannot.
import type { Spread } from './spread.ts';

function endsWith(log: readonly unknown[], tail: readonly unknown[]): boolean {
  const offset = log.length - tail.length;
  if (offset < 0) return false;
  for (let index = 0; index < tail.length; index++) if (tail[index] !== log[offset + index]) return false;
  return true;
}

function mayInclude(wide: Spread, narrow: Spread): boolean {
  if (wide === narrow) return true;
  if (wide.size < narrow.size || wide.spots.length < narrow.spots.length) return false;
  for (let place = 0; place < wide.logs.length; place++)
    if (!endsWith(wide.logs[place] ?? [], narrow.logs[place] ?? [])) return false;
  return true;
}

function includes(wide: Spread, narrow: Spread): boolean {
  if (wide === narrow) return true;
  let at = 0;
  for (const { mind, lag, syncs } of narrow.spots) {
    let spot = wide.spots[at];
    while (spot && (spot.mind.id - mind.id || spot.lag.id - lag.id) < 0) spot = wide.spots[++at];
    if (spot?.mind !== mind || spot.lag !== lag) return false;
    for (const each of syncs) if (!spot.syncs.includes(each)) return false;
  }
  return true;
}

/** Of states at one hub, those that no other subsumes. */
export function widest<T extends { readonly spreads: readonly Spread[] }>(states: readonly T[]): T[] {
  const size = ({ spreads }: T): number => spreads.reduce((sum, spread) => sum + spread.size, 0);
  const kept: T[] = [];
  for (const state of states.toSorted((a, b) => size(b) - size(a))) {
    const holds = (other: T, test: typeof includes): boolean =>
      other.spreads.every((spread, place) => test(spread, state.spreads[place] as Spread));
    if (!kept.some((other) => holds(other, mayInclude) && holds(other, includes))) kept.push(state);
  }
  return kept;
}
