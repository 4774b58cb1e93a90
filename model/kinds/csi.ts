// What a storage driver registers, and the attachments that it makes. Upstream: pkg/apis/storage.
import { fieldSet, type Json, omitEmpty } from '../objects/edit.ts';
import type { CSIDriver, CSINode, VolumeAttachment } from '../objects/storage.ts';
import { AGE, EMPTY_CELL } from './columns/cells.ts';
import { gap, type KindDefinition, specRules } from './kind.ts';
import { all, at, each, type Errors, refuse, required } from './validation/errors.ts';
import { immutable, immutableExcept, isSame } from './validation/immutable.ts';

function checkAttachment({ attacher, nodeName, source }: VolumeAttachment['spec']): Errors {
  return all(at('attacher', required(attacher)), at('nodeName', required(nodeName)), at('source', required(source)));
}

export const volumeAttachmentKind: KindDefinition<VolumeAttachment> = {
  kind: 'VolumeAttachment',
  ...specRules<VolumeAttachment>(checkAttachment, (next, previous) =>
    immutableExcept('VolumeAttachmentSpec', next, previous, []),
  ),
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

function specOf({ spec }: CSIDriver): Json {
  return { ...DRIVER_DEFAULTS, ...omitEmpty(spec ?? {}, fieldSet('volumeLifecycleModes')) };
}

export const csiDriverKind: KindDefinition<CSIDriver> = {
  kind: 'CSIDriver',
  finerDefaults: (driver) => ({ ...driver, spec: specOf(driver) }),
  checkUpdate: (next, previous) =>
    at('spec', immutable('CSIDriverSpec', specOf(next), specOf(previous), 'attachRequired', 'volumeLifecycleModes')),
  isNewGeneration: (next, previous) => !isSame('CSIDriverSpec', specOf(next), specOf(previous)),
  countsFromFirstChange: true,
  needsResourceVersion: true,
  returnedWhenDeleted: true,
  gaps: [gap('spec storageCapacity', true, (tracked) => tracked === true)],
};

/** A driver can come and go, but not change. */
function checkDrivers({ spec }: CSINode, previous: CSINode | undefined): Errors {
  const checkDriver = (driver: Readonly<{ name: string }>): Errors => {
    const old = previous?.spec?.drivers?.find(({ name }) => name === driver.name);
    return refuse(old && !isSame('CSINodeDriver', driver, old), [], 'field is immutable');
  };
  return at('spec.drivers', each(spec?.drivers, checkDriver));
}

export const csiNodeKind: KindDefinition<CSINode> = {
  kind: 'CSINode',
  checkFiner: checkDrivers,
  needsResourceVersion: true,
  returnedWhenDeleted: true,
  gaps: [],
};
