// What the API server fills in, and leaves out, when it decodes an object.
import { isRecord } from '../../objects/edit.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { withParts } from '../../objects/shapes.ts';
import { kindDefinitions } from '../index.ts';
import { tidyMetadata } from './metadata.ts';

/**
 * Idempotent, and returns `object` itself when nothing is missing. Parts that it shares with `stored`, an object
 * that has its defaults, are not looked at.
 */
export function withDefaults<T extends ApiObject>(kind: string, object: T, stored?: ApiObject): T {
  const definition = kindDefinitions.get(kind);
  let { metadata, spec, status } = object;
  if (metadata !== stored?.metadata) metadata = tidyMetadata(metadata);
  if (spec !== stored?.spec && isRecord(spec)) spec = definition?.specDefaults?.(spec) ?? spec;
  if (status !== stored?.status && isRecord(status)) status = definition?.statusDefaults?.(status) ?? status;
  const same = metadata === object.metadata && spec === object.spec && status === object.status;
  const result = same ? object : withParts(kind, object, metadata, spec, status);
  return (definition?.defaults?.(result) ?? result) as T;
}
