// What a storage driver registers, and the attachments that it makes. Upstream: pkg/apis/storage.
import type { CSIDriver, CSINode, VolumeAttachment } from '../objects/storage.ts';
import { AGE, EMPTY_CELL } from './columns/cells.ts';
import { gap, type KindDefinition, specRules } from './kind.ts';
import { all, at, type Errors, required } from './validation/errors.ts';

function checkAttachment({ attacher, nodeName, source }: VolumeAttachment['spec']): Errors {
  return all(at('attacher', required(attacher)), at('nodeName', required(nodeName)), at('source', required(source)));
}

export const volumeAttachmentKind: KindDefinition<VolumeAttachment> = {
  kind: 'VolumeAttachment',
  ...specRules<VolumeAttachment>(checkAttachment),
  initialStatus: () => ({ attached: false }),
  returnedWhenDeleted: true,
  columns: {
    PV: ({ spec }) => spec.source.persistentVolumeName ?? EMPTY_CELL,
    NODE: ({ spec }) => spec.nodeName,
    ATTACHED: ({ status }) => String(status?.attached ?? false),
    AGE,
  },
  gaps: [],
};

export const csiDriverKind: KindDefinition<CSIDriver> = {
  kind: 'CSIDriver',
  returnedWhenDeleted: true,
  gaps: [gap('spec storageCapacity', true, (tracked) => tracked === true)],
};

export const csiNodeKind: KindDefinition<CSINode> = {
  kind: 'CSINode',
  returnedWhenDeleted: true,
  gaps: [],
};
