// Keeps a volume's phase true, and reclaims it once its claim is gone. Upstream: syncVolume in pv_controller.go.
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { isGone } from '../../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { isTerminating, uidOf } from '../../objects/meta.ts';
import { annotationOf, CLAIM, claimKeyOf, type PersistentVolume, withAnnotation } from '../../objects/storage.ts';
import { type BinderMemory, knownClaim, save, setVolumePhase } from './binder-state.ts';

function isReleased({ status }: PersistentVolume): boolean {
  return status?.phase === 'Released' || status?.phase === 'Failed';
}

/** A reservation that the user made stays, without its UID. */
function* unbind(sync: Sync<BinderMemory>, volume: PersistentVolume): Reconcile {
  const { claimRef: held } = volume.spec;
  const isUsers = annotationOf(volume, 'boundByController') === undefined;
  const claimRef = held && isUsers ? { ...held, uid: undefined } : undefined;
  const freed = withAnnotation({ ...volume, spec: { ...volume.spec, claimRef } }, 'boundByController', undefined);
  yield* setVolumePhase(sync, yield* save(sync, freed), 'Available');
}

function* release(sync: Sync<BinderMemory>, held: PersistentVolume): Reconcile {
  const volume = isReleased(held) ? held : yield* setVolumePhase(sync, held, 'Released');
  const { persistentVolumeReclaimPolicy: policy, csi } = volume.spec;
  if (policy === 'Retain' || isTerminating(volume)) return;
  if (policy === 'Recycle' && ('nfs' in volume.spec || 'hostPath' in volume.spec)) return yield* unbind(sync, volume);
  // Deleting is its provisioner's job.
  const hasDeleter = policy === 'Delete' && (csi ?? annotationOf(volume, 'provisionedBy')) !== undefined;
  if (!hasDeleter) yield* setVolumePhase(sync, volume, 'Failed');
}

export function* syncVolume(sync: Sync<BinderMemory>, volume: PersistentVolume): Reconcile {
  const key = claimKeyOf(volume);
  const uid = volume.spec.claimRef?.uid;
  if (!key || !uid) return void (yield* setVolumePhase(sync, volume, 'Available'));
  const claim = sync.use((binder) => knownClaim(binder, key));
  if (!claim || uidOf(claim) !== uid) {
    // Reclaiming destroys data, so the cache's word is not enough.
    const live = isReleased(volume) ? undefined : yield* api.get(CLAIM, key);
    if (!live || isGone(live) || uidOf(orRetry(live)) !== uid) return yield* release(sync, volume);
    // The watch may never show a claim that goes again soon.
    throw new Retry();
  }
  const { volumeName } = claim.spec;
  if (!volumeName) {
    sync.use((binder) => binder.enqueue(key));
  } else if (volumeName === volume.metadata.name) yield* setVolumePhase(sync, volume, 'Bound');
  else if (annotationOf(volume, 'provisionedBy') && volume.spec.persistentVolumeReclaimPolicy === 'Delete')
    yield* release(sync, volume);
  else yield* unbind(sync, volume);
}
