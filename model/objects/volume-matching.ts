// Which volume suits which claim, and which node. Upstream: component-helpers/storage/volume.
import { isTerminating, keyOf, uidOf } from './meta.ts';
import type { Node } from './node.ts';
import { amountOf } from './quantity.ts';
import { labelValue, matchesNodeTerm, matchesSelector } from './selectors.ts';
import {
  claimKeyOf,
  classNameOf,
  type PersistentVolume,
  type PersistentVolumeClaim,
  type TopologyTerm,
  withAnnotation,
} from './storage.ts';

export const capacityOf = ({ spec }: PersistentVolume): number => amountOf('storage', spec.capacity?.storage);
export const requestOf = ({ spec }: PersistentVolumeClaim): number =>
  amountOf('storage', spec.resources?.requests?.storage);

/** A reference without a UID is the user's reservation. */
export function isReservedFor(volume: PersistentVolume, claim: PersistentVolumeClaim): boolean {
  const uid = volume.spec.claimRef?.uid;
  return claimKeyOf(volume) === keyOf(claim) && (!uid || uid === uidOf(claim));
}

export function isFree({ spec, status }: PersistentVolume): boolean {
  return !spec.claimRef && status?.phase === 'Available';
}

export type Mismatch = 'deleted' | 'accessModes' | 'volumeMode' | 'capacity' | 'attributes' | 'class';

/** The class comes last, since a volume that is reserved for the claim may have any. */
export function mismatchOf(volume: PersistentVolume, claim: PersistentVolumeClaim): Mismatch | undefined {
  const offered = volume.spec;
  const wanted = claim.spec;
  if (isTerminating(volume)) return 'deleted';
  if (wanted.accessModes?.some((mode) => !offered.accessModes?.includes(mode))) return 'accessModes';
  if ((offered.volumeMode ?? 'Filesystem') !== (wanted.volumeMode ?? 'Filesystem')) return 'volumeMode';
  if (capacityOf(volume) < requestOf(claim)) return 'capacity';
  if ((offered.volumeAttributesClassName ?? '') !== (wanted.volumeAttributesClassName ?? '')) return 'attributes';
  return (classNameOf(volume) ?? '') === (classNameOf(claim) ?? '') ? undefined : 'class';
}

export function suits(volume: PersistentVolume, claim: PersistentVolumeClaim): boolean {
  const { selector } = claim.spec;
  return !mismatchOf(volume, claim) && (!selector || matchesSelector(selector, volume.metadata.labels));
}

export function reservedVolume(
  claim: PersistentVolumeClaim,
  volumes: readonly PersistentVolume[],
): PersistentVolume | undefined {
  return volumes.find((volume) => isReservedFor(volume, claim) && (mismatchOf(volume, claim) ?? 'class') === 'class');
}

export function reaches({ spec }: PersistentVolume, node: Node): boolean {
  return spec.nodeAffinity?.required?.nodeSelectorTerms.some((term) => matchesNodeTerm(term, node)) ?? true;
}

export function meetsTopology({ matchLabelExpressions = [] }: TopologyTerm, { metadata }: Node): boolean {
  return (
    matchLabelExpressions.length > 0 &&
    matchLabelExpressions.every(({ key, values }) => values.some((each) => each === labelValue(metadata.labels, key)))
  );
}

/** The volume itself if it names this very claim already. */
export function withClaim(volume: PersistentVolume, claim: PersistentVolumeClaim): PersistentVolume {
  const isReserved = isReservedFor(volume, claim);
  if (isReserved && volume.spec.claimRef?.uid) return volume;
  const { namespace, name, uid } = claim.metadata;
  const claimRef = { apiVersion: 'v1', kind: claim.kind, namespace, name, uid };
  const next = { ...volume, spec: { ...volume.spec, claimRef } };
  return isReserved ? next : withAnnotation(next, 'boundByController', 'yes');
}
