// Gives containers their namespace's default requests and limits, and holds pods and claims to its bounds.
// Upstream: plugin/pkg/admission/limitranger/admission.go. Leaves out the annotation that lists what it set.
import { memoize } from '../../objects/memo.ts';
import type { ApiObject } from '../../objects/meta.ts';
import type { Container, Pod, PodSpec, ResourceRequirements } from '../../objects/pod.ts';
import { type Amounts, formatAmount, parseQuantity } from '../../objects/quantity.ts';
import { podLimits } from '../../objects/quota.ts';
import { amountsOf, podRequests } from '../../objects/resources.ts';
import type { LimitRange, LimitRangeItem } from '../../objects/tenancy.ts';
import { fill, withFields } from '../../objects/edit.ts';
import { withParts } from '../../objects/shapes.ts';
import { listObjects, type Store } from '../store.ts';
import { type AdmissionPlugin, deny } from './plugin.ts';

const CLAIM = 'PersistentVolumeClaim';

export function limitRangesOf(store: Store, { metadata: { namespace = 'default' } }: ApiObject): LimitRange[] {
  return listObjects(store, 'LimitRange').filter(({ metadata }) => metadata.namespace === namespace);
}

/** For a range that has its own defaults. The pods of one template keep sharing one spec. */
export const withLimitDefaults = memoize((range: LimitRange) => {
  const item = range.spec?.limits?.find(({ type }) => type === 'Container');
  const complete = (container: Container): Container => {
    const { resources = {} } = container;
    const limits = item?.default ? fill(resources.limits ?? {}, item.default) : resources.limits;
    const requests = item?.defaultRequest ? fill(resources.requests ?? {}, item.defaultRequest) : resources.requests;
    return withFields(container, { resources: withFields(resources, { limits, requests }) });
  };
  return memoize((spec: PodSpec): PodSpec => {
    if (!item) return spec;
    return withFields(spec, {
      containers: spec.containers.map(complete),
      initContainers: spec.initContainers?.map(complete),
    });
  });
});

function breaches(item: LimitRangeItem, requests: Amounts, limits: Amounts): string[] {
  const found: string[] = [];
  const bound = (word: 'minimum' | 'maximum', name: string, amount: number, needed: 'request' | 'limit'): void => {
    const rule = `${word} ${name} usage per ${item.type} is ${formatAmount(name, amount)}`;
    const given = { request: requests[name], limit: limits[name] };
    if (given[needed] === undefined) return void found.push(`${rule}, but no ${needed} is specified`);
    for (const part of [needed, needed === 'limit' ? 'request' : 'limit'] as const) {
      const value = given[part] ?? amount;
      if (word === 'minimum' ? value < amount : value > amount)
        return void found.push(`${rule}, but ${part} is ${formatAmount(name, value)}`);
    }
  };
  for (const [name, amount] of Object.entries(amountsOf(item.min))) bound('minimum', name, amount, 'request');
  for (const [name, amount] of Object.entries(amountsOf(item.max)))
    bound('maximum', name, amount, item.type === CLAIM ? 'request' : 'limit');
  for (const [name, most] of Object.entries(item.type === CLAIM ? {} : (item.maxLimitRequestRatio ?? {}))) {
    const rule = `${name} max limit to request ratio per ${item.type} is ${most}`;
    const request = requests[name];
    const limit = limits[name];
    if (!request || !limit) found.push(`${rule}, but no ${request ? 'limit' : 'request'} is specified`);
    else if (limit * 1000 > request * Number(parseQuantity(most, 3)))
      found.push(`${rule}, but provided ratio is ${Number((limit / request).toFixed(3))}`);
  }
  return found;
}

function breachesOf(item: LimitRangeItem, { resources }: { readonly resources?: ResourceRequirements }): string[] {
  return breaches(item, amountsOf(resources?.requests), amountsOf(resources?.limits));
}

const podBreaches = memoize((range: LimitRange) =>
  memoize((spec: PodSpec) =>
    (range.spec?.limits ?? []).flatMap((item) => {
      if (item.type === 'Pod')
        return breaches(
          item,
          podRequests({ ...spec, overhead: undefined }),
          podLimits({ ...spec, overhead: undefined }),
        );
      const containers = item.type === 'Container' ? [...spec.containers, ...(spec.initContainers ?? [])] : [];
      return containers.flatMap((container) => breachesOf(item, container));
    }),
  ),
);

export const limitRanger: AdmissionPlugin = {
  name: 'LimitRanger',
  kinds: ['Pod', CLAIM],
  subresources: ['resize'],
  needs: 'LimitRange',
  mutate(object, previous, { store }, { kind }) {
    if (kind !== 'Pod' || previous) return object;
    let { spec } = object as Pod;
    for (const range of limitRangesOf(store, object)) spec = withLimitDefaults(range)(spec);
    return spec === object.spec ? object : withParts(kind, object, object.metadata, spec, object.status);
  },
  validate(object, previous, { store }, { kind, subresource }) {
    if (previous && !subresource && (kind === 'Pod' || previous.metadata.deletionTimestamp)) return undefined;
    for (const range of limitRangesOf(store, object)) {
      const found =
        kind === 'Pod'
          ? podBreaches(range)((object as Pod).spec)
          : (range.spec?.limits ?? []).flatMap((item) =>
              item.type === CLAIM ? breachesOf(item, object.spec ?? {}) : [],
            );
      // Upstream does not say which range refused.
      if (found.length > 0)
        return deny(kind, object, `LimitRange ${range.metadata.name}: ${[...new Set(found)].join('; ')}`);
    }
    return undefined;
  },
};
