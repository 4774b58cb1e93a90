// Upstream: pkg/registry/core/persistentvolume, and pkg/apis/core.
import { fill, type Json, withFields, within } from '../objects/edit.ts';
import { claimKeyOf, classNameOf, type PersistentVolume } from '../objects/storage.ts';
import { toTimestamp } from '../objects/time.ts';
import { accessModesCell, AGE, EMPTY_CELL, storageStatus } from './columns/cells.ts';
import { canonicalList } from './defaults/quantities.ts';
import { type KindDefinition, specRules } from './kind.ts';
import { all, at, each, type Errors, oneOf, refuse } from './validation/errors.ts';
import { immutableExcept } from './validation/immutable.ts';
import { checkNodeTerm } from './validation/scheduling.ts';
import { checkSize, checkTerms } from './validation/storage.ts';

const VOLUME_DEFAULTS = { persistentVolumeReclaimPolicy: 'Retain', volumeMode: 'Filesystem' };

const NOT_SOURCES = `accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy
  storageClassName volumeAttributesClassName volumeMode`.split(/\s+/);

function checkVolume(spec: PersistentVolume['spec']): Errors {
  const { csi, nodeAffinity } = spec;
  const sources = Object.entries(spec).filter(([field, value]) => value !== undefined && !NOT_SOURCES.includes(field));
  const isRecycledRoot =
    spec.persistentVolumeReclaimPolicy === 'Recycle' && ((spec as Json).hostPath as Json | undefined)?.path === '/';
  return all(
    checkTerms(spec),
    refuse(isRecycledRoot, 'persistentVolumeReclaimPolicy', 'may not be Recycle for the root of a host'),
    checkSize('capacity.storage', spec.capacity?.storage),
    at('persistentVolumeReclaimPolicy', oneOf(spec.persistentVolumeReclaimPolicy, 'Retain', 'Delete', 'Recycle')),
    refuse(sources.length !== 1, [], 'must have exactly one volume source, such as csi, nfs or hostPath'),
    refuse(Object.keys(spec.capacity ?? {}).length > 1, 'capacity', 'may hold only storage'),
    at(
      'nodeAffinity.required.nodeSelectorTerms',
      each(nodeAffinity?.required?.nodeSelectorTerms, (term) => checkNodeTerm(term, true)),
    ),
    refuse('volumeAttributesClassName' in spec && !csi, 'csi', 'is required beside volumeAttributesClassName'),
    refuse('local' in spec && !nodeAffinity, 'nodeAffinity', 'is required for a local volume'),
    refuse(
      nodeAffinity && !nodeAffinity.required?.nodeSelectorTerms?.length,
      'nodeAffinity.required.nodeSelectorTerms',
      'needs at least one term',
    ),
  );
}

function checkVolumeUpdate(next: PersistentVolume['spec'], previous: PersistentVolume['spec']): Errors {
  const fixed = previous.nodeAffinity ? ['volumeMode', 'nodeAffinity'] : ['volumeMode'];
  return immutableExcept(
    'PersistentVolumeSpec',
    next,
    previous,
    NOT_SOURCES.filter((field) => !fixed.includes(field)),
  );
}

export const persistentVolumeKind: KindDefinition<PersistentVolume> = {
  kind: 'PersistentVolume',
  specDefaults: (spec) => within(fill(spec, VOLUME_DEFAULTS), 'capacity', canonicalList),
  ...specRules<PersistentVolume>(checkVolume, checkVolumeUpdate),
  finerDefaults: (volume) =>
    within(volume, 'spec', (spec) => within(spec, 'hostPath', (source) => fill(source, { type: '' }))),
  initialStatus: (_volume, { now }) => ({ phase: 'Pending', lastPhaseTransitionTime: toTimestamp(now) }),
  prepareForStatusUpdate(next, previous, { now }) {
    const status: Json = fill(next.status ?? {}, { phase: 'Pending' });
    const { phase, lastPhaseTransitionTime: last } = (previous.status ?? {}) as Json;
    const own = status.lastPhaseTransitionTime;
    const time = status.phase === phase ? (own ?? last) : own && own !== last ? own : toTimestamp(now);
    return withFields(next, { status: withFields(status, { lastPhaseTransitionTime: time }) });
  },
  returnedWhenDeleted: true,
  columns: {
    CAPACITY: ({ spec }) => spec.capacity?.storage,
    'ACCESS MODES': ({ spec }) => accessModesCell(spec.accessModes),
    'RECLAIM POLICY': ({ spec }) => spec.persistentVolumeReclaimPolicy,
    STATUS: storageStatus,
    CLAIM: (volume) => claimKeyOf(volume) ?? EMPTY_CELL,
    STORAGECLASS: (volume) => classNameOf(volume) || EMPTY_CELL,
    AGE,
  },
  gaps: [],
};
