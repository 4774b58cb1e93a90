// Claims, volumes and their attachments. What every claim goes through shows only if the finding concerns it.
import { series } from '../../invariants/wording.ts';
import { isKind } from '../../model/objects/kinds.ts';
import { type ApiObject, isTerminating } from '../../model/objects/meta.ts';
import {
  annotationOf,
  CLAIM,
  type PersistentVolume,
  type PersistentVolumeClaim,
  VOLUME,
  type VolumeAttachment,
} from '../../model/objects/storage.ts';
import { nameOf, nameOfId, type News, Weight, type Wording } from './remark.ts';

const news = (did: string, seen: string, weight: Weight = Weight.routine): News => ({ did, seen, weight });

function claimNews(previous: PersistentVolumeClaim | undefined, next: PersistentVolumeClaim): News | undefined {
  const name = nameOf(next);
  if (!previous) return news(`creates ${name}`, `the new ${name}`, Weight.minor);
  const { volumeName, storageClassName } = next.spec;
  if (volumeName !== previous.spec.volumeName)
    return news(`binds ${name} to ${volumeName}`, `${name} bound to ${volumeName}`, Weight.minor);
  if (storageClassName !== previous.spec.storageClassName)
    return news(`gives ${name} the class ${storageClassName}`, `the class of ${name}`, Weight.minor);
  const phase = next.status?.phase;
  if (phase !== previous.status?.phase)
    return news(`marks ${name} ${phase}`, `${name} ${phase}`, phase === 'Lost' ? Weight.key : Weight.routine);
  const node = annotationOf(next, 'selectedNode');
  if (node !== annotationOf(previous, 'selectedNode')) {
    return node === undefined
      ? news(`asks for another node for ${name}`, `${name} without its node`, Weight.notable)
      : news(`selects ${node} for ${name}`, `${node} selected for ${name}`, Weight.minor);
  }
  if (annotationOf(next, 'provisioner') === annotationOf(previous, 'provisioner')) return undefined;
  return news(`asks for a volume for ${name}`, `${name} waiting for a volume`);
}

function volumeNews(previous: PersistentVolume | undefined, next: PersistentVolume): News | undefined {
  const name = nameOf(next);
  const claim = next.spec.claimRef?.name;
  if (!previous)
    return annotationOf(next, 'provisionedBy') ? news(`provisions ${name} for ${claim}`, `the new ${name}`) : undefined;
  if (next.spec.claimRef?.uid !== previous.spec.claimRef?.uid) {
    return next.spec.claimRef?.uid
      ? news(`reserves ${name} for ${claim}`, `${name} reserved for ${claim}`, Weight.minor)
      : news(`frees ${name}`, `${name} freed`, Weight.notable);
  }
  const phase = next.status?.phase;
  if (phase === previous.status?.phase) return undefined;
  return news(
    `marks ${name} ${phase}`,
    `${name} ${phase}`,
    phase === 'Released' || phase === 'Failed' ? Weight.minor : Weight.routine,
  );
}

function attachmentNews(previous: VolumeAttachment | undefined, next: VolumeAttachment | undefined): News {
  const { nodeName: node, source } = (next ?? (previous as VolumeAttachment)).spec;
  const volume = `volume ${source.persistentVolumeName}`;
  if (!next) return news(`detaches ${volume} from ${node}`, `${volume} detached from ${node}`, Weight.minor);
  if (isTerminating(next)) return news(`asks to detach ${volume} from ${node}`, `${volume} wanted off ${node}`);
  if (next.status?.attached)
    return news(`attaches ${volume} to ${node}`, `${volume} attached to ${node}`, Weight.minor);
  const verb = previous ? 'begins' : 'asks';
  return news(`${verb} to attach ${volume} to ${node}`, `${volume} wanted on ${node}`);
}

/** Nothing for another kind, or for a change that all kinds share. */
export function storageNews(previous: ApiObject | undefined, next: ApiObject | undefined): News | undefined {
  const object = (next ?? previous) as ApiObject;
  if (isKind(object, 'VolumeAttachment'))
    return attachmentNews(previous as VolumeAttachment | undefined, next as VolumeAttachment | undefined);
  if (next && isKind(next, CLAIM)) return claimNews(previous as PersistentVolumeClaim | undefined, next);
  if (!isKind(object, VOLUME)) return undefined;
  if (next && !isTerminating(next)) return volumeNews(previous as PersistentVolume | undefined, object);
  const name = nameOf(object);
  return object.status?.phase === 'Released' ? news(`deletes ${name}`, `${name} deleted`, Weight.minor) : undefined;
}

export const volumeWording: Wording = {
  'multi-attach': ({ volume, node, heldBy, pods }) => ({
    text:
      `cannot attach volume ${volume.metadata.name} to ${node} for ${series(pods.map((pod) => nameOfId(`Pod/${pod}`)))}: ` +
      `it is ${volume.spec.accessModes?.join(', ')} and attached to ${heldBy} (Multi-Attach error)`,
    weight: Weight.notable,
    about: [`${VOLUME}/${volume.metadata.name}`, ...pods.map((pod) => `Pod/${pod}`)],
  }),
  'force-detach': ({ volume, node, why }) => ({
    text: `stops waiting for ${node} to unmount volume ${volume}, as ${why === 'timeout' ? '6 minutes have passed and it is not ready' : 'it is out of service'}`,
    weight: Weight.key,
    about: [`${VOLUME}/${volume}`, `Node/${node}`],
  }),
};
