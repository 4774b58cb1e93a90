// A snapshot made at once from lists, for those that ask what the scheduler would do.
import type { ObjectOf } from '../objects/kinds.ts';
import { type ApiObject, keyOf } from '../objects/meta.ts';
import { isTerminal } from '../objects/pod.ts';
import { charge, createSnapshot, setNode, type Snapshot } from './snapshot.ts';
import { createStorage, VIEWED_KINDS } from './storage.ts';

interface Lister {
  list<K extends string>(kind: K): readonly ObjectOf<K>[];
}

export function listedSnapshot(lister: Lister, withStorage: boolean): Snapshot {
  const storage = withStorage ? createStorage() : undefined;
  for (const kind of VIEWED_KINDS) {
    const table: Map<string, ApiObject> | undefined = storage?.[kind];
    if (table) for (const object of lister.list(kind)) table.set(keyOf(object), object);
  }
  const snapshot = createSnapshot(storage);
  for (const node of lister.list('Node')) setNode(snapshot, node);
  for (const { metadata } of lister.list('Namespace')) snapshot.namespaces.set(metadata.name, metadata.labels);
  for (const pod of lister.list('Pod'))
    if (pod.spec.nodeName && !isTerminal(pod)) charge(snapshot, pod, pod.spec.nodeName);
  return snapshot;
}
