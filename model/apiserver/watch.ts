// What a watch with selectors receives. Upstream: apiserver/pkg/storage/cacher/cache_watcher.go.
import { kindOf } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import { zeroOf } from '../objects/schema/decode.ts';
import { typeAt, typeOfKind } from '../objects/schema/types.ts';
import { matchesSelector } from '../objects/selectors.ts';
import type { Filter } from './requests.ts';
import { type Change, listObjects, type Store } from './store.ts';

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
  readonly object: ApiObject;
}

/** The selectable fields that are not named by their paths. */
const RENAMED: Readonly<Record<string, string>> = {
  'Job status.successful': 'status.succeeded',
  'Event source': 'source.component',
};

function fieldValue(object: ApiObject, field: string): string {
  // The scheduler's and the kubelets' selectors are read at every pod write.
  if (field === 'status.phase') return (object as Pod).status?.phase ?? '';
  if (field === 'spec.nodeName') return (object as Pod).spec.nodeName ?? '';
  if (field === 'source' && !fieldValue(object, 'source.component')) return fieldValue(object, 'reportingComponent');
  const path = (RENAMED[`${object.kind} ${field}`] ?? field).split('.');
  let value: unknown = object;
  for (const part of path) value = (value as Record<string, unknown> | undefined)?.[part];
  return String(value ?? zeroOf(path.reduce(typeAt, typeOfKind(kindOf(object)))) ?? '');
}

export function matchesFilter(filter: Filter | undefined, object: ApiObject): boolean {
  if (!filter) return true;
  if (filter.namespace !== undefined && filter.namespace !== object.metadata.namespace) return false;
  if (filter.labelSelector && !matchesSelector(filter.labelSelector, object.metadata.labels)) return false;
  for (const { field, operator, value } of filter.fieldSelector ?? []) {
    if ((fieldValue(object, field) === value) !== (operator === '=')) return false;
  }
  return true;
}

/** The value that a filter requires of a field, if it requires one. */
export function requiredValue(filter: Filter | undefined, field: string): string | undefined {
  return filter?.fieldSelector?.find((term) => term.field === field && term.operator === '=')?.value;
}

/** The stored objects that a filter selects. */
export function selectObjects(store: Store, kind: string, filter: Filter | undefined): ApiObject[] {
  const node = kind === 'Pod' ? requiredValue(filter, 'spec.nodeName') : undefined;
  const objects = listObjects(store, kind, node ? { node } : undefined);
  return filter ? objects.filter((object) => matchesFilter(filter, object)) : objects;
}

/** Entering a selector is ADDED. Leaving it is DELETED, with the previous body and the new resourceVersion. */
export function eventFor({ previous, next, revision }: Change, filter: Filter | undefined): WatchEvent | undefined {
  const matched = previous !== undefined && matchesFilter(filter, previous);
  if (next !== undefined && matchesFilter(filter, next)) return { type: matched ? 'MODIFIED' : 'ADDED', object: next };
  if (!matched) return undefined;
  return {
    type: 'DELETED',
    object: { ...previous, metadata: { ...previous.metadata, resourceVersion: String(revision) } },
  };
}
