// Claims, volumes and storage classes. Upstream: pkg/apis/{core,storage}/validation.
import type { Quantity } from '../../objects/quantity.ts';
import { amountOf } from '../../objects/quantity.ts';
import type { PersistentVolume, PersistentVolumeClaim, StorageClass, VolumeAttachment } from '../../objects/storage.ts';
import { requestOf } from '../../objects/volume-matching.ts';
import { all, among, at, each, type Errors, NONE, oneOf, refuse, required } from './errors.ts';
import { immutable, immutableExcept } from './immutable.ts';
import { checkSelector } from './metadata.ts';
import { dnsSubdomain, qualifiedName } from './names.ts';
import { checkNodeTerm } from './scheduling.ts';

function checkTerms({ accessModes = [], volumeMode, storageClassName }: PersistentVolume['spec']): Errors {
  return all(
    refuse(accessModes.length === 0, 'accessModes', 'needs at least one access mode'),
    at(
      'accessModes',
      each(accessModes, (mode) => among(mode, 'ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')),
    ),
    refuse(
      accessModes.includes('ReadWriteOncePod') && new Set(accessModes).size > 1,
      'accessModes',
      'may not have ReadWriteOncePod beside another mode',
    ),
    at('volumeMode', among(volumeMode, 'Filesystem', 'Block')),
    at('storageClassName', dnsSubdomain(storageClassName)),
  );
}

function checkSize(field: string, size: Quantity | undefined): Errors {
  return size === undefined
    ? at(field, required(size))
    : refuse(amountOf('storage', size) <= 0, field, 'must be greater than zero');
}

type DataSource = Readonly<{ apiGroup?: string; kind?: string; name?: string }>;

function checkDataSource(source: DataSource | undefined): Errors {
  if (!source) return NONE;
  const { apiGroup, kind, name } = source;
  return all(
    at('name', required(name)),
    at('kind', required(kind)),
    at('apiGroup', all(kind === 'PersistentVolumeClaim' ? NONE : required(apiGroup), dnsSubdomain(apiGroup))),
  );
}

export function checkClaim(spec: PersistentVolumeClaim['spec']): Errors {
  return all(
    checkTerms(spec),
    checkSize('resources.requests.storage', spec.resources?.requests?.storage),
    at('selector', checkSelector(spec.selector)),
    at('dataSourceRef', checkDataSource((spec as Readonly<{ dataSourceRef?: DataSource }>).dataSourceRef)),
  );
}

export function checkClaimUpdate(
  next: PersistentVolumeClaim['spec'],
  previous: PersistentVolumeClaim['spec'],
  old: PersistentVolumeClaim,
): Errors {
  const mutable = [
    ...(previous.volumeName ? [] : ['volumeName']),
    ...(previous.storageClassName === undefined ? ['storageClassName'] : []),
    ...(old.status?.phase === 'Bound' ? ['resources', 'volumeAttributesClassName'] : []),
  ];
  const size = requestOf({ ...old, spec: next });
  const shrinks = size < requestOf(old) && size <= amountOf('storage', old.status?.capacity?.storage);
  return all(
    immutableExcept(next, previous, mutable),
    refuse(shrinks, 'resources.requests.storage', 'can not be less than status.capacity'),
  );
}

const NOT_SOURCES = `accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy
  storageClassName volumeAttributesClassName volumeMode`.split(/\s+/);

const NEEDED_IN_SOURCE = {
  csi: ['driver', 'volumeHandle'],
  hostPath: ['path'],
  local: ['path'],
  nfs: ['server', 'path'],
};

function checkSource([source, fields]: [string, unknown]): Errors {
  const needed = NEEDED_IN_SOURCE[source as keyof typeof NEEDED_IN_SOURCE] ?? [];
  return all(...needed.map((field) => at([source, field], required((fields as Record<string, unknown>)[field]))));
}

export function checkVolume(spec: PersistentVolume['spec']): Errors {
  const { csi, nodeAffinity } = spec;
  const sources = Object.entries(spec).filter(([field, value]) => value !== undefined && !NOT_SOURCES.includes(field));
  return all(
    checkTerms(spec),
    checkSize('capacity.storage', spec.capacity?.storage),
    at('persistentVolumeReclaimPolicy', oneOf(spec.persistentVolumeReclaimPolicy, 'Retain', 'Delete', 'Recycle')),
    refuse(sources.length !== 1, [], 'must have exactly one volume source, such as csi, nfs or hostPath'),
    ...sources.map(checkSource),
    at('csi.driver', dnsSubdomain(csi?.driver?.toLowerCase())),
    at(
      'nodeAffinity.required.nodeSelectorTerms',
      each(nodeAffinity?.required?.nodeSelectorTerms, (term) => checkNodeTerm(term, true)),
    ),
    refuse('local' in spec && !nodeAffinity, 'nodeAffinity', 'is required for a local volume'),
    refuse(
      nodeAffinity && !nodeAffinity.required?.nodeSelectorTerms?.length,
      'nodeAffinity.required.nodeSelectorTerms',
      'needs at least one term',
    ),
  );
}

export function checkVolumeUpdate(next: PersistentVolume['spec'], previous: PersistentVolume['spec']): Errors {
  const fixed = previous.nodeAffinity ? ['volumeMode', 'nodeAffinity'] : ['volumeMode'];
  return immutableExcept(
    next,
    previous,
    NOT_SOURCES.filter((field) => !fixed.includes(field)),
  );
}

export function checkStorageClass(storageClass: StorageClass): Errors {
  const { provisioner, reclaimPolicy, volumeBindingMode, allowedTopologies } = storageClass;
  const terms = each(allowedTopologies, ({ matchLabelExpressions }) =>
    at(
      'matchLabelExpressions',
      !matchLabelExpressions?.length
        ? required(undefined)
        : each(matchLabelExpressions, ({ key, values }) =>
            all(at('key', qualifiedName(key)), refuse(!values?.length, 'values', 'needs at least one value')),
          ),
    ),
  );
  return all(
    at('provisioner', provisioner ? qualifiedName(provisioner.toLowerCase()) : required(provisioner)),
    at('reclaimPolicy', oneOf(reclaimPolicy, 'Delete', 'Retain')),
    at('volumeBindingMode', among(volumeBindingMode, 'Immediate', 'WaitForFirstConsumer')),
    at('allowedTopologies', terms),
  );
}

export function checkStorageClassUpdate(next: StorageClass, previous: StorageClass): Errors {
  const fixed = immutable(next, previous, 'provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode');
  return all(checkStorageClass(next), fixed);
}

export function checkAttachment({ attacher, nodeName, source }: VolumeAttachment['spec']): Errors {
  return all(at('attacher', required(attacher)), at('nodeName', required(nodeName)), at('source', required(source)));
}
