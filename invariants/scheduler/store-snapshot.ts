import { listObjects, type Store } from '../../model/apiserver/store.ts';
import { isTerminal } from '../../model/objects/pod.ts';
import { charge, createSnapshot, setNode, type Snapshot } from '../../model/scheduler/snapshot.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import { createStorage, VIEWED_KINDS } from '../../model/scheduler/storage.ts';

/** What a scheduler with no lag would see. It reads the whole store, so it is for judging at rest. */
export function storeSnapshot(store: Store, withStorage = store.tables.has('PersistentVolumeClaim')): Snapshot {
  const storage = withStorage ? createStorage() : undefined;
  for (const kind of VIEWED_KINDS) {
    const table: Map<string, ApiObject> | undefined = storage?.[kind];
    if (table) for (const object of listObjects(store, kind)) table.set(keyOf(object), object);
  }
  const snapshot = createSnapshot(storage);
  for (const node of listObjects(store, 'Node')) setNode(snapshot, node);
  for (const { metadata } of listObjects(store, 'Namespace')) snapshot.namespaces.set(metadata.name, metadata.labels);
  for (const pod of listObjects(store, 'Pod')) {
    if (pod.spec.nodeName && !isTerminal(pod)) charge(snapshot, pod, pod.spec.nodeName);
  }
  return snapshot;
}
