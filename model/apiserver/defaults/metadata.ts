import { fieldSet, omitEmpty } from '../edit.ts';

const OMITTED = fieldSet('labels annotations ownerReferences finalizers creationTimestamp generateName');

/** An empty map or list is not stored. */
export function tidyMetadata<T extends object>(metadata: T): T {
  return omitEmpty(metadata, OMITTED);
}
