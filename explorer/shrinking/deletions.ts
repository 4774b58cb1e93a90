// Deletes steps by what depends on them, so that few deletions which must fail are ever tried.
import type { Action } from '../../model/client/actions.ts';
import { isDisturbance } from '../../run/schedule.ts';
import { type Link, pastOf, withoutFuture } from './causes.ts';

type Schedule = readonly Action[];

const writes = ({ facts }: Link): string[] =>
  facts.flatMap((fact) => (fact.type === 'write' ? `${fact.change.kind}/${fact.change.key}` : []));

/** Guesses at all that the last step needs, the boldest first. */
export function* slices(links: readonly Link[]): Generator<Schedule> {
  const isRoot = ({ action }: Link, place: number): boolean => place === links.length - 1 || isDisturbance(action);
  const only = (kept: boolean[]): Schedule => links.filter((_, place) => kept[place]).map(({ action }) => action);
  yield only(pastOf(links, isRoot, ({ causes, queuer }) => [...causes, queuer]));

  // A process may need all that it had heard before a kept sync, and a write all earlier ones to its object.
  const readers = new Set<string | undefined>();
  const written = new Set<string>();
  const kept = links.map(isRoot);
  for (const [place, link] of [...links.entries()].reverse()) {
    const { action, causes, queuer, process } = link;
    const objects = writes(link);
    kept[place] ||=
      action.verb === 'deliver' ? readers.has(process) : process === undefined || objects.some((id) => written.has(id));
    if (!kept[place]) continue;
    for (const cause of [...causes, queuer]) if (cause !== undefined) kept[cause] = true;
    for (const id of objects) written.add(id);
    if (action.verb !== 'deliver') readers.add(process);
  }
  yield only(kept);
}

/** The steps that may be worth deleting, given those that are known to be needed. */
function undecided(links: readonly Link[], needed: ReadonlySet<Action>, endsInFailure: boolean): number[] {
  const certain = pastOf(
    links,
    ({ action }, place) => needed.has(action) || (endsInFailure && place === links.length - 1),
    (link, place) => {
      if (link.action.verb !== 'deliver') return link.causes;
      // A process that later writes the object may need this event only to avoid a conflict.
      const id = `${link.action.kind}/${link.action.subject}`;
      const rewritten = links.some(
        (later, at) => at > place && later.process === link.process && writes(later).includes(id),
      );
      const creates = link.facts.some((fact) => fact.type === 'delivered' && !fact.previous);
      return rewritten && !creates ? [] : link.causes;
    },
  );
  const open: number[] = [];
  const blocked = new Set<string>();
  for (const [place, { action, lane }] of [...links.entries()].reverse()) {
    // What a needed step of its lane must wait for can go only with its cause.
    if (!certain[place] && !(blocked.has(lane) && action.verb !== 'sync' && !isDisturbance(action))) open.push(place);
    if (certain[place] && (action.verb === 'deliver' || action.verb === 'sync')) blocked.add(lane);
  }
  return open;
}

/** From the end to the start: twice as many steps after a success, and a bisection after a failure. */
export function* deletions(current: () => readonly Link[], endsInFailure: boolean): Generator<Schedule> {
  const needed = new Set<Action>();
  for (let size = endsInFailure ? 1 : 4, suspects = Infinity; ;) {
    const links = current();
    const batch = undecided(links, needed, endsInFailure).slice(0, size);
    const first = links[batch[0] ?? -1];
    if (!first) return;
    // The last suspect of a failed batch is needed, with no replay.
    if (suspects > 1) yield withoutFuture(links, batch);
    if (current() !== links) {
      suspects -= batch.length;
      size = suspects === Infinity ? 2 * size : Math.max(1, suspects >> 1);
    } else if (batch.length > 1) {
      suspects = batch.length;
      size = batch.length >> 1;
    } else {
      needed.add(first.action);
      suspects = Infinity;
      size = 1;
    }
  }
}
