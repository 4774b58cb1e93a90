import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { ATTACH_DETACH } from '../../model/controllers/volume/attach-detach.ts';
import { needsVolumesOn } from '../../model/controllers/volume/attachments.ts';
import { usesStorage } from '../../model/environment/storage.ts';
import { idOf } from '../../model/objects/kinds.ts';
import type { Node } from '../../model/objects/node.ts';
import {
  allowsMultiAttach,
  attachedNameOf,
  claimKeyOf,
  claimKeysOf,
  VOLUME,
  type VolumeAttachment,
} from '../../model/objects/storage.ts';
import type { Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';

/** The state is the nodes to which the driver has attached each volume. */
export const volumeAttachedOnce: Property<Map<string, Set<string>>> = {
  id: 'volume-attached-once',
  summary: 'No single-attach volume is attached to two nodes, and at rest none is attached where no pod needs it.',
  explanation:
    'A volume is single-attach unless its access modes include ReadWriteMany or ReadOnlyMany. It counts as attached ' +
    'from when the driver says so until its VolumeAttachment is gone. One that its node still reports in use may stay.',
  remedy:
    'The attach-detach controller must finish detaching a volume before it attaches it elsewhere, and detach what no pod needs.',
  applies: usesStorage,
  state: () => new Map(),
  on: {
    write({ change }, { world, state, exercised }) {
      if (change.kind !== 'VolumeAttachment') return undefined;
      const { spec, status } = (change.next ?? change.previous) as VolumeAttachment;
      const name = spec.source.persistentVolumeName ?? '';
      const nodes = state.get(name) ?? new Set<string>();
      state.set(name, nodes);
      if (!change.next || !status?.attached) return void nodes.delete(spec.nodeName);
      const volume = getObject(world.store, VOLUME, name);
      nodes.add(spec.nodeName);
      if (!volume || allowsMultiAttach(volume)) return undefined;
      exercised();
      if (nodes.size === 1) return undefined;
      return {
        cause: 'two-nodes',
        message: `${describeId(idOf(volume))} is ${volume.spec.accessModes?.join(', ')}, yet attached to ${[...nodes].join(' and ')}.`,
        involved: [idOf(volume), ...[...nodes].map((node) => `Node/${node}`)],
      };
    },
  },
  atRest({ world: { store, workQueues } }) {
    if (!workQueues.has(ATTACH_DETACH)) return undefined;
    return listObjects(store, 'VolumeAttachment').flatMap((attachment): Violation | [] => {
      const { nodeName, source, attacher } = attachment.spec;
      const volume = getObject(store, VOLUME, source.persistentVolumeName);
      const name = volume && attachedNameOf(volume, getObject(store, 'CSIDriver', attacher));
      const node: Node | undefined = getObject(store, 'Node', nodeName);
      if (!name || !node || node.status?.volumesInUse?.includes(name)) return [];
      const pods = listObjects(store, 'Pod', { node: nodeName });
      if (pods.some((pod) => needsVolumesOn(pod) && claimKeysOf(pod).includes(claimKeyOf(volume) ?? ''))) return [];
      const message = `${describeId(idOf(volume))} stays attached to ${nodeName}, where no pod needs it.`;
      return { cause: 'never-detached', message, involved: [idOf(volume), idOf(attachment), `Node/${nodeName}`] };
    });
  },
};
