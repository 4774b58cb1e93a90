// What the expressions of a policy or a webhook see of a request. Upstream: apiserver/pkg/admission/plugin/cel.
import { toCel } from '../../cel/values.ts';
import { fill, within } from '../../objects/edit.ts';
import { apiGroup, type KindInfo, kindOf } from '../../objects/kinds.ts';
import { memoize } from '../../objects/memo.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { encode } from '../../objects/schema/encode.ts';
import { typeOfKind } from '../../objects/schema/types.ts';
import { DEFAULT_ACCOUNT } from '../../objects/tenancy.ts';
import { getObject, type Store } from '../store.ts';
import type { Attempt } from './plugin.ts';

/** With the empty structs that Go writes, and the account that upstream's admission names. */
export const objectInCel = memoize((object: ApiObject): unknown => {
  const kind = kindOf(object);
  const whole =
    kind === 'Pod' ? within(object, 'spec', (spec) => fill(spec, { serviceAccountName: DEFAULT_ACCOUNT })) : object;
  return toCel(encode(whole, typeOfKind(kind), false));
});

function namespaceOf(store: Store, name: string): ApiObject {
  const metadata = { name, labels: { 'kubernetes.io/metadata.name': name } };
  return getObject(store, 'Namespace', name) ?? { apiVersion: 'v1', kind: 'Namespace', metadata };
}

export function requestVariables(
  store: Store,
  { verb, subresource }: Attempt,
  { apiVersion, kind, plural, namespaced }: KindInfo,
  object: ApiObject,
  previous: ApiObject | undefined,
): Record<string, unknown> {
  const served = { group: apiGroup(apiVersion), version: apiVersion.slice(apiVersion.indexOf('/') + 1) };
  const type = { ...served, kind };
  const resource = { ...served, resource: plural };
  const { name, namespace = 'default' } = object.metadata;
  return {
    object: verb === 'delete' ? null : objectInCel(object),
    oldObject: previous ? objectInCel(previous) : null,
    namespaceObject: namespaced ? objectInCel(namespaceOf(store, namespace)) : null,
    request: toCel({
      operation: verb.toUpperCase(),
      kind: type,
      requestKind: type,
      resource,
      requestResource: resource,
      subResource: subresource,
      requestSubResource: subresource,
      name,
      namespace: namespaced ? namespace : undefined,
      dryRun: false,
    }),
  };
}
