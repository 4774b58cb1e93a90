// Charges a new object to the quotas of its namespace, in writes of their own that come before the object's.
// Upstream: apiserver/pkg/admission/plugin/resourcequota/controller.go. It reads the store, so its write never conflicts.
import type { KindInfo } from '../../objects/kinds.ts';
import { type ApiObject, keyOf } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { countsFor, covers, formatQuota, quotaAmounts, quotaList, usageOf } from '../../objects/quota.ts';
import type { ResourceQuota } from '../../objects/tenancy.ts';
import { servedKind } from '../served-kinds.ts';
import { atVersion } from '../../objects/shapes.ts';
import { commit, listObjects, nextResourceVersion } from '../store.ts';
import { type AdmissionPlugin, deny } from './plugin.ts';

/** The kinds whose use an update can raise. */
const GROWING = ['Pod', 'Service', 'PersistentVolumeClaim'];

/** A quota on CPU or memory makes every container state it, unless the pod does. */
function unstated({ spec }: Pod, resources: readonly string[]): string[] {
  if (spec.resources?.requests ?? spec.resources?.limits) return [];
  const containers = [...spec.containers, ...(spec.initContainers ?? [])];
  return resources.toSorted().flatMap((resource) => {
    const [, part, name] = /^(?:(requests|limits)\.)?(cpu|memory)$/.exec(resource) ?? [];
    if (!name) return [];
    const silent = containers.filter(
      (each) => each.resources?.[part === 'limits' ? part : 'requests']?.[name] === undefined,
    );
    return silent.length > 0 ? `${resource} for: ${silent.map((each) => each.name).join(',')}` : [];
  });
}

/** The quota as the write leaves it, or why it refuses. */
function charged(
  quota: ResourceQuota,
  info: KindInfo,
  object: ApiObject,
  previous: ApiObject | undefined,
  now: number,
): ResourceQuota | string {
  const { hard, used } = quota.status ?? {};
  if (!hard || !covers(quota, object)) return quota;
  const resources = Object.keys(hard).filter((name) => countsFor(info, name));
  const { name } = quota.metadata;
  const missing = info.kind === 'Pod' ? unstated(object as Pod, resources) : [];
  if (missing.length > 0) return `failed quota: ${name}: must specify ${missing.join('; ')}`;
  if (resources.some((each) => used?.[each] === undefined))
    return `status unknown for quota: ${name}, resources: ${resources.join(',')}`;

  const after = usageOf(info, object, now);
  const before = previous && covers(quota, previous) ? usageOf(info, previous, now) : {};
  const asked = (resource: string): number => (after[resource] ?? 0) - (before[resource] ?? 0);
  const inUse = (resource: string): number => quotaAmounts(used ?? {})[resource] ?? 0;
  const limit = (resource: string): number => quotaAmounts(hard)[resource] ?? 0;
  const raised = resources.filter((each) => asked(each) > 0).sort();
  if (raised.length === 0) return quota;
  const exceeded = raised.filter((each) => inUse(each) + asked(each) > limit(each));
  if (exceeded.length > 0) {
    const show = (amount: typeof asked): string =>
      exceeded.map((each) => `${each}=${formatQuota(each, amount(each))}`).join(',');
    return `exceeded quota: ${name}, requested: ${show(asked)}, used: ${show(inUse)}, limited: ${show(limit)}`;
  }
  const sums = quotaList(Object.fromEntries(raised.map((each) => [each, inUse(each) + asked(each)])));
  return { ...quota, status: { hard, used: { ...used, ...sums } } };
}

export const resourceQuota: AdmissionPlugin = {
  name: 'ResourceQuota',
  kinds: 'all',
  subresources: ['resize'],
  needs: 'ResourceQuota',
  validate(object, previous, { store, now }, { kind, subresource }) {
    if (previous && (!GROWING.includes(kind) || previous.spec === object.spec)) return undefined;
    // A pod is charged again only when it changes scope or size.
    const hasDeadline = (pod: ApiObject): boolean => (pod as Pod).spec.activeDeadlineSeconds !== undefined;
    if (previous && kind === 'Pod' && !subresource && hasDeadline(previous) === hasDeadline(object)) return undefined;
    const info = servedKind(store, kind);
    if (!info?.namespaced) return undefined;
    const writes: ResourceQuota[] = [];
    for (const quota of listObjects(store, 'ResourceQuota')) {
      const result = charged(quota, info, object, previous, now);
      if (typeof result === 'string') return deny(kind, object, result);
      if (result !== quota) writes.push(result);
    }
    for (const quota of writes)
      commit(store, 'ResourceQuota', keyOf(quota), {
        ...quota,
        metadata: atVersion(quota.metadata, nextResourceVersion(store)),
      });
    return undefined;
  },
};
