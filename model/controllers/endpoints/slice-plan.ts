// Packs a Service's endpoints into slices with as few writes as upstream takes (endpointslice/reconciler.go).
import { deepEqual } from '../../objects/equality.ts';
import { memoize } from '../../objects/memo.ts';
import { controllerOf, controllerReference, type Labels } from '../../objects/meta.ts';
import {
  type Endpoint,
  type EndpointPort,
  type EndpointSlice,
  HEADLESS_LABEL,
  isHeadless,
  type Service,
  SERVICE_NAME_LABEL,
} from '../../objects/service.ts';

export const MANAGED_BY_LABEL = 'endpointslice.kubernetes.io/managed-by';
export const SLICE_MANAGER = 'endpointslice-controller.k8s.io';

/** The endpoints that have the same ports, by the name of their pod. */
export type Group = Readonly<{ ports: readonly EndpointPort[] | undefined; endpoints: Map<string, Endpoint> }>;
export type Plan = Readonly<{ create: EndpointSlice[]; update: EndpointSlice[]; remove: EndpointSlice[] }>;

const labelsOf = memoize((service: Service): Labels => ({
  ...service.metadata.labels,
  ...(isHeadless(service) && { [HEADLESS_LABEL]: '' }),
  [SERVICE_NAME_LABEL]: service.metadata.name,
  [MANAGED_BY_LABEL]: SLICE_MANAGER,
}));

const newMetadata = memoize((service: Service): EndpointSlice['metadata'] => ({
  name: '',
  generateName: `${service.metadata.name}-`,
  namespace: service.metadata.namespace,
  labels: labelsOf(service),
  ownerReferences: [controllerReference(service)],
}));

function newSlice(service: Service, ports?: Group['ports'], endpoints?: readonly Endpoint[]): EndpointSlice {
  const metadata = newMetadata(service);
  return { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, addressType: 'IPv4', endpoints, ports };
}

const isOwn = (service: Service, slice: EndpointSlice): boolean =>
  slice.addressType === 'IPv4' && controllerOf(slice)?.uid === service.metadata.uid;

/** Uses up the group's endpoints. */
function pack(plan: Plan, service: Service, group: Group, slices: readonly EndpointSlice[], most: number): void {
  const labels = labelsOf(service);
  const drafts: { slice: EndpointSlice; endpoints: Endpoint[]; changed: boolean }[] = [];
  for (const slice of slices) {
    const endpoints: Endpoint[] = [];
    for (const { addresses, targetRef } of slice.endpoints ?? []) {
      const wanted = targetRef && group.endpoints.get(targetRef.name);
      if (!wanted || wanted.addresses[0] !== addresses?.[0]) continue;
      endpoints.push(wanted);
      group.endpoints.delete(targetRef.name);
    }
    const differs = !deepEqual(endpoints, slice.endpoints ?? []);
    if (differs && endpoints.length === 0) plan.remove.push(slice);
    else drafts.push({ slice, endpoints, changed: differs || !deepEqual(slice.metadata.labels, labels) });
  }
  // New endpoints go first to the slices that are written anyway, then to the fullest that takes them all.
  const fresh = [...group.endpoints.values()];
  drafts.sort((a, b) => b.endpoints.length - a.endpoints.length);
  for (const { changed, endpoints } of drafts) if (changed) endpoints.push(...fresh.splice(0, most - endpoints.length));
  while (fresh.length > 0) {
    const roomy = drafts.find(
      ({ changed, endpoints }) => !changed && fresh.length < most && endpoints.length + fresh.length <= most,
    );
    if (roomy) roomy.changed = roomy.endpoints.push(...fresh.splice(0)) > 0;
    else plan.create.push(newSlice(service, group.ports, fresh.splice(0, most)));
  }
  for (const { slice, endpoints, changed } of drafts) {
    if (!changed) continue;
    const metadata = slice.metadata.labels === labels ? slice.metadata : { ...slice.metadata, labels };
    plan.update.push({ ...slice, metadata, endpoints: endpoints.length > 0 ? endpoints : undefined });
  }
}

export function planSlices(
  service: Service,
  groups: readonly Group[],
  slices: readonly EndpointSlice[],
  most: number,
): Plan {
  const plan: Plan = { create: [], update: [], remove: [] };
  const { create, update, remove } = plan;
  const belongs = (slice: EndpointSlice, { ports }: Group): boolean =>
    isOwn(service, slice) && deepEqual(slice.ports, ports);
  for (const group of groups)
    pack(
      plan,
      service,
      group,
      slices.filter((slice) => belongs(slice, group)),
      most,
    );
  for (const slice of slices) if (!groups.some((group) => belongs(slice, group))) remove.push(slice);

  // A Service without endpoints keeps one empty slice.
  if (remove.length === slices.length && create.length === 0) {
    const [only, another] = remove;
    const isPlaceholder = only && !only.endpoints && !only.ports && deepEqual(only.metadata.labels, labelsOf(service));
    if (isPlaceholder && !another && isOwn(service, only)) remove.pop();
    else create.push(newSlice(service));
  }
  // A delete and a create become one update, which names no version.
  for (const old of remove.filter((slice) => isOwn(service, slice))) {
    const slice = create.pop();
    if (!slice) break;
    update.push({ ...slice, metadata: { ...slice.metadata, name: old.metadata.name } });
    remove.splice(remove.indexOf(old), 1);
  }
  return plan;
}
