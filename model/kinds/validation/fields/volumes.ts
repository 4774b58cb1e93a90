// The finer rules of volumes, in a pod and as PersistentVolumes. Upstream: pkg/apis/core/validation.
import type { Json } from '../../../objects/edit.ts';
import { all, among, at, distinct, each, type Errors, fail, inRange, NONE, refuse } from '../errors.ts';
import { dnsLabel, dnsSubdomain, stated } from '../names.ts';
import {
  atMostBytes,
  between,
  driverName,
  exactlyOne,
  matching,
  needs,
  noBacksteps,
  notNegative,
  relativePath,
  type Rule,
} from './rule.ts';

export type Mount = Readonly<{
  name?: string;
  mountPath?: string;
  mountPropagation?: string;
  subPath?: string;
  subPathExpr?: string;
  readOnly?: boolean;
  recursiveReadOnly?: string;
}>;

function checkMount({
  subPath,
  subPathExpr,
  readOnly,
  recursiveReadOnly = 'Disabled',
  mountPropagation = 'None',
}: Mount): Errors {
  return all(
    refuse(!!subPath && !!subPathExpr, 'subPathExpr', 'may not be set beside subPath'),
    at('recursiveReadOnly', among(recursiveReadOnly, 'Disabled', 'IfPossible', 'Enabled')),
    refuse(
      recursiveReadOnly !== 'Disabled' && (!readOnly || mountPropagation !== 'None'),
      'recursiveReadOnly',
      'needs readOnly, and no mountPropagation',
    ),
  );
}

const filePath = (path: string): Errors =>
  path.startsWith('..') ? fail(`must not start with '..'`) : relativePath(path);

const checkFileField = ({ fieldRef }: Json): Errors =>
  fieldRef === undefined
    ? NONE
    : at(
        'fieldRef.fieldPath',
        matching(
          /^metadata\.(name|namespace|uid|(labels|annotations)(\['.+'\])?)$/,
          'be a field of the metadata',
        )(String((fieldRef as Json).fieldPath)),
      );

type Projected = Readonly<{ items?: readonly Readonly<{ path?: string }>[] }>;

function checkProjectedPaths({
  sources,
}: Readonly<{ sources?: readonly Readonly<Record<string, Projected>>[] }>): Errors {
  const once = distinct('path');
  const checkSource = (source: Readonly<Record<string, Projected>>): Errors =>
    all(...Object.values(source).flatMap(({ items = [] }) => items.map(({ path }) => once(path))));
  return at('sources', each(sources, checkSource));
}

/** The places of a storage vendor's source, in a pod and in a PersistentVolume. */
const ofBoth = (vendor: string, field = ''): string =>
  `${vendor}VolumeSource${field} ${vendor}PersistentVolumeSource${field}`;

const CSI_SECRETS = ['controllerPublish', 'controllerExpand', 'nodePublish', 'nodeExpand']
  .map((use) => `CSIPersistentVolumeSource.${use}SecretRef`)
  .join(' ');

