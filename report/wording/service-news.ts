// What a change to a Service's endpoints means. It is shown only when the finding is about them.
import { plural } from '../../invariants/wording.ts';
import { CLEANUP_FINALIZER } from '../../model/controllers/cloud/load-balancers.ts';
import { isKind } from '../../model/objects/kinds.ts';
import { type ApiObject, hasFinalizer } from '../../model/objects/meta.ts';
import type { Endpoints, EndpointSlice } from '../../model/objects/service.ts';
import { nameOf, type News, Weight } from './remark.ts';

/** `1 ready address and 2 not ready`. */
export function describeAddresses(object: Endpoints | EndpointSlice): string {
  const readiness =
    object.kind === 'Endpoints'
      ? (object.subsets ?? []).flatMap(({ addresses = [], notReadyAddresses = [] }) => [
          ...addresses.map(() => true),
          ...notReadyAddresses.map(() => false),
        ])
      : (object.endpoints ?? []).map(({ conditions }) => conditions?.ready !== false);
  const ready = readiness.filter(Boolean).length;
  return `${plural(ready, 'ready pod')}${ready < readiness.length ? ` and ${readiness.length - ready} not ready` : ''}`;
}

function finalizerNews(previous: ApiObject, next: ApiObject): News | undefined {
  const holds = (service: ApiObject): boolean => hasFinalizer(service, CLEANUP_FINALIZER);
  if (holds(previous) === holds(next)) return undefined;
  const name = nameOf(next);
  const did = holds(next) ? `puts its finalizer on ${name}` : `takes the load balancer's finalizer off ${name}`;
  return { did, seen: `the finalizers of ${name}`, weight: Weight.minor };
}

export function serviceNews(previous: ApiObject | undefined, next: ApiObject | undefined): News | undefined {
  const object = (next ?? previous) as ApiObject;
  if (previous && next && isKind(next, 'Service')) return finalizerNews(previous, next);
  if (object.kind !== 'Endpoints' && object.kind !== 'EndpointSlice') return undefined;
  const name = nameOf(object);
  if (!next) return { did: `deletes ${name}`, seen: `${name} gone`, weight: Weight.minor };
  const listed = describeAddresses(next as Endpoints | EndpointSlice);
  return { did: `lists ${listed} in ${name}`, seen: `${name} with ${listed}`, weight: Weight.minor };
}
