// Whether a scenario needs the volume machinery at all. One that does not pays nothing for it.
import { isKind, podTemplateOf } from '../objects/kinds.ts';
import { memoize } from '../objects/memo.ts';
import { type ApiObject, keyOf } from '../objects/meta.ts';
import { CLAIM, claimKeysOf, isAssumed, VOLUME } from '../objects/storage.ts';
import { allObjects, type Scenario } from './scenario.ts';

export const STORAGE_KINDS: readonly string[] = [CLAIM, VOLUME, 'StorageClass', 'VolumeAttachment'];

export const usesStorage = memoize((scenario: Pick<Scenario, 'objects' | 'operations' | 'controller'>): boolean => {
  if (scenario.controller !== undefined) return true;
  const objects = allObjects(scenario);
  const assumed = new Set(objects.filter((object) => isKind(object, CLAIM) && isAssumed(object)).map(keyOf));
  return objects.some((object: ApiObject) => {
    if (isKind(object, VOLUME)) return true;
    if (isKind(object, CLAIM)) return !isAssumed(object);
    if (isKind(object, 'StatefulSet') && object.spec.volumeClaimTemplates?.length) return true;
    const spec = podTemplateOf(object)?.spec;
    return spec !== undefined && claimKeysOf({ metadata: object.metadata, spec }).some((key) => !assumed.has(key));
  });
});
