// The properties of the binder, the provisioner and the scheduler's volume binding.
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { BINDER } from '../../model/controllers/volume/binder.ts';
import { storageDriverPolicies } from '../../model/controllers/volume/driver.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { usesStorage } from '../../model/environment/storage.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isTerminating, keyOf, uidOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import {
  annotationOf,
  CLAIM,
  claimKeyOf,
  classNameOf,
  delaysBinding,
  isAssumed,
  isFullyBound,
  type PersistentVolume,
  type PersistentVolumeClaim,
  VOLUME,
} from '../../model/objects/storage.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';
import { claimsOf, whyUnbound } from '../diagnosis/storage.ts';

export const volumeBoundOnce: Property = {
  id: 'volume-bound-once',
  summary: 'No volume is bound to two claims.',
  explanation:
    'Neither the binder nor the scheduler ever points a volume away from a claim that exists and is bound to it. ' +
    'Your own edits of a claimRef are not judged.',
  remedy: 'The binder must write a claimRef only on the version of the volume that it found free.',
  applies: usesStorage,
  on: {
    write({ actor, change }, { world, exercised }) {
      if (change.kind !== VOLUME || (actor !== BINDER && actor !== SCHEDULER)) return undefined;
      const { previous, next } = change as { previous?: PersistentVolume; next?: PersistentVolume };
      exercised();
      const uid = previous?.spec.claimRef?.uid;
      if (!previous || !next || !uid || uid === next.spec.claimRef?.uid) return undefined;
      const claim = getObject(world.store, CLAIM, claimKeyOf(previous));
      if (!claim || uidOf(claim) !== uid || claim.spec.volumeName !== change.key) return undefined;
      const taker = claimKeyOf(next);
      const fate = taker ? `given to ${describeId(`${CLAIM}/${taker}`)}` : 'set free';
      return {
        cause: 'taken',
        message: `${describeId(idOf(next))} is ${fate} while ${describeId(idOf(claim))} is bound to it.`,
        involved: [idOf(next), idOf(claim)],
      };
    },
  },
};

/** Until the scheduler has chosen for it, it is rightly Pending. */
function awaitsConsumer({ store }: World, claim: PersistentVolumeClaim): boolean {
  const isChosen = Boolean(claim.spec.volumeName) || annotationOf(claim, 'selectedNode') !== undefined;
  return !isChosen && delaysBinding(getObject(store, 'StorageClass', classNameOf(claim)));
}

export const claimsBind: Property = {
  id: 'claims-bind',
  summary: 'At rest every claim is bound, and no pod was scheduled ahead of its claims.',
  explanation:
    'Judged once the injected faults are undone. A claim that waits for its first consumer is judged only after the ' +
    'scheduler has chosen a node for it. A claim that is being deleted, or that was assumed, is not judged.',
  remedy:
    'Give each claim a matching PersistentVolume or a StorageClass with a provisioner. The scheduler must wait for the claim before it binds the pod.',
  applies: usesStorage,
  on: {
    request({ actor, request, reply }, { world, exercised }) {
      if (request.verb !== 'bind' || actor !== SCHEDULER || !reply.ok) return undefined;
      const pod: Pod | undefined = getObject(world.store, 'Pod', request.key);
      const claims = pod ? claimsOf(world, pod) : [];
      if (claims.length > 0) exercised();
      // The scheduler may have seen an earlier claim of the same name, but then it has chosen nothing for this one.
      const claim = claims.find((each) => !isFullyBound(each) && annotationOf(each, 'selectedNode') === request.node);
      if (!pod || !claim) return undefined;
      const message = `${describeId(idOf(pod))} is bound to ${request.node} before ${describeId(idOf(claim))} has a volume.`;
      return { cause: 'pod-first', message, involved: [idOf(pod), idOf(claim)], witness: SCHEDULER };
    },
  },
  atRest({ world, exercised }) {
    if (!world.workQueues.has(BINDER)) return undefined;
    return listObjects(world.store, CLAIM).flatMap((claim): Violation | [] => {
      if (isAssumed(claim) || isTerminating(claim) || awaitsConsumer(world, claim) || !inFocus(world, claim)) return [];
      exercised();
      if (claim.status?.phase === 'Bound') return [];
      const { message, ...diagnosis } = whyUnbound(world, claim);
      return { ...diagnosis, message: `${message}.`, object: idOf(claim) };
    });
  },
};

export const volumesReclaimed: Property = {
  id: 'volumes-reclaimed',
  summary: 'At rest no volume is still Bound to a claim that is gone, and none is left that was to be deleted.',
  explanation:
    'A provisioned volume with the reclaim policy Delete goes with its claim. One with Retain stays Released, which is ' +
    'not judged, and nor is one that is still attached to a node.',
  remedy: 'Delete the PersistentVolume by hand. The binder must look at a volume again when its claim is deleted.',
  applies: usesStorage,
  atRest({ world: { store, workQueues }, exercised }) {
    if (!workQueues.has(BINDER)) return undefined;
    const attached = new Set(
      listObjects(store, 'VolumeAttachment').map(({ spec }) => spec.source.persistentVolumeName),
    );
    return listObjects(store, VOLUME).flatMap((volume): Violation | [] => {
      exercised();
      const claim = getObject(store, CLAIM, claimKeyOf(volume));
      const isStale = volume.status?.phase === 'Bound' && claim?.metadata.uid !== volume.spec.claimRef?.uid;
      const isLeaked =
        storageDriverPolicies.isDisposable(volume) && !isTerminating(volume) && !attached.has(keyOf(volume));
      if (!isStale && !isLeaked) return [];
      const fate = isStale ? 'stays Bound' : 'is never deleted';
      const message = `${describeId(idOf(volume))} ${fate}, although its claim ${volume.spec.claimRef?.name} is gone.`;
      return { cause: isStale ? 'not-released' : 'not-deleted', message, involved: [idOf(volume)] };
    });
  },
};
