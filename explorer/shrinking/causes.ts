// What each step of a replay depended on, read from its facts. These are hints: every candidate is still replayed.
import type { Action } from '../../model/client/actions.ts';
import type { Task } from '../../model/client/agenda.ts';
import type { Fact } from '../../model/client/facts.ts';
import { ADVANCE } from '../../model/transitions.ts';
import type { Observer } from '../../run/run.ts';
import { SETTLE } from '../../run/schedule.ts';

/** One entry of a schedule. The numbers are places in that schedule, all before its own. */
export interface Link {
  readonly action: Action;
  /** The steps without which it cannot happen: the write that it delivers, or the step before in its sync. */
  readonly causes: number[];
  /** The step that queued its sync. Another may have done so too. */
  readonly queuer: number | undefined;
  /** The watch that it delivers from, or the key that it syncs. A lane's steps cannot overtake each other. */
  readonly lane: string;
  readonly process: string | undefined;
  readonly facts: readonly Fact[];
}

interface CausalEvent {
  readonly action: Action;
  readonly facts: readonly Fact[];
  readonly process: string | undefined;
  readonly queued: readonly Task[];
}

const NONE: readonly never[] = [];

/** Steps are told apart by identity, and some are constants that a run takes many times. */
export function distinct(action: Action): Action {
  return action === ADVANCE || action === SETTLE ? { ...action } : action;
}

function laneOf({ actor, verb, kind, subject }: Action): string {
  return verb === 'deliver' || verb === 'relist' ? `${actor} ${kind}` : `${actor} ${subject}`;
}

function continuesSync({ action: { verb }, facts }: CausalEvent): boolean {
  return (
    verb === 'send' ||
    verb === 'commit' ||
    verb === 'reply' ||
    facts.some((fact) => fact.type === 'request' && fact.fate !== undefined)
  );
}

/** Notes little while a run goes on, as most candidates fail and are never asked about. */
export class Recorder {
  private readonly steps: CausalEvent[] = [];
  private readonly seen = new Set<Task>();

  readonly observe: Observer = (world, action) => {
    let queued: Task[] | undefined;
    const [, , syncs] = world.agenda.lines;
    for (let task = syncs.last; task && !this.seen.has(task); task = task.before) {
      this.seen.add(task);
      (queued ??= []).push(task);
    }
    if (!action) return;
    const process = action.verb === 'deliver' ? action.actor : world.workQueues.get(action.actor)?.process.name;
    this.steps.push({ action, facts: world.facts, process, queued: queued ?? NONE });
  };

  /** For the schedule that the run took. What happened while it settled is no entry's cause. */
  links(schedule: readonly Action[]): Link[] {
    const links: Link[] = schedule.map((action) => {
      return {
        action: distinct(action),
        causes: [],
        queuer: undefined,
        lane: laneOf(action),
        process: undefined,
        facts: NONE,
      };
    });
    let next = 0;
    const origins = new Map<unknown, number | undefined>();
    for (const step of this.steps) {
      const { action, facts, process } = step;
      while (schedule[next]?.verb === SETTLE.verb) next++;
      if (next === schedule.length) break;
      const place = action === schedule[next] ? next++ : undefined;
      const lane = laneOf(action);
      const sources: unknown[] = continuesSync(step) || action.verb === 'relist' ? [lane] : [];
      for (const fact of facts) {
        if (fact.type === 'delivered') {
          const { delta } = fact;
          sources.push(origins.has(delta) ? delta : Number(delta.object.metadata.resourceVersion));
        } else if (fact.type === 'write') {
          const { revision, kind, key, previous } = fact.change;
          origins.set(revision, place);
          if (previous) sources.push(`${kind}/${key}`);
          else origins.set(`${kind}/${key}`, place);
        } else if (fact.type === 'relisted') for (const delta of fact.deltas) origins.set(delta, place);
        else if (fact.type === 'watch-broke') origins.set(`${fact.process} ${fact.kind}`, place);
      }
      if (place !== undefined) {
        const causes = sources.flatMap((source) => origins.get(source) ?? []).filter((cause) => cause < place);
        const queuer = action.verb === 'sync' ? origins.get(`queued ${lane}`) : undefined;
        links[place] = { action: distinct(action), causes, queuer, lane, process, facts };
      }
      if (action.verb !== 'deliver') origins.set(lane, place);
      for (const { item } of step.queued) origins.set(`queued ${item?.workQueue.actor} ${item?.key}`, place);
    }
    return links;
  }
}

/** Marks these steps, and all that `causesOf` leads back to. */
export function pastOf(
  links: readonly Link[],
  isRoot: (link: Link, place: number) => boolean,
  causesOf: (link: Link, place: number) => readonly (number | undefined)[],
): boolean[] {
  const marked = links.map(isRoot);
  for (let place = links.length - 1; place >= 0; place--) {
    const link = links[place];
    if (link && marked[place]) for (const cause of causesOf(link, place)) if (cause !== undefined) marked[cause] = true;
  }
  return marked;
}

/** The schedule without these steps, and without all that cannot happen then. */
export function withoutFuture(links: readonly Link[], places: Iterable<number>): Action[] {
  const gone = new Set(places);
  return links.flatMap(({ action, causes }, place) => {
    if (causes.some((cause) => gone.has(cause))) gone.add(place);
    return gone.has(place) ? [] : action;
  });
}
