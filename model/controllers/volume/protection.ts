// Keeps a deleted claim while a pod uses it, and a deleted volume while it is bound.
// Upstream: pkg/controller/volume/pvcprotection and pvprotection.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Reconcile, watch } from '../../client/controller.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import { type ApiObject, hasFinalizer, isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import { isTerminal, type Pod } from '../../objects/pod.ts';
import {
  CLAIM,
  CLAIM_PROTECTION,
  claimKeysOf,
  isAssumed,
  type PersistentVolume,
  VOLUME,
  VOLUME_PROTECTION,
} from '../../objects/storage.ts';
import type { ControllerDefinition } from '../definition.ts';

export const CLAIM_PROTECTOR = 'persistentvolumeclaim-protection-controller';
export const VOLUME_PROTECTOR = 'persistentvolume-protection-controller';

/** Even a finished pod counts, until it is deleted. */
export function holdsClaim(pod: Pod, key: string): boolean {
  return Boolean(pod.spec.nodeName) && claimKeysOf(pod).includes(key);
}

export const storageProtectionPolicies = {
  holdsClaim,
  /** Whether the API server is asked for a claim's users when the cache shows none. */
  confirmsUnused: true,
  isVolumeInUse: (volume: PersistentVolume): boolean => volume.status?.phase === 'Bound',
};
type Policies = { storageProtection: typeof storageProtectionPolicies };

/** A live object needs the finalizer, and a deleted one may be due to lose it. */
function hasWork(object: ApiObject | undefined, finalizer: string): object is ApiObject {
  if (!object || (object.kind === CLAIM && isAssumed(object) && !isTerminating(object))) return false;
  return isTerminating(object) === hasFinalizer(object, finalizer);
}

function* toggle(object: ApiObject, finalizer: string): Reconcile {
  const others = object.metadata.finalizers?.filter((each) => each !== finalizer) ?? [];
  const finalizers = isTerminating(object) ? others : [...others, finalizer];
  orRetry(yield* api.update({ ...object, metadata: { ...object.metadata, finalizers } }));
}

function consider(context: Context<unknown>, object: ApiObject | undefined, finalizer: string): void {
  if (hasWork(object, finalizer)) context.enqueueObject(object);
}

function podLeft(pod: Pod, context: Context<unknown>): void {
  for (const key of claimKeysOf(pod)) consider(context, context.get(CLAIM, key), CLAIM_PROTECTION);
}

function* syncClaim(key: string, sync: Sync<unknown>, { storageProtection }: Policies): Reconcile {
  const claim = sync.get(CLAIM, key);
  if (!hasWork(claim, CLAIM_PROTECTION)) return;
  if (isTerminating(claim)) {
    const holds = (pod: Pod): boolean => storageProtection.holdsClaim(pod, keyOf(claim));
    if (sync.use((context) => context.list('Pod').some(holds))) return;
    const { namespace } = claim.metadata;
    if (storageProtection.confirmsUnused && orRetry(yield* api.list('Pod', { namespace })).some(holds)) return;
  }
  yield* toggle(claim, CLAIM_PROTECTION);
}

export const claimProtectionController: ControllerDefinition<Policies> = {
  name: CLAIM_PROTECTOR,
  aliases: ['pvc-protection'],
  summary: 'Keeps a deleted claim until no scheduled pod names it.',
  omits: 'Generic ephemeral volumes.',
  needs: [VOLUME],
  create: (policies) => ({
    name: CLAIM_PROTECTOR,
    memory: () => undefined,
    watches: [
      watch(CLAIM, {
        add: (claim, context) => consider(context, claim, CLAIM_PROTECTION),
        update: (_previous, claim, context) => consider(context, claim, CLAIM_PROTECTION),
      }),
      watch('Pod', {
        add: (pod, context) => podLeft(pod, context),
        update(previous, next, context) {
          if (uidOf(previous) !== uidOf(next)) podLeft(previous, context);
          if (!next.spec.nodeName || isTerminal(next)) podLeft(next, context);
        },
        delete: (pod, context) => podLeft(pod, context),
      }),
    ],
    sync: (key, sync) => syncClaim(key, sync, policies),
  }),
};

export const volumeProtectionController: ControllerDefinition<Policies> = {
  name: VOLUME_PROTECTOR,
  aliases: ['pv-protection'],
  summary: 'Keeps a deleted volume until it is no longer bound.',
  needs: [VOLUME],
  create: ({ storageProtection }) => ({
    name: VOLUME_PROTECTOR,
    memory: () => undefined,
    watches: [
      watch(VOLUME, {
        add: (volume, context) => consider(context, volume, VOLUME_PROTECTION),
        update: (_previous, volume, context) => consider(context, volume, VOLUME_PROTECTION),
      }),
    ],
    *sync(key, sync) {
      const volume = sync.get(VOLUME, key);
      if (!hasWork(volume, VOLUME_PROTECTION) || (isTerminating(volume) && storageProtection.isVolumeInUse(volume)))
        return;
      yield* toggle(volume, VOLUME_PROTECTION);
    },
  }),
};
