// What is compared of claims, volumes and attachments.
import { listObjects, type Store } from '../../model/apiserver/store.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { usesStorage } from '../../model/environment/storage.ts';
import { type ApiObject, isTerminating, keyOf } from '../../model/objects/meta.ts';
import { annotationOf, CLAIM, claimKeyOf, isAssumed, VOLUME } from '../../model/objects/storage.ts';

type Entry = [name: string, object: ApiObject, fields: Record<string, unknown>];

function entry(object: ApiObject, fields: Entry[2], name = keyOf(object).replace(/^default\//, '')): Entry {
  const finalizers = object.metadata.finalizers?.toSorted().join(',');
  return [`${object.kind}/${name}`, object, { ...fields, finalizers, terminating: isTerminating(object) }];
}

export function storageState(store: Store, scenario: Scenario): Entry[] {
  // Only the real cluster binds an assumed claim, to a stand-in.
  const claims = listObjects(store, CLAIM).map((claim): Entry => {
    const fields = {
      phase: claim.status?.phase,
      volume: claim.spec.volumeName,
      class: claim.spec.storageClassName,
      capacity: claim.status?.capacity?.storage,
      boundByController: annotationOf(claim, 'boundByController'),
      provisioner: annotationOf(claim, 'provisioner'),
      selectedNode: annotationOf(claim, 'selectedNode'),
    };
    const found = entry(claim, fields);
    return isAssumed(claim) ? [found[0], claim, {}] : found;
  });
  if (!usesStorage(scenario)) return claims;
  const assumed = new Set(listObjects(store, CLAIM).filter(isAssumed).map(keyOf));
  const volumes = listObjects(store, VOLUME)
    .filter((volume) => !assumed.has(claimKeyOf(volume) ?? ''))
    .map((volume) =>
      entry(volume, {
        phase: volume.status?.phase,
        claim: claimKeyOf(volume),
        boundByController: annotationOf(volume, 'boundByController'),
      }),
    );
  const attachments = listObjects(store, 'VolumeAttachment').map((attachment) => {
    const { source, nodeName } = attachment.spec;
    return entry(attachment, { attached: attachment.status?.attached }, `${source.persistentVolumeName}@${nodeName}`);
  });
  const nodes = listObjects(store, 'Node').flatMap((node): Entry[] => {
    const { volumesAttached = [], volumesInUse = [] } = node.status ?? {};
    const fields = {
      attached: volumesAttached
        .map(({ name }) => name)
        .sort()
        .join(),
      inUse: volumesInUse.join(),
    };
    const bare = { ...node, metadata: { name: node.metadata.name } };
    return fields.attached || fields.inUse ? [[`volumes of Node/${keyOf(node)}`, bare, fields]] : [];
  });
  return [...claims, ...volumes, ...attachments, ...nodes];
}
