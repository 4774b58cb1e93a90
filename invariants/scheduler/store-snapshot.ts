import { listObjects, type Store } from '../../model/apiserver/store.ts';
import type { Snapshot } from '../../model/scheduler/snapshot.ts';
import { listedSnapshot } from '../../model/scheduler/listed-snapshot.ts';

/** What a scheduler with no lag would see. It reads the whole store, so it is for judging at rest. */
export function storeSnapshot(store: Store): Snapshot {
  return listedSnapshot({ list: (kind) => listObjects(store, kind) }, store.tables.has('PersistentVolumeClaim'));
}
