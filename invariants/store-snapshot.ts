import { listObjects, type Store } from '../model/apiserver/store.ts';
import { isTerminal } from '../model/objects/pod.ts';
import { charge, createSnapshot, setNode, type Snapshot } from '../model/scheduler/snapshot.ts';

/** What a scheduler with no lag would see. It reads the whole store, so it is for judging at rest. */
export function storeSnapshot(store: Store): Snapshot {
  const snapshot = createSnapshot();
  for (const node of listObjects(store, 'Node')) setNode(snapshot, node);
  for (const { metadata } of listObjects(store, 'Namespace')) snapshot.namespaces.set(metadata.name, metadata.labels);
  for (const pod of listObjects(store, 'Pod')) {
    if (pod.spec.nodeName && !isTerminal(pod)) charge(snapshot, pod, pod.spec.nodeName);
  }
  return snapshot;
}
