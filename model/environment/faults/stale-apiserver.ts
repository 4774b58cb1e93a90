// A restart into the past. With several API servers, a list that takes any version can come from one that lags.
import type { Change } from '../../apiserver/store.ts';
import { matchesFilter } from '../../apiserver/watch.ts';
import type { Action } from '../../client/actions.ts';
import { type Process, restartProcess } from '../../client/process.ts';
import { USER_CONTROLLER } from '../../client/user-controller.ts';
import { isTerminating } from '../../objects/meta.ts';
import type { World } from '../world.ts';
import { restart } from './control-plane.ts';
import type { Fault } from './fault.ts';

const ID = 'stale-apiserver';
/** How many of a process's latest writes are looked at, so that the cost does not grow with the run. */
const REACH = 200;

function whatHappened({ previous, next }: Change): string {
  if (!previous || !next) return next ? 'created' : 'removed';
  if (isTerminating(next) && !isTerminating(previous)) return 'deleted';
  return next.metadata.generation === previous.metadata.generation ? 'updated' : 'edited';
}

function concerns({ informers }: Process, { kind, previous, next }: Change): boolean {
  const informer = informers.get(kind);
  return !!informer && [previous, next].some((object) => object && matchesFilter(informer.filter, object));
}

/** The moments to which a process can go back: just before the latest write of each sort to each object that it watches. */
function moments(world: World, actor: string): Map<string, Readonly<{ action: Action; revision: number }>> {
  const found = new Map<string, { action: Action; revision: number }>();
  const running = world.processes.get(actor);
  const { history } = world.store;
  for (let index = history.length - 1, seen = 0; running && seen < REACH; index--) {
    const change = history[index];
    if (!change || change.revision <= world.firstRevision) break;
    if (!concerns(running, change)) continue;
    seen++;
    const action = { actor, verb: ID, kind: change.kind, subject: change.key, choice: whatHappened(change) };
    if (!found.has(nameOf(action))) found.set(nameOf(action), { action, revision: change.revision - 1 });
  }
  return found;
}

const nameOf = ({ kind, subject, choice }: Action): string => `${kind} ${subject} ${choice}`;

export const staleApiServer: Fault = {
  id: ID,
  summary: 'A process restarts, and its first lists come from an API server that lags.',
  explanation:
    'Its caches start at a moment that it had already seen pass, and its watches then replay what followed, with any ' +
    'lag. Its writes and live reads are current. A controller that lists by itself is given the past only for a list ' +
    'with resourceVersion=0, as client-go sends; a list without one is consistent. With --controller it strikes ' +
    'only that controller, so that what Kubernetes itself does under it is not laid at your door.',
  offByDefault: true,
  strikes: 'process',
  options(world) {
    const actors = world.config.scenario.controller
      ? [USER_CONTROLLER]
      : restart.options(world).map(({ actor }) => actor);
    return actors.flatMap((actor) => [...moments(world, actor).values()].map(({ action }) => action));
  },
  inject(world, action) {
    restartProcess(world, action.actor, moments(world, action.actor).get(nameOf(action))?.revision);
  },
};
