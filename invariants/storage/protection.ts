import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { CLAIM_PROTECTOR, holdsClaim, VOLUME_PROTECTOR } from '../../model/controllers/volume/protection.ts';
import { usesStorage } from '../../model/environment/storage.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { type ApiObject, hasFinalizer, isTerminating, keyOf, uidOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import {
  CLAIM,
  CLAIM_PROTECTION,
  type PersistentVolume,
  VOLUME,
  VOLUME_PROTECTION,
} from '../../model/objects/storage.ts';
import type { Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';

const isHeld = (object: ApiObject | undefined, finalizer: string): boolean =>
  object !== undefined && isTerminating(object) && hasFinalizer(object, finalizer);

function violation(cause: string, object: ApiObject, predicate: string, ...others: ApiObject[]): Violation {
  return { cause, message: `${describeId(idOf(object))} ${predicate}.`, involved: [object, ...others].map(idOf) };
}

/** The state is the pods that used each claim when it was deleted, by its UID. */
export const storageProtected: Property<Map<string, readonly Pod[]>> = {
  id: 'storage-protected',
  summary: 'A deleted claim or volume stays for as long as it is in use, and no longer.',
  explanation:
    'A claim is in use while a scheduled pod names it, and a volume while it is Bound. A pod that is scheduled after ' +
    'the claim was deleted is not judged: Kubernetes leaves that race open.',
  remedy:
    'Leave the protection finalizers to their controllers, which must check for users on the API server and again when the last one goes.',
  applies: usesStorage,
  state: () => new Map(),
  on: {
    write({ actor, change: { kind, key, previous, next } }, { world: { store }, state, exercised }) {
      if ((kind !== CLAIM && kind !== VOLUME) || !previous) return undefined;
      const finalizer = kind === CLAIM ? CLAIM_PROTECTION : VOLUME_PROTECTION;
      const before = isHeld(previous, finalizer);
      const after = isHeld(next, finalizer);
      if (after) exercised();
      if (kind === CLAIM && after && !before) {
        const users = listObjects(store, 'Pod').filter((pod) => holdsClaim(pod, key));
        state.set(uidOf(previous), users);
      }
      if (!before || after) return undefined;
      if (actor === VOLUME_PROTECTOR && (previous as PersistentVolume).status?.phase === 'Bound')
        return violation('bound-volume', previous, 'loses its protection while it is Bound');
      const pod = state
        .get(uidOf(previous))
        ?.find((each) => getObject(store, 'Pod', keyOf(each))?.metadata.uid === uidOf(each));
      if (actor !== CLAIM_PROTECTOR || !pod) return undefined;
      return violation('used-claim', previous, `loses its protection while ${describeId(idOf(pod))} uses it`, pod);
    },
  },
  atRest({ world: { store, workQueues } }) {
    const claims = listObjects(store, CLAIM).filter(
      (claim) =>
        isHeld(claim, CLAIM_PROTECTION) && !listObjects(store, 'Pod').some((pod) => holdsClaim(pod, keyOf(claim))),
    );
    const volumes = listObjects(store, VOLUME).filter(
      (volume) => isHeld(volume, VOLUME_PROTECTION) && volume.status?.phase !== 'Bound',
    );
    return [
      ...(workQueues.has(CLAIM_PROTECTOR) ? claims : []),
      ...(workQueues.has(VOLUME_PROTECTOR) ? volumes : []),
    ].map((object) => violation('never-let-go', object, 'stays Terminating, although nothing uses it'));
  },
};
