import { getObject } from '../../model/apiserver/store.ts';
import { type Informer, isCaughtUp } from '../../model/client/informer.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { type ApiObject, keyOf, uidOf } from '../../model/objects/meta.ts';
import type { Judge, Property, Verdict, Violation } from '../property.ts';
import { describeId } from '../wording.ts';

interface State {
  /** By watch: objects that it has shown its handlers and that are gone, until it has caught up. */
  readonly unchecked: Map<string, ApiObject[]>;
  /** Those checked once. A handler may take one up again later, so they are checked again at rest. */
  readonly checked: { process: string; kind: string; object: ApiObject }[];
}

function informerOf(world: World, process: string, kind: string): Informer | undefined {
  return world.processes.get(process)?.informers.get(kind);
}

function isGone(world: World, kind: string, object: ApiObject, key = keyOf(object)): boolean {
  return getObject(world.store, kind, key)?.metadata.uid !== object.metadata.uid;
}

function check(world: World, { process, kind, cache, listeners }: Informer, object: ApiObject): Violation | undefined {
  const cached = cache.objects.get(keyOf(object))?.metadata.uid === uidOf(object);
  const holder = listeners.find(({ workQueue }) => workQueue.controller.holds?.(workQueue.memory, object))?.workQueue
    .actor;
  if (!cached && holder === undefined) return undefined;
  const successor = getObject(world.store, kind, keyOf(object)) ? ' (another has taken its name)' : '';
  const remnant = cached ? 'its cache still holds it' : `the ${holder} still counts it`;
  return {
    cause: cached ? 'cache' : `handler:${holder?.replace(/\/.*/, '')}`,
    message: `${describeId(idOf(object))} is gone${successor} and the ${process}'s ${kind} informer has caught up, but ${remnant}.`,
    remedy: cached
      ? 'A relist must give a tombstone to every object that it lacks, also to those that are only queued so far.'
      : undefined,
    involved: [idOf(object)],
    witness: process,
  };
}

function suspect({ world, state }: Judge<State>, informer: Informer, object: ApiObject, key?: string): void {
  if (!isGone(world, informer.kind, object, key)) return;
  const { lane } = informer.deliverTask;
  const objects = state.unchecked.get(lane);
  if (!objects) state.unchecked.set(lane, [object]);
  else if (objects.at(-1)?.metadata.uid !== object.metadata.uid) objects.push(object);
}

function checkSuspects(judge: Judge<State>, informer: Informer): Verdict {
  const { unchecked, checked } = judge.state;
  const objects = unchecked.size > 0 && isCaughtUp(informer) ? unchecked.get(informer.deliverTask.lane) : undefined;
  if (!objects) return undefined;
  unchecked.delete(informer.deliverTask.lane);
  judge.exercised();
  for (const object of objects) checked.push({ process: informer.process, kind: informer.kind, object });
  return objects.flatMap((object) => check(judge.world, informer, object) ?? []);
}

export const noLostDelete: Property<State> = {
  id: 'no-lost-delete',
  summary:
    'Once an informer has caught up, neither its cache nor what its handlers built holds an object that is gone.',
  explanation:
    'A cache may lag for any time, so this is judged only when a watch is healthy and has nothing left to deliver. ' +
    'Objects are compared by UID: one that was deleted and made again under the same name is gone.',
  remedy: 'A handler must treat a tombstone, and an update that changes the UID, as a deletion.',
  state: () => ({ unchecked: new Map(), checked: [] }),
  on: {
    delivered({ process, kind, delta, previous }, judge) {
      const informer = informerOf(judge.world, process, kind);
      if (!informer) return undefined;
      if (previous && previous.metadata.uid !== delta.object.metadata.uid)
        suspect(judge, informer, previous, delta.key);
      suspect(judge, informer, delta.object, delta.key);
      return checkSuspects(judge, informer);
    },
    relisted({ process, kind }, judge) {
      const informer = informerOf(judge.world, process, kind);
      informer?.cache.objects.forEach((object, key) => suspect(judge, informer, object, key));
      return informer && checkSuspects(judge, informer);
    },
  },
  atHold({ world, state }) {
    const suspects = [...state.checked];
    for (const { name, informers } of world.processes.values()) {
      for (const { kind, cache } of informers.values()) {
        for (const [key, object] of cache.objects)
          if (isGone(world, kind, object, key)) suspects.push({ process: name, kind, object });
      }
    }
    return suspects.flatMap(({ process, kind, object }) => {
      const informer = informerOf(world, process, kind);
      return (informer && isCaughtUp(informer) && check(world, informer, object)) || [];
    });
  },
};
