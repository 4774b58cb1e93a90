// One process that stands for every storage driver: it provisions and deletes volumes, and attaches and detaches them.
// It follows the CSI sidecars external-provisioner and external-attacher, over storage that has room and never refuses.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Component, type Controller, type Reconcile, watch } from '../../client/controller.ts';
import { isGone } from '../../client/rewrite.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import { type ApiObject, isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import { type Node, ZONE_LABEL } from '../../objects/node.ts';
import { labelValue, type Requirement } from '../../objects/selectors.ts';
import {
  annotationOf,
  CLAIM,
  classNameOf,
  driverAttaches,
  isAssumed,
  type PersistentVolume,
  type PersistentVolumeClaim,
  StorageAnnotation,
  type StorageClass,
  VOLUME,
  type VolumeAttachment,
  withAnnotation,
} from '../../objects/storage.ts';
import { SECOND } from '../../objects/time.ts';
import { meetsTopology, withClaim } from '../../objects/volume-matching.ts';
import { byPreference, spansZones } from './zones.ts';

export const STORAGE_DRIVER = 'storage-driver';
const PROVISIONER = 'volume-provisioner';

export const storageDriverPolicies = {
  /** Whether a volume's storage, and then its object, are to be deleted. */
  isDisposable: (volume: PersistentVolume): boolean =>
    volume.status?.phase === 'Released' &&
    volume.spec.persistentVolumeReclaimPolicy === 'Delete' &&
    annotationOf(volume, 'provisionedBy') !== undefined,
};
export type StorageDriverPolicies = typeof storageDriverPolicies;

const RETRY = { first: SECOND, longest: 300 * SECOND };
const isSidecars = (finalizer: string): boolean => /^external-(attacher|provisioner)[./]/.test(finalizer);

function* dropFinalizers(object: ApiObject): Reconcile {
  const finalizers = object.metadata.finalizers?.filter((each) => !isSidecars(each));
  const reply = yield* api.update({ ...object, metadata: { ...object.metadata, finalizers } });
  if (!isGone(reply)) orRetry(reply);
}

/** A disk lies in one zone. The zones of nodes that the loader made up tie down nothing. */
function topologyOf(
  sync: Sync<unknown>,
  storageClass: StorageClass | undefined,
  node: Node | undefined,
  preferredZones: readonly string[],
  isShared: boolean,
): Requirement[] {
  const { allowedTopologies: terms = [], provisioner = '' } = storageClass ?? {};
  const term = terms.find((each) => node && meetsTopology(each, node)) ?? terms[0];
  // What many nodes can write at once is a file system, whatever its driver is called.
  const isDisk = !isShared && driverAttaches(provisioner, sync.get('CSIDriver', provisioner));
  const own = (key: string): string | undefined => labelValue(node?.metadata.labels, key);
  if (term) {
    return (term.matchLabelExpressions ?? []).map(({ key, values }) => {
      return { key, operator: 'In', values: isDisk ? [own(key) ?? sync.choose(values)] : values };
    });
  }
  if (!isDisk || !storageClass || spansZones(storageClass) || (node && isAssumed(node))) return [];
  const zone = node || preferredZones.length === 0 ? own(ZONE_LABEL) : sync.choose(preferredZones);
  return zone === undefined ? [] : [{ key: ZONE_LABEL, operator: 'In', values: [zone] }];
}

/** A real one is named after the claim's UID, which would change whenever a trace is shrunk. */
function volumeNameFor({ metadata: { namespace, name } }: PersistentVolumeClaim, attempt = 1): string {
  const stem = (namespace === 'default' ? name : `${namespace}-${name}`).slice(0, 150).replace(/[.-]+$/, '');
  return attempt === 1 ? `pvc-${stem}` : `pvc-${stem}-${attempt}`;
}

function wantsVolume(context: Context<unknown>, claim: PersistentVolumeClaim): boolean {
  if (claim.spec.volumeName || annotationOf(claim, 'provisioner') === undefined) return false;
  const waits = context.get('StorageClass', classNameOf(claim))?.volumeBindingMode === 'WaitForFirstConsumer';
  const isMade = context.get(VOLUME, volumeNameFor(claim))?.spec.claimRef?.uid === uidOf(claim);
  return !isMade && (!waits || annotationOf(claim, 'selectedNode') !== undefined);
}

