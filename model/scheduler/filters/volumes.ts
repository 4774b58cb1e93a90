// The filters that read a pod's claims. Upstream: plugins/volumerestrictions, nodevolumelimits, volumebinding and
// volumezone. Left out: conflicts between disks that pods name without a claim.
import { isTerminating, keyOf, splitKey } from '../../objects/meta.ts';
import { type Node, ZONE_LABEL } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import { claimKeysOf, delaysBinding, isFullyBound, type PersistentVolume } from '../../objects/storage.ts';
import { reaches } from '../../objects/volume-matching.ts';
import { claimsOf, classOf, planBindings, type Storage, volumeOf } from '../storage.ts';
import { type FilterPlugin, type Rejection, rejection } from './filter.ts';

const BINDING = 'VolumeBinding';
const TAKEN = rejection(
  'VolumeRestrictions',
  true,
  'node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod',
);
const TOO_MANY = rejection('NodeVolumeLimits', true, 'node(s) exceed max volume count');
const OUT_OF_REACH = rejection(BINDING, false, "node(s) didn't match PersistentVolume's node affinity");
const NOTHING_TO_BIND = rejection(BINDING, false, "node(s) didn't find available persistent volumes to bind");
const OTHER_ZONE = rejection('VolumeZone', false, 'node(s) had no available volume zone');

function refusal(filter: string, reason: string): Rejection {
  return { ...rejection(filter, false, reason), ofEveryNode: true };
}

function leftWithClaims(_pod: Pod, previous: Pod | undefined, next: Pod | undefined): boolean {
  return previous !== undefined && !next && claimKeysOf(previous).length > 0;
}

const isNew = (_pod: Pod, previous: Node | undefined): boolean => !previous;

function isNewOrRelabelled(_pod: Pod, previous: Node | undefined, next: Node | undefined): boolean {
  return next !== undefined && previous?.metadata.labels !== next.metadata.labels;
}

const volumeRestrictions: FilterPlugin = {
  name: TAKEN.filter,
  refuse(pod, { storage }) {
    const missing = storage && claimKeysOf(pod).find((key) => !storage.PersistentVolumeClaim.has(key));
    return missing ? refusal(TAKEN.filter, `persistentvolumeclaim "${splitKey(missing).name}" not found`) : undefined;
  },
  prepare(pod, { storage, nodes }) {
    if (!storage) return undefined;
    const exclusive = claimsOf(storage, pod)
      .filter(({ spec }) => spec.accessModes?.includes('ReadWriteOncePod'))
      .map(keyOf);
    if (exclusive.length === 0) return undefined;
    const shares = (other: Pod): boolean => claimKeysOf(other).some((key) => exclusive.includes(key));
    return [...nodes.values()].some(({ pods }) => pods.some(shares)) ? () => TAKEN : undefined;
  },
  afterNodeChange: isNew,
  afterPodChange: leftWithClaims,
};

/** The keys of the pods' claims, by the CSI driver that has or will have their volumes. */
function claimsByDriver(storage: Storage, pods: readonly Pod[]): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  for (const claim of pods.flatMap((pod) => claimsOf(storage, pod))) {
    const volume = volumeOf(storage, claim);
    const driver = volume ? volume.spec.csi?.driver : classOf(storage, claim)?.provisioner;
    if (driver) found.set(driver, (found.get(driver) ?? new Set<string>()).add(keyOf(claim)));
  }
  return found;
}

const nodeVolumeLimits: FilterPlugin = {
  name: TOO_MANY.filter,
  prepare(pod, { storage }) {
    if (!storage?.CSINode.size || claimKeysOf(pod).length === 0) return undefined;
    return ({ name: node, pods }) => {
      const before = claimsByDriver(storage, pods);
      const after = claimsByDriver(storage, [...pods, pod]);
      const exceeds = storage.CSINode.get(node)?.spec?.drivers?.some(({ name, allocatable }) => {
        return (after.get(name)?.size ?? 0) > Math.max(before.get(name)?.size ?? 0, allocatable?.count ?? Infinity);
      });
      return exceeds ? TOO_MANY : undefined;
    };
  },
  afterNodeChange: isNew,
  afterPodChange: leftWithClaims,
};

const volumeBinding: FilterPlugin = {
  name: BINDING,
  refuse(pod, { storage }) {
    if (!storage) return undefined;
    const claims = claimsOf(storage, pod);
    for (const claim of claims) {
      const name = `persistentvolumeclaim "${claim.metadata.name}"`;
      if (claim.status?.phase === 'Lost')
        return refusal(BINDING, `${name} bound to non-existent persistentvolume "${claim.spec.volumeName}"`);
      if (isTerminating(claim)) return refusal(BINDING, `${name} is being deleted`);
    }
    const waitsForBinder = claims.some(
      (claim) => !isFullyBound(claim) && (Boolean(claim.spec.volumeName) || !delaysBinding(classOf(storage, claim))),
    );
    return waitsForBinder ? refusal(BINDING, 'pod has unbound immediate PersistentVolumeClaims') : undefined;
  },
  prepare(pod, { storage }) {
    const claims = storage && claimsOf(storage, pod);
    if (!storage || !claims?.length) return undefined;
    const bound = boundVolumes(storage, pod);
    return ({ node }) => {
      if (!bound.every((volume) => reaches(volume, node))) return OUT_OF_REACH;
      return bound.length === claims.length || planBindings(storage, claims, node) ? undefined : NOTHING_TO_BIND;
    };
  },
  afterNodeChange: isNewOrRelabelled,
};

function boundVolumes(storage: Storage, pod: Pod): PersistentVolume[] {
  return claimsOf(storage, pod).flatMap((claim) => volumeOf(storage, claim) ?? []);
}

const BETA = 'failure-domain.beta.kubernetes.io';
const TOPOLOGY_LABELS = [ZONE_LABEL, 'topology.kubernetes.io/region', `${BETA}/zone`, `${BETA}/region`];

const volumeZone: FilterPlugin = {
  name: OTHER_ZONE.filter,
  refuse(pod, { storage }) {
    const name =
      storage &&
      claimsOf(storage, pod).find((claim) => isFullyBound(claim) && !volumeOf(storage, claim))?.spec.volumeName;
    return name ? refusal(OTHER_ZONE.filter, `persistentvolume "${name}" not found`) : undefined;
  },
  prepare(pod, { storage }) {
    if (!storage) return undefined;
    // A volume that spans zones joins their names with two underscores.
    const wanted = boundVolumes(storage, pod).flatMap(({ metadata: { labels = {} } }) =>
      TOPOLOGY_LABELS.flatMap((key) => (labels[key] ? { key, values: labels[key].split('__') } : [])),
    );
    if (wanted.length === 0) return undefined;
    return ({ node }) => {
      const { labels = {} } = node.metadata;
      if (!TOPOLOGY_LABELS.some((key) => key in labels)) return undefined;
      const own = (key: string): string => labels[key] ?? labels[key.replace(BETA, 'topology.kubernetes.io')] ?? '';
      return wanted.every(({ key, values }) => values.includes(own(key))) ? undefined : OTHER_ZONE;
    };
  },
  afterNodeChange: isNewOrRelabelled,
};

export const volumeFilters: readonly FilterPlugin[] = [volumeRestrictions, nodeVolumeLimits, volumeBinding, volumeZone];
