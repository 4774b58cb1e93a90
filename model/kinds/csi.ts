// What a storage driver registers, and the attachments that it makes. Upstream: pkg/apis/storage.
import { fill, type Json, withFields } from '../objects/edit.ts';
import type { CSIDriver, CSINode, VolumeAttachment } from '../objects/storage.ts';
import { AGE, EMPTY_CELL } from './columns/cells.ts';
import { gap, type KindDefinition, specRules } from './kind.ts';
import { all, at, type Errors, required } from './validation/errors.ts';
import { immutable, immutableExcept } from './validation/immutable.ts';

function checkAttachment({ attacher, nodeName, source }: VolumeAttachment['spec']): Errors {
  return all(at('attacher', required(attacher)), at('nodeName', required(nodeName)), at('source', required(source)));
}

export const volumeAttachmentKind: KindDefinition<VolumeAttachment> = {
  kind: 'VolumeAttachment',
  ...specRules<VolumeAttachment>(checkAttachment, (next, previous) => immutableExcept(next, previous, [])),
  initialStatus: () => ({ attached: false }),
  needsResourceVersion: true,
  returnedWhenDeleted: true,
  columns: {
    PV: ({ spec }) => spec.source.persistentVolumeName ?? EMPTY_CELL,
    NODE: ({ spec }) => spec.nodeName,
    ATTACHED: ({ status }) => String(status?.attached ?? false),
    AGE,
  },
  gaps: [],
};

const DRIVER_DEFAULTS = {
  attachRequired: true,
  podInfoOnMount: false,
  storageCapacity: false,
  fsGroupPolicy: 'ReadWriteOnceWithFSType',
  volumeLifecycleModes: ['Persistent'],
  requiresRepublish: false,
  seLinuxMount: false,
};

export const csiDriverKind: KindDefinition<CSIDriver> = {
  kind: 'CSIDriver',
  finerDefaults: (driver) => withFields(driver, { spec: fill(driver.spec ?? {}, DRIVER_DEFAULTS) }),
  checkUpdate: ({ spec: next }, { spec: previous }) =>
    at(
      'spec',
      immutable(
        fill<Json>(next ?? {}, DRIVER_DEFAULTS),
        fill<Json>(previous ?? {}, DRIVER_DEFAULTS),
        'attachRequired',
        'volumeLifecycleModes',
      ),
    ),
  needsResourceVersion: true,
  returnedWhenDeleted: true,
  gaps: [gap('spec storageCapacity', true, (tracked) => tracked === true)],
};

export const csiNodeKind: KindDefinition<CSINode> = {
  kind: 'CSINode',
  needsResourceVersion: true,
  returnedWhenDeleted: true,
  gaps: [],
};
