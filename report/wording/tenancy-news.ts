// What a change to a quota or a namespace means.
import { isKind } from '../../model/objects/kinds.ts';
import { type ApiObject, isTerminating } from '../../model/objects/meta.ts';
import type { ResourceQuota } from '../../model/objects/tenancy.ts';
import { nameOf, type News, Weight } from './remark.ts';

export function tenancyNews(previous: ApiObject | undefined, next: ApiObject | undefined): News | undefined {
  if (!previous) return undefined;
  const name = nameOf(previous);
  if (isKind(previous, 'Namespace') && isTerminating(previous) && !next)
    return { did: `lets ${name} go`, seen: `${name} gone`, weight: Weight.notable };
  if (!next || !isKind(next, 'ResourceQuota')) return undefined;
  const { hard = {}, used = {} } = next.status ?? {};
  const before = (previous as ResourceQuota).status?.used;
  const changed = Object.keys(used).filter((resource) => used[resource] !== before?.[resource]);
  if (changed.length === 0) return undefined;
  const state = `${changed.map((resource) => `${resource} ${used[resource]}/${hard[resource]}`).join(', ')}`;
  return { did: `records ${state} as used in ${name}`, seen: `${name} at ${state}`, weight: Weight.minor };
}
