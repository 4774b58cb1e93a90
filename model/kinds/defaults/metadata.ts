import { fieldSet, isEmpty, type Json, omitEmpty } from '../../objects/edit.ts';
import type { ApiObject } from '../../objects/meta.ts';

const OMITTED = fieldSet('labels annotations ownerReferences finalizers creationTimestamp generateName');

const isVoid = (value: unknown): boolean => value !== undefined && isEmpty(value);

/** An empty map or list is not stored. */
export function tidyMetadata<T extends object>(metadata: T): T {
  const { labels, annotations, ownerReferences, finalizers, creationTimestamp, generateName } = metadata as Json;
  const untidy =
    isVoid(labels) ||
    isVoid(annotations) ||
    isVoid(ownerReferences) ||
    isVoid(finalizers) ||
    isVoid(creationTimestamp) ||
    isVoid(generateName);
  return untidy ? omitEmpty(metadata, OMITTED) : metadata;
}

export function withSpec<T extends ApiObject>(object: T): T {
  return object.spec ? object : { ...object, spec: {} };
}
