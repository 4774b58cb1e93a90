// Watches, caches and the processes that hold them.
import { plural, series } from '../../invariants/wording.ts';
import { type Delta, isRemoval } from '../../model/client/informer.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { getObject } from '../../model/apiserver/store.ts';
import { objectNews } from './object-news.ts';
import { comesUp, nameOf, type News, Weight, type Wording } from './remark.ts';

/** What an event tells its watcher. */
export function newsOf(delta: Delta, previous: ApiObject | undefined): Pick<News, 'seen' | 'weight' | 'podEvent'> {
  const name = nameOf(delta.object);
  if (delta.type === 'TOMBSTONE') return { seen: `a tombstone for ${name}`, weight: Weight.key };
  if (isRemoval(delta)) return objectNews(delta.object, undefined);
  if (previous && previous.metadata.uid !== delta.object.metadata.uid)
    return { seen: `the new ${name} as an update of the old one: same name, another UID`, weight: Weight.key };
  return objectNews(previous, delta.object);
}

function eventsFor(deltas: readonly Delta[]): string {
  return `${plural(deltas.length, 'event')} for ${series([...new Set(deltas.map(({ object }) => nameOf(object)))], 2)}`;
}

function idsOf(kind: string, deltas: readonly Delta[]): string[] {
  return deltas.map(({ key }) => `${kind}/${key}`);
}

export const informerWording: Wording = {
  delivered({ kind, delta, previous }, { world }) {
    const news = newsOf(delta, previous);
    const { seen, weight } = news;
    const stored = getObject(world.store, kind, delta.key)?.metadata.uid === delta.object.metadata.uid;
    const remark = { about: [`${kind}/${delta.key}`], inner: true };
    if (delta.type === 'DELETED' && stored) {
      const text = `sees ${nameOf(delta.object)} leave its watch's selector, which looks like a delete`;
      return { ...remark, text, weight: Weight.minor };
    }
    const text = `sees ${seen}${isRemoval(delta) || stored ? '' : ', which has since left the store'}`;
    const fromRelist = delta.type === 'TOMBSTONE' || delta.type === 'REPLACED';
    return {
      ...remark,
      text,
      comesUp: stored && !fromRelist && comesUp(previous, news),
      weight: fromRelist || weight < Weight.minor ? weight : Weight.minor,
    };
  },

  'watch-resumed': ({ kind }) => ({
    text: `resumes its ${kind} watch where it left off`,
    weight: Weight.notable,
    about: [],
  }),

  'watch-broke'({ kind, lost, queued, resumable }) {
    if (resumable)
      return { text: `loses the connection of its ${kind} watch`, weight: Weight.key, about: idsOf(kind, lost) };
    const fates = [
      ...(lost.length > 0 ? [`${eventsFor(lost)} ${lost.length === 1 ? 'is' : 'are'} lost`] : []),
      ...(queued.length > 0
        ? [`${eventsFor(queued)} still ${queued.length === 1 ? 'waits' : 'wait'} in the informer's queue`]
        : []),
    ];
    return {
      text: [`loses its ${kind} watch`, ...fates].join('; '),
      weight: Weight.key,
      about: idsOf(kind, [...lost, ...queued]),
    };
  },

  relisted({ process, kind, deltas }, { world }) {
    const names = (type: Delta['type']): string =>
      series(
        deltas.filter((delta) => delta.type === type).map(({ object }) => nameOf(object)),
        2,
      );
    const gone = names('TOMBSTONE');
    const changed = names('REPLACED');
    const found = [...(gone ? [`a tombstone for ${gone}`] : []), ...(changed ? [`an update for ${changed}`] : [])];
    // The queue ends with the relist's own events, so the last one for a key is what the cache will hold.
    const last = new Map(
      world.processes
        .get(process)
        ?.informers.get(kind)
        ?.pending.map((delta) => [delta.key, delta]),
    );
    const missed = [...last.values()].filter((delta) => !isRemoval(delta) && !getObject(world.store, kind, delta.key));
    const omission =
      missed.length > 0
        ? `; it makes no tombstone for ${series(
            missed.map(({ object }) => nameOf(object)),
            2,
          )}, which is only queued`
        : '';
    return {
      text: `lists every ${kind} again${found.length > 0 ? `, and queues ${found.join(' and ')}` : ''}${omission}`,
      weight: Weight.key,
      about: idsOf(kind, [...deltas, ...missed]),
    };
  },
};
