// Drops what the server would ignore, and bulk that the model never reads.
import { LAST_APPLIED } from '../../model/environment/operations/apply.ts';
import { isKind } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';

const BULK = ['managedFields', 'selfLink'];
const SET_BY_SERVER = [
  ...['uid', 'resourceVersion', 'generation'],
  ...['creationTimestamp', 'deletionTimestamp', 'deletionGracePeriodSeconds'],
];

function without<T extends object>(fields: T, dropped: readonly string[]): T {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !dropped.includes(key))) as T;
}

export function trim(object: ApiObject, restores: boolean): ApiObject {
  const dumped = restores && !!object.metadata.uid;
  let metadata = without(object.metadata, dumped ? BULK : [...BULK, ...SET_BY_SERVER]);
  // A later apply merges with what a dump says was last applied.
  if (metadata.annotations && !dumped)
    metadata = { ...metadata, annotations: without(metadata.annotations, [LAST_APPLIED]) };
  // A Node's status describes its machine, so it counts even when written by hand.
  if (isKind(object, 'Node') && object.status)
    return { ...object, metadata, status: without(object.status, ['images']) };
  return without({ ...object, metadata }, dumped ? [] : ['status']);
}