export const VOLUME_RULES: readonly Rule[] = [
  [checkMount, 'VolumeMount'],
  [needs('name', 'devicePath'), 'VolumeDevice'],
  [noBacksteps, 'VolumeDevice.devicePath HostPathVolumeSource.path LocalVolumeSource.path'],
  [notNegative, 'EmptyDirVolumeSource.sizeLimit'],
  [
    (mode: number) =>
      inRange(mode, 0, 0o777).length > 0 ? fail(`must be from 0 to 511, which is 0777 in octal, not ${mode}`) : NONE,
    `KeyToPath.mode DownwardAPIVolumeFile.mode ConfigMapVolumeSource.defaultMode SecretVolumeSource.defaultMode
      DownwardAPIVolumeSource.defaultMode ProjectedVolumeSource.defaultMode`,
  ],
  [needs('key', 'path'), 'KeyToPath'],
  [needs('path'), 'DownwardAPIVolumeFile ServiceAccountTokenProjection'],
  [filePath, 'KeyToPath.path DownwardAPIVolumeFile.path ServiceAccountTokenProjection.path'],
  [exactlyOne('fieldRef', 'resourceFieldRef'), 'DownwardAPIVolumeFile'],
  [checkFileField, 'DownwardAPIVolumeFile'],
  [(sources: Json) => refuse(Object.keys(sources).length > 1, [], 'may hold only one source'), 'VolumeProjection'],
  [between(600, 2 ** 32), 'ServiceAccountTokenProjection.expirationSeconds'],
  [needs('volumeClaimTemplate'), 'EphemeralVolumeSource'],
  [needs('server', 'path'), 'NFSVolumeSource'],
  [matching(/^\//, 'be an absolute path'), 'NFSVolumeSource.path'],
  [checkProjectedPaths, 'ProjectedVolumeSource'],
  [needs('containerName'), 'DownwardAPIVolumeFile.resourceFieldRef'],
  [relativePath, 'VolumeMount.subPath VolumeMount.subPathExpr GitRepoVolumeSource.directory'],
  [needs('path'), 'HostPathVolumeSource LocalVolumeSource'],
  [needs('repository'), 'GitRepoVolumeSource'],

  [driverName, ofBoth('CSI', '.driver')],
  [needs('driver', 'volumeHandle'), 'CSIPersistentVolumeSource'],
  [
    needs('name', 'namespace'),
    `${CSI_SECRETS} CinderPersistentVolumeSource.secretRef StorageOSPersistentVolumeSource.secretRef`,
  ],
  [
    ({ name, namespace }: Json) =>
      all(at('name', dnsSubdomain(name as string)), at('namespace', dnsLabel(namespace as string))),
    `${CSI_SECRETS} CSIVolumeSource.nodePublishSecretRef`,
  ],
  [needs('name'), 'CSIVolumeSource.nodePublishSecretRef CinderVolumeSource.secretRef StorageOSVolumeSource.secretRef'],

  [needs('volumeID'), `AWSElasticBlockStoreVolumeSource PortworxVolumeSource ${ofBoth('Cinder')}`],
  [
    between(0, 255),
    `AWSElasticBlockStoreVolumeSource.partition GCEPersistentDiskVolumeSource.partition FCVolumeSource.lun ${ofBoth('ISCSI', '.lun')}`,
  ],
  [needs('pdName'), 'GCEPersistentDiskVolumeSource'],
  [needs('diskName', 'diskURI'), 'AzureDiskVolumeSource'],
  [
    ({ kind, diskURI }: Json) =>
      at(
        'diskURI',
        (kind === 'Managed'
          ? matching(/^\/subscriptions\//, 'begin with /subscriptions/')
          : matching(/^https:\/\//, 'begin with https://'))(String(diskURI)),
      ),
    'AzureDiskVolumeSource',
  ],
  [needs('secretName', 'shareName'), ofBoth('AzureFile')],
  [needs('monitors'), ofBoth('CephFS')],
  [needs('monitors', 'image'), ofBoth('RBD')],
  [exactlyOne('targetWWNs', 'wwids'), 'FCVolumeSource'],
  [(source: Json) => (source.targetWWNs ? needs('lun')(source) : NONE), 'FCVolumeSource'],
  [needs('driver'), ofBoth('Flex')],
  [exactlyOne('datasetName', 'datasetUUID'), 'FlockerVolumeSource'],
  [matching(/^[^/]*$/, "not hold '/'"), 'FlockerVolumeSource.datasetName'],
  [needs('endpoints', 'path'), ofBoth('Glusterfs')],
  [needs('targetPortal', 'iqn'), ofBoth('ISCSI')],
  [
    matching(/^(iqn|eui|naa)/, 'begin with iqn, eui or naa'),
    `${ofBoth('ISCSI', '.iqn')} ${ofBoth('ISCSI', '.initiatorName')}`,
  ],
  [needs('pdID'), 'PhotonPersistentDiskVolumeSource'],
  [needs('registry', 'volume'), 'QuobyteVolumeSource'],
  [atMostBytes(64), 'QuobyteVolumeSource.tenant'],
  [matching(/^[^,]*:[^,]*(,[^,]*:[^,]*)*$/, 'be pairs of host and port'), 'QuobyteVolumeSource.registry'],
  [needs('gateway', 'system', 'volumeName'), ofBoth('ScaleIO')],
  [needs('volumeName'), ofBoth('StorageOS')],
  [stated(dnsLabel), `${ofBoth('StorageOS', '.volumeName')} ${ofBoth('StorageOS', '.volumeNamespace')}`],
  [needs('volumePath'), 'VsphereVirtualDiskVolumeSource'],
];
