// The storage classes and volumes that the input's claims need, and that it does not hold.
import { isKind } from '../../model/objects/kinds.ts';
import type { ApiObject, Labels } from '../../model/objects/meta.ts';
import {
  ASSUMED_DRIVER,
  CLAIM,
  classNameOf,
  isDefaultClass,
  type PersistentVolumeClaim,
  StorageAnnotation,
  VOLUME,
} from '../../model/objects/storage.ts';

export interface MissingStorage {
  readonly what: string;
  /** The end of the notice, after "assumed to exist". */
  readonly detail: string;
  readonly user: ApiObject;
  readonly kind: string;
  readonly name: string;
  readonly fields: Readonly<{ annotations?: Labels; provisioner?: string; spec?: object }>;
}

const DEFAULT_NAME = 'assumed-default';
const DISKS = ', with volumes that need attaching and can reach every node';

/** A claim, or a StatefulSet's templates. */
export function claimsIn(object: ApiObject): PersistentVolumeClaim[] {
  if (isKind(object, CLAIM)) return [object];
  const templates = isKind(object, 'StatefulSet') ? (object.spec.volumeClaimTemplates ?? []) : [];
  return templates.map(({ metadata, spec = {} }) => ({ metadata, spec }) as PersistentVolumeClaim);
}

function volumeFor(claim: PersistentVolumeClaim, user: ApiObject, name: string): MissingStorage {
  const { accessModes, volumeMode, volumeAttributesClassName, resources } = claim.spec;
  const { namespace, uid } = claim.metadata;
  const spec = JSON.parse(
    JSON.stringify({
      accessModes,
      volumeMode,
      volumeAttributesClassName,
      storageClassName: classNameOf(claim),
      capacity: resources?.requests,
      claimRef: user === claim ? { namespace, name: claim.metadata.name, uid } : undefined,
      csi: { driver: ASSUMED_DRIVER, volumeHandle: name },
    }),
  ) as object;
  const detail = ', to need attaching and to reach every node';
  return { what: `${VOLUME} ${name}`, detail, user, kind: VOLUME, name, fields: { spec } };
}

/** The caller drops what the input holds. */
export function missingStorage(objects: readonly ApiObject[]): MissingStorage[] {
  const claims = objects.flatMap((user) => claimsIn(user).map((claim) => ({ claim, user })));
  const volumes = objects.filter((object) => isKind(object, VOLUME));
  const hasDefault = objects.some((object) => isKind(object, 'StorageClass') && isDefaultClass(object));
  // A default class would keep a claim without a class from the volume that was written for it.
  const pairsByHand = volumes.some((volume) => !classNameOf(volume) && !volume.spec.claimRef);
  const isByHand = (name: string): boolean =>
    volumes.some((each) => classNameOf(each) === name && !each.metadata.annotations?.[StorageAnnotation.provisionedBy]);
  return claims.flatMap(({ claim, user }): MissingStorage | [] => {
    const { volumeName } = claim.spec;
    if (volumeName) return volumeFor(claim, user, volumeName);
    const name = classNameOf(claim);
    const common = { detail: DISKS, user, kind: 'StorageClass' };
    if (name)
      return isByHand(name)
        ? []
        : { ...common, what: `StorageClass ${name}`, name, fields: { provisioner: ASSUMED_DRIVER } };
    if (name === '' || hasDefault || pairsByHand) return [];
    const fields = { provisioner: ASSUMED_DRIVER, annotations: { [StorageAnnotation.defaultClass]: 'true' } };
    return { ...common, what: 'A default StorageClass', name: DEFAULT_NAME, fields };
  });
}