function* provision(sync: Sync<unknown>, claim: PersistentVolumeClaim, zones: readonly string[]): Reconcile {
  if (!sync.use((context) => wantsVolume(context, claim))) return;
  const selected = annotationOf(claim, 'selectedNode');
  const node = selected === undefined ? undefined : yield* api.get('Node', selected);
  // That tells the scheduler to choose again.
  if (node && isGone(node)) return void orRetry(yield* api.update(withAnnotation(claim, 'selectedNode', undefined)));
  const storageClassName = classNameOf(claim);
  const storageClass = sync.get('StorageClass', storageClassName);
  const matchExpressions = topologyOf(
    sync,
    storageClass,
    node && orRetry(node),
    byPreference(zones, claim.metadata.name),
    claim.spec.volumeMode !== 'Block' && (claim.spec.accessModes ?? []).includes('ReadWriteMany'),
  );
  const provisioner = annotationOf(claim, 'provisioner') ?? '';
  const { accessModes, volumeMode, volumeAttributesClassName, resources } = claim.spec;
  const volume = (name: string): PersistentVolume => ({
    apiVersion: 'v1',
    kind: VOLUME,
    metadata: { name, annotations: { [StorageAnnotation.provisionedBy]: provisioner } },
    spec: {
      accessModes,
      volumeMode,
      volumeAttributesClassName,
      storageClassName,
      capacity: { storage: resources?.requests?.storage ?? 0 },
      claimRef: { namespace: claim.metadata.namespace, name: claim.metadata.name },
      persistentVolumeReclaimPolicy: storageClass?.reclaimPolicy ?? 'Delete',
      // A CSI driver's name has no slash, which an older provisioner's may.
      csi: { driver: provisioner.replaceAll('/', '.'), volumeHandle: name },
      ...(matchExpressions.length > 0 && { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } } }),
    },
  });
  for (let attempt = 1; ; attempt++) {
    const name = volumeNameFor(claim, attempt);
    let reply = yield* api.create(withClaim(volume(name), claim));
    if (!reply.ok && reply.reason === 'AlreadyExists') reply = yield* api.get(VOLUME, name);
    if (orRetry(reply).spec.claimRef?.uid === uidOf(claim)) return;
  }
}

function provisioner({ isDisposable }: StorageDriverPolicies, zones: readonly string[]): Controller {
  // A volume from a dump carries the sidecars' finalizers.
  const isDue = (volume: PersistentVolume | undefined): volume is PersistentVolume =>
    volume !== undefined &&
    (isTerminating(volume)
      ? volume.status?.phase !== 'Bound' && Boolean(volume.metadata.finalizers?.some(isSidecars))
      : isDisposable(volume));
  const claimChanged = (claim: PersistentVolumeClaim, context: Context<unknown>): void => {
    if (wantsVolume(context, claim)) context.enqueueObject(claim);
  };
  const volumeChanged = (volume: PersistentVolume | undefined, context: Context<unknown>): void => {
    if (isDue(volume)) context.enqueueObject(volume);
  };
  return {
    name: PROVISIONER,
    retry: RETRY,
    memory: () => undefined,
    watches: [
      watch(CLAIM, { add: claimChanged, update: (_previous, claim, context) => claimChanged(claim, context) }),
      watch(VOLUME, { add: volumeChanged, update: (_previous, volume, context) => volumeChanged(volume, context) }),
      watch('VolumeAttachment', {
        delete: ({ spec }, context) => volumeChanged(context.get(VOLUME, spec.source.persistentVolumeName), context),
      }),
      watch('StorageClass'),
      watch('CSIDriver'),
    ],
    *sync(key, sync) {
      const claim = sync.get(CLAIM, key);
      const volume = sync.get(VOLUME, key);
      if (claim) return yield* provision(sync, claim, zones);
      if (!isDue(volume)) return;
      if (sync.list('VolumeAttachment').some(({ spec }) => spec.source.persistentVolumeName === key)) return;
      if (isTerminating(volume)) return yield* dropFinalizers(volume);
      const reply = yield* api.delete(volume, { preconditions: { uid: uidOf(volume) } });
      if (!isGone(reply)) orRetry(reply);
    },
  };
}

function attachmentChanged(object: VolumeAttachment, context: Context<unknown>): void {
  if (isTerminating(object) ? object.metadata.finalizers?.some(isSidecars) : !object.status?.attached)
    context.enqueue(keyOf(object));
}

const attacher: Controller = {
  name: 'volume-attacher',
  retry: RETRY,
  memory: () => undefined,
  watches: [
    watch('VolumeAttachment', {
      add: attachmentChanged,
      update(previous, next, context) {
        // Its own finalizer is no news.
        if (uidOf(previous) !== uidOf(next) || isTerminating(next) || previous.status?.attached)
          attachmentChanged(next, context);
      },
    }),
  ],
  *sync(key, sync) {
    let object = sync.get('VolumeAttachment', key);
    if (object && isTerminating(object)) return yield* dropFinalizers(object);
    if (!object || object.status?.attached) return;
    const { finalizers = [] } = object.metadata;
    if (!finalizers.some(isSidecars)) {
      const own = `external-attacher/${object.spec.attacher.replace(/[^a-zA-Z0-9]/g, '-')}`;
      object = orRetry(
        yield* api.update({ ...object, metadata: { ...object.metadata, finalizers: [...finalizers, own] } }),
      );
    }
    orRetry(yield* api.updateStatus({ ...object, status: { attached: true } }));
  },
};

export function storageDriver(policies: StorageDriverPolicies, zones: readonly string[]): Component {
  return { controllers: [provisioner(policies, zones), attacher] };
}
