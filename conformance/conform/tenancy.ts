// What is compared of namespaces, quotas, accounts and tokens.
import { TTL_ANNOTATION, ttlOf } from '../../model/controllers/ttl.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { isKind } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import type { Amounts } from '../../model/objects/quantity.ts';
import { podLimits, quotaAmounts } from '../../model/objects/quota.ts';
import { podRequests } from '../../model/objects/resources.ts';
import { ACCOUNT_UID, isAccountToken } from '../../model/objects/secret.ts';
import { DEFAULT_ACCOUNT } from '../../model/objects/tenancy.ts';

type Fields = Record<string, unknown>;

const prefixed = (prefix: string, amounts: Amounts): Fields =>
  Object.fromEntries(Object.entries(amounts).map(([name, amount]) => [`${prefix}:${name}`, String(amount)]));

/** The account that a controller gives to a namespace of the input. */
export function isDefaultAccount(object: ApiObject, ids: ReadonlySet<string>): boolean {
  const { name, namespace } = object.metadata;
  return isKind(object, 'ServiceAccount') && name === DEFAULT_ACCOUNT && ids.has(`Namespace/${namespace}`);
}

export function tenancyFields(object: ApiObject, { objects, operations }: Scenario): Fields {
  if (isKind(object, 'Pod') && objects.some(({ kind }) => kind === 'LimitRange'))
    return { ...prefixed('requests', podRequests(object.spec)), ...prefixed('limits', podLimits(object.spec)) };
  if (isKind(object, 'Node') && operations.some(({ line }) => line.includes(TTL_ANNOTATION)))
    return { ttl: ttlOf(object) };
  if (isKind(object, 'ResourceQuota')) {
    const { hard = {}, used = {} } = object.status ?? {};
    return { ...prefixed('hard', quotaAmounts(hard)), ...prefixed('used', quotaAmounts(used)) };
  }
  if (isKind(object, 'Namespace')) {
    const { phase, conditions = [] } = object.status ?? {};
    const reasons = conditions.map(({ type, status, reason }): [string, string] => [type, `${status}:${reason}`]);
    return { phase, finalizers: object.spec?.finalizers?.join(','), ...Object.fromEntries(reasons) };
  }
  if (isAccountToken(object))
    return { token: !!object.data?.token, accountUid: !!object.metadata.annotations?.[ACCOUNT_UID] };
  if (object.kind !== 'ConfigMap') return {};
  const keys = Object.keys((object as { data?: object }).data ?? {});
  return {
    signatures: keys
      .filter((key) => key.startsWith('jws-'))
      .sort()
      .join(','),
  };
}
