// A restart into the past. With several API servers, a list that takes any version can come from one that lags.
import type { Change } from '../../apiserver/store.ts';
import { matchesFilter } from '../../apiserver/watch.ts';
import type { FaultAction } from '../../client/actions.ts';
import type { Process } from '../../client/process.ts';
import { USER_CONTROLLER } from '../../client/user-controller.ts';
import { isTerminating } from '../../objects/meta.ts';
import { countType, readSetting, type Setting } from '../../objects/settings.ts';
import { crash } from '../election/election.ts';
import type { World } from '../world.ts';
import { restart } from './control-plane.ts';
import type { Fault } from './fault.ts';

const ID = 'stale-apiserver';
/** How many of a process's latest writes are looked at, so that the cost does not grow with the run. */
const REACH = 200;

export const apiServerCount: Setting<number> = {
  name: 'apiserver-count',
  summary: 'How many API servers there are. Under stale-apiserver, all but one may lag.',
  default: '3',
  type: { expected: 'a whole number above 0', parse: (text) => countType.parse(text) || undefined },
};

/** A server's cache never goes back, so with every lagging server in use, none is further behind than this. */
function oldestServed({ config, laggingServers = [], firstRevision }: World): number {
  const mayLag = readSetting(config.settings, apiServerCount) - 1;
  return laggingServers.length < mayLag ? firstRevision : Math.min(...laggingServers);
}

/** Takes the server that is nearest to the revision, which leaves the others as far back as they were. */
function serveFrom(world: World, revision: number): void {
  const servers = [...(world.laggingServers ?? [])];
  const nearest = servers.indexOf(Math.max(...servers.filter((reached) => reached <= revision)));
  servers[nearest < 0 ? servers.length : nearest] = revision;
  world.laggingServers = servers;
}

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
function moments(world: World, actor: string): Map<string, Readonly<{ action: FaultAction; revision: number }>> {
  const found = new Map<string, { action: FaultAction; revision: number }>();
  const running = world.processes.get(actor);
  const { history } = world.store;
  const oldest = oldestServed(world);
  for (let index = history.length - 1, seen = 0; running && seen < REACH; index--) {
    const change = history[index];
    if (!change || change.revision <= oldest) break;
    if (!concerns(running, change)) continue;
    seen++;
    const action: FaultAction = {
      actor,
      verb: ID,
      kind: change.kind,
      subject: change.key,
      choice: whatHappened(change),
    };
    if (!found.has(nameOf(action))) found.set(nameOf(action), { action, revision: change.revision - 1 });
  }
  return found;
}

const nameOf = ({ kind, subject, choice }: FaultAction): string => `${kind} ${subject} ${choice}`;

export const staleApiServer: Fault<'stale-apiserver'> = {
  id: ID,
  summary: 'A process restarts, and its first lists come from an API server that lags.',
  explanation:
    'Its caches start at a moment that it had already seen pass, and its watches then replay what followed, with any ' +
    'lag, or list again if that moment is compacted. Its writes and live reads are current. In 1.34 the first list of the ' +
    'scheduler and of a kubelet takes any version. The controller manager asks for a consistent stream, and does as ' +
    'they do where the server cannot give one. A controller that lists by itself is given the past only for a list ' +
    'with resourceVersion=0, as client-go sends; a list without one is consistent. With --controller it strikes ' +
    'only that controller, so that what Kubernetes itself does under it is not laid at your door.',
  offByDefault: true,
  strikes: 'process',
  breaks: ['control-plane-steady', 'fresh-lists'],
  options(world) {
    const actors = world.config.scenario.controller
      ? [USER_CONTROLLER]
      : restart.options(world).map(({ actor }) => actor);
    return actors.flatMap((actor) => [...moments(world, actor).values()].map(({ action }) => action));
  },
  inject(world, action) {
    const revision = moments(world, action.actor).get(nameOf(action))?.revision;
    if (revision !== undefined) serveFrom(world, revision);
    crash(world, action.actor, revision);
  },
};
