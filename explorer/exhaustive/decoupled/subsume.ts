// A state whose every state set lies within another's, at the same center, can do nothing that the other cannot.
import type { StateSet } from './state-set.ts';

function endsWith(log: readonly unknown[], tail: readonly unknown[]): boolean {
  const offset = log.length - tail.length;
  if (offset < 0) return false;
  for (let index = 0; index < tail.length; index++) if (tail[index] !== log[offset + index]) return false;
  return true;
}

function mayInclude(wide: StateSet, narrow: StateSet): boolean {
  if (wide === narrow) return true;
  if (wide.size < narrow.size || wide.groups.length < narrow.groups.length) return false;
  for (let place = 0; place < wide.logs.length; place++)
    if (!endsWith(wide.logs[place] ?? [], narrow.logs[place] ?? [])) return false;
  return true;
}

function includes(wide: StateSet, narrow: StateSet): boolean {
  if (wide === narrow) return true;
  let at = 0;
  for (const { monitored, lag, syncs } of narrow.groups) {
    let group = wide.groups[at];
    while (group && (group.monitored.id - monitored.id || group.lag.id - lag.id) < 0) group = wide.groups[++at];
    if (group?.monitored !== monitored || group.lag !== lag) return false;
    for (const each of syncs) if (!group.syncs.includes(each)) return false;
  }
  return true;
}

/** Of states at one center, those that no other subsumes. */
export function widest<T extends { readonly stateSets: readonly StateSet[] }>(states: readonly T[]): T[] {
  const size = ({ stateSets }: T): number => stateSets.reduce((sum, stateSet) => sum + stateSet.size, 0);
  const kept: T[] = [];
  for (const state of states.toSorted((a, b) => size(b) - size(a))) {
    const holds = (other: T, test: typeof includes): boolean =>
      other.stateSets.every((stateSet, place) => test(stateSet, state.stateSets[place] as StateSet));
    if (!kept.some((other) => holds(other, mayInclude) && holds(other, includes))) kept.push(state);
  }
  return kept;
}
