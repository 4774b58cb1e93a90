// Finds a claim its volume, or asks for one. Upstream: syncClaim in persistentvolume/pv_controller.go.
import type { Reconcile } from '../../client/controller.ts';
import type { Sync } from '../../client/sync.ts';
import { keyOf, uidOf } from '../../objects/meta.ts';
import {
  annotationOf,
  ASSUMED_DRIVER,
  classNameOf,
  defaultClassOf,
  delaysBinding,
  NO_PROVISIONER,
  type PersistentVolume,
  type PersistentVolumeClaim,
  VOLUME,
  withAnnotation,
} from '../../objects/storage.ts';
import {
  capacityOf,
  isReservedFor,
  mismatchOf,
  reservedVolume,
  suits,
  withClaim,
} from '../../objects/volume-matching.ts';
import {
  type Binder,
  type BinderMemory,
  type BinderPolicies,
  knownVolume,
  latest,
  save,
  setVolumePhase,
} from './binder-state.ts';

export interface BinderRules extends BinderPolicies {
  /** Whether a class that is nowhere to be found is taken to exist. */
  readonly assumesClasses: boolean;
}

/** The volume first: its resourceVersion settles a race between two claims. */
function* bind(sync: Sync<BinderMemory>, found: PersistentVolume, unbound: PersistentVolumeClaim): Reconcile {
  const reserved = withClaim(found, unbound);
  const volume = yield* setVolumePhase(sync, reserved === found ? found : yield* save(sync, reserved), 'Bound');
  const volumeName = volume.metadata.name;
  let claim = withAnnotation(unbound, 'bindCompleted', 'yes');
  if (claim.spec.volumeName !== volumeName)
    claim = withAnnotation({ ...claim, spec: { ...claim.spec, volumeName } }, 'boundByController', 'yes');
  if (claim !== unbound) claim = yield* save(sync, claim);
  if (claim.status?.phase === 'Bound') return;
  const { accessModes, capacity } = volume.spec;
  yield* save(sync, { ...claim, status: { ...claim.status, phase: 'Bound', accessModes, capacity } }, 'status');
}

const modeCount = ({ spec }: PersistentVolume): number => spec.accessModes?.length ?? 0;

/** The one that is reserved for it; else the smallest among those with the fewest access modes to spare. */
function bestMatch(binder: Binder, claim: PersistentVolumeClaim, rules: BinderRules): PersistentVolume | undefined {
  const referring = [...(binder.memory.referring.get(keyOf(claim)) ?? [])];
  const reserved = reservedVolume(
    claim,
    referring.flatMap((name) => knownVolume(binder, name) ?? []),
  );
  if (reserved || delaysBinding(binder.get('StorageClass', classNameOf(claim)))) return reserved;
  const volumes = binder.list(VOLUME).map((cached) => latest(binder, cached));
  return (
    reservedVolume(claim, volumes) ??
    volumes
      .filter((volume) => rules.mayTake(volume) && suits(volume, claim))
      .sort((a, b) => modeCount(a) - modeCount(b) || capacityOf(a) - capacityOf(b))[0]
  );
}

/** A name that hand-made volumes carry only pairs them with claims, and needs no class behind it. */
function isMeantForStaticVolume(binder: Binder, claim: PersistentVolumeClaim): boolean {
  const name = classNameOf(claim);
  return binder.list(VOLUME).some((volume) => {
    if (annotationOf(volume, 'provisionedBy') !== undefined) return false;
    return name ? classNameOf(volume) === name : !latest(binder, volume).spec.claimRef && suits(volume, claim);
  });
}

function provisionerFor(binder: Binder, claim: PersistentVolumeClaim, rules: BinderRules): string | undefined {
  const name = classNameOf(claim);
  if (name === '') return undefined;
  const found = binder.get('StorageClass', name);
  if (!found) return rules.assumesClasses && !isMeantForStaticVolume(binder, claim) ? ASSUMED_DRIVER : undefined;
  const waits = delaysBinding(found) && annotationOf(claim, 'selectedNode') === undefined;
  return waits || found.provisioner === NO_PROVISIONER ? undefined : found.provisioner;
}

function* findVolume(sync: Sync<BinderMemory>, claim: PersistentVolumeClaim, rules: BinderRules): Reconcile {
  const volume = sync.use((binder) => bestMatch(binder, claim, rules));
  if (volume) return yield* bind(sync, volume, claim);
  const storageClassName = classNameOf(claim) ?? defaultClassOf(sync.list('StorageClass'))?.metadata.name;
  if (storageClassName !== classNameOf(claim))
    return yield* findVolume(sync, yield* save(sync, { ...claim, spec: { ...claim.spec, storageClassName } }), rules);
  const provisioner = sync.use((binder) => provisionerFor(binder, claim, rules));
  if (provisioner && provisioner !== annotationOf(claim, 'provisioner'))
    yield* save(sync, withAnnotation(claim, 'provisioner', provisioner));
}

export function* syncClaim(sync: Sync<BinderMemory>, claim: PersistentVolumeClaim, rules: BinderRules): Reconcile {
  const { volumeName } = claim.spec;
  const volume = sync.use((binder) => knownVolume(binder, volumeName));
  const holder = volume?.spec.claimRef;
  if (annotationOf(claim, 'bindCompleted') !== undefined) {
    if (volume && (!holder || holder.uid === uidOf(claim))) yield* bind(sync, volume, claim);
    else if (claim.status?.phase !== 'Lost') yield* save(sync, { ...claim, status: { phase: 'Lost' } }, 'status');
  } else if (!volumeName) {
    yield* findVolume(sync, claim, rules);
  } else if (volume && (holder ? isReservedFor(volume, claim) : !mismatchOf(volume, claim))) {
    yield* bind(sync, volume, claim);
  }
}
