// The scheduler's view of claims and volumes, with the bindings that it has assumed, and what a pod would need on a node.
// Upstream: FindPodVolumes in plugins/volumebinding/binder.go. Left out: CSIStorageCapacity and ephemeral volumes.
import type { Node } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';
import {
  annotationOf,
  claimKeysOf,
  classNameOf,
  type CSINode,
  isAssumed,
  isFullyBound,
  NO_PROVISIONER,
  type PersistentVolume,
  type PersistentVolumeClaim,
  type StorageClass,
} from '../objects/storage.ts';
import {
  capacityOf,
  isFree,
  meetsTopology,
  reaches,
  requestOf,
  reservedVolume,
  suits,
} from '../objects/volume-matching.ts';

/** By kind, and then by key. */
export interface Storage {
  readonly PersistentVolumeClaim: Map<string, PersistentVolumeClaim>;
  readonly PersistentVolume: Map<string, PersistentVolume>;
  readonly StorageClass: Map<string, StorageClass>;
  readonly CSINode: Map<string, CSINode>;
}

export const VIEWED_KINDS = ['PersistentVolumeClaim', 'PersistentVolume', 'StorageClass', 'CSINode'] as const;

export function createStorage(): Storage {
  return { PersistentVolumeClaim: new Map(), PersistentVolume: new Map(), StorageClass: new Map(), CSINode: new Map() };
}

/** The pod's claims, without those that are missing or assumed. */
export function claimsOf(storage: Storage, pod: Pod): PersistentVolumeClaim[] {
  return claimKeysOf(pod).flatMap((key) => {
    const claim = storage.PersistentVolumeClaim.get(key);
    return claim && !isAssumed(claim) ? claim : [];
  });
}

export function classOf(storage: Storage, claim: PersistentVolumeClaim): StorageClass | undefined {
  const name = classNameOf(claim);
  return name === undefined ? undefined : storage.StorageClass.get(name);
}

/** A cache may still show an earlier volume of the same name. */
export function ownVolume(
  claim: PersistentVolumeClaim,
  named: PersistentVolume | undefined,
): PersistentVolume | undefined {
  const uid = named?.spec.claimRef?.uid;
  return !uid || uid === claim.metadata.uid ? named : undefined;
}

export function volumeOf(storage: Storage, claim: PersistentVolumeClaim): PersistentVolume | undefined {
  const { volumeName } = claim.spec;
  return ownVolume(claim, volumeName === undefined ? undefined : storage.PersistentVolume.get(volumeName));
}

/** Without a volume, one is to be provisioned. */
export type Binding = Readonly<{ claim: PersistentVolumeClaim; volume: PersistentVolume | undefined }>;

function canProvision({ provisioner, allowedTopologies: terms }: StorageClass, node: Node): boolean {
  return provisioner !== NO_PROVISIONER && (!terms?.length || terms.some((term) => meetsTopology(term, node)));
}

function staticMatch(
  claim: PersistentVolumeClaim,
  volumes: PersistentVolume[],
  node: Node,
): PersistentVolume | undefined {
  const reserved = reservedVolume(claim, volumes);
  if (reserved) return reaches(reserved, node) ? reserved : undefined;
  return volumes
    .filter((volume) => isFree(volume) && suits(volume, claim) && reaches(volume, node))
    .sort((a, b) => capacityOf(a) - capacityOf(b))[0];
}

/** How the claims that wait for their first consumer would be bound on this node; nothing if one cannot be. */
export function planBindings(
  storage: Storage,
  claims: readonly PersistentVolumeClaim[],
  node: Node,
): Binding[] | undefined {
  const bindings: Binding[] = [];
  for (const claim of claims.filter((each) => !isFullyBound(each)).sort((a, b) => requestOf(a) - requestOf(b))) {
    const selected = annotationOf(claim, 'selectedNode');
    if (selected !== undefined && selected !== node.metadata.name) return undefined;
    const candidates = [...storage.PersistentVolume.values()].filter(
      (each) => classNameOf(each) === classNameOf(claim) && !bindings.some(({ volume }) => volume === each),
    );
    const volume = selected === undefined ? staticMatch(claim, candidates, node) : undefined;
    const storageClass = classOf(storage, claim);
    if (!volume && !(storageClass && canProvision(storageClass, node))) return undefined;
    bindings.push({ claim, volume });
  }
  return bindings;
}
