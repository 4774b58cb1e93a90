// Gives a new claim the default class, and a new claim or volume its protection.
// Upstream: plugin/pkg/admission/storage/{storageclass/setdefault,storageobjectinuseprotection}.
import {
  CLAIM,
  CLAIM_PROTECTION,
  classNameOf,
  defaultClassOf,
  isAssumed,
  type PersistentVolumeClaim,
  VOLUME,
  VOLUME_PROTECTION,
} from '../../objects/storage.ts';
import { listObjects } from '../store.ts';
import type { AdmissionPlugin } from './plugin.ts';

export const defaultStorageClass: AdmissionPlugin = {
  name: 'DefaultStorageClass',
  kinds: [CLAIM],
  mutate(object, previous, { store }) {
    const claim = object as PersistentVolumeClaim;
    if (previous || !object.spec || classNameOf(claim) !== undefined || isAssumed(claim)) return object;
    const storageClassName = defaultClassOf(listObjects(store, 'StorageClass'))?.metadata.name;
    return storageClassName ? { ...claim, spec: { ...claim.spec, storageClassName } } : object;
  },
};

export const storageObjectInUseProtection: AdmissionPlugin = {
  name: 'StorageObjectInUseProtection',
  kinds: [CLAIM, VOLUME],
  mutate(object, previous) {
    const finalizer = object.kind === CLAIM ? CLAIM_PROTECTION : VOLUME_PROTECTION;
    const { finalizers = [] } = object.metadata;
    if (previous || finalizers.includes(finalizer) || (object.kind === CLAIM && isAssumed(object))) return object;
    return { ...object, metadata: { ...object.metadata, finalizers: [...finalizers, finalizer] } };
  },
};
