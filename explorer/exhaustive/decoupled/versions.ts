// Versions that count the writes to each object. Only the order of one object's versions matters, and so the order of
// writes to different objects does not change the center.
import type { Change } from '../../../model/apiserver/store.ts';
import type { Fact } from '../../../model/client/facts.ts';
import type { World } from '../../../model/environment/world.ts';
import type { ApiObject } from '../../../model/objects/meta.ts';
import type { Shared } from './shared.ts';

/** The last version of each object that is gone. */
export type Gone = ReadonlyMap<string, number>;

/** Between moves the store's revision is this, so that a higher version is one that has just been written. */
export const REVISION = 1_000_000;

const versionOf = (object: ApiObject): number => Number(object.metadata.resourceVersion);

/** Gives such versions to what was just written, in the store and in the facts. */
export function renumber(world: World, before: Gone, { booted, values }: Shared): Gone {
  if (world.store.revision === REVISION) return before;
  const gone = new Map(before);
  const versions = new Map<number, number>();
  const renumbered = (object: ApiObject | undefined): ApiObject | undefined => {
    const version = object?.metadata && versions.get(versionOf(object));
    if (!object || !version) return object;
    return values.share({ ...object, metadata: { ...object.metadata, resourceVersion: String(version) } });
  };
  const changes = new Map<Change, Change>();
  for (const change of world.store.history) {
    const { kind, key } = change;
    const id = `${kind}/${key}`;
    const previous = renumbered(change.previous);
    // A property may tell by its revision that a write came after the boot.
    const revision = Math.max(booted.store.revision, previous ? versionOf(previous) : (gone.get(id) ?? 0)) + 1;
    versions.set(change.revision, revision);
    const next = renumbered(change.next);
    const { objects } = world.store.tables.get(kind) ?? {};
    if (next && objects?.get(key) === change.next) objects?.set(key, next);
    if (next) gone.delete(id);
    else gone.set(id, revision);
    changes.set(change, { revision, kind, key, previous, next });
  }
  world.facts = world.facts.map((fact): Fact => {
    if (fact.type === 'write') return { ...fact, change: changes.get(fact.change) as Change };
    if (fact.type !== 'request' || !fact.reply.ok) return fact;
    return { ...fact, reply: { ...fact.reply, value: renumbered(fact.reply.value as ApiObject) } };
  });
  return gone;
}
