import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { ENDPOINT_SLICE_CONTROLLER, managedFor } from '../../model/controllers/endpoints/endpoint-slices.ts';
import { ENDPOINTS_CONTROLLER } from '../../model/controllers/endpoints/endpoints.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import { isTerminating, keyOf, makeKey, uidOf } from '../../model/objects/meta.ts';
import { isReady, type Pod } from '../../model/objects/pod.ts';
import { hasLabels } from '../../model/objects/selectors.ts';
import { isAddressable, selectorOf, type Service, targetPortOf } from '../../model/objects/service.ts';
import { type Assumption, freshLists } from '../assumptions.ts';
import { repliesArrive, soleWriter } from '../assumptions/endpoints.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';
import { brings } from '../workloads/survey.ts';

/** A pod's name, and how it is listed: `ready at 10.128.0.2`. */
type Entry = readonly [name: string, state: string];

interface Listing {
  readonly kind: string;
  readonly noun: string;
  readonly controller: string;
  /** Absent if the Service has no such object. */
  entries(world: World, service: Service): Entry[] | undefined;
  expected(pod: Pod, service: Service): string | undefined;
}

const state = (ip: string | undefined, ready = false, more = ''): string =>
  `${ready ? '' : 'not '}ready${more} at ${ip}`;
const ending = (terminating = false, serving = false): string =>
  terminating ? `, terminating and ${serving ? '' : 'not '}serving` : '';

const LISTINGS: readonly Listing[] = [
  {
    kind: 'Endpoints',
    noun: 'Endpoints',
    controller: ENDPOINTS_CONTROLLER,
    entries({ store }, service) {
      const endpoints = getObject(store, 'Endpoints', keyOf(service));
      const entries: Entry[] = [];
      for (const { addresses = [], notReadyAddresses = [] } of endpoints?.subsets ?? []) {
        for (const { ip, targetRef } of addresses) entries.push([targetRef?.name ?? ip, state(ip, true)]);
        for (const { ip, targetRef } of notReadyAddresses) entries.push([targetRef?.name ?? ip, state(ip)]);
      }
      return endpoints && entries;
    },
    expected(pod, { spec: { publishNotReadyAddresses: publishes, ports } }) {
      if ((isTerminating(pod) && !publishes) || ports?.every((port) => !targetPortOf(pod, port))) return undefined;
      return state(pod.status?.podIP, publishes || isReady(pod));
    },
  },
  {
    kind: 'EndpointSlice',
    noun: 'EndpointSlices',
    controller: ENDPOINT_SLICE_CONTROLLER,
    entries({ store }, service) {
      const slices = listObjects(store, 'EndpointSlice', { owner: uidOf(service) }).filter(managedFor);
      const entries: Entry[] = [];
      for (const { endpoints = [] } of slices) {
        for (const { addresses, conditions: is, targetRef } of endpoints)
          entries.push([targetRef?.name ?? '', state(addresses[0], is?.ready, ending(is?.terminating, is?.serving))]);
      }
      return slices.length > 0 ? entries : undefined;
    },
    expected(pod, { spec }) {
      const ready = spec.publishNotReadyAddresses || (isReady(pod) && !isTerminating(pod));
      return state(pod.status?.podIP, ready, ending(isTerminating(pod), isReady(pod)));
    },
  },
];

function mismatch(world: World, service: Service, pods: readonly Pod[], listing: Listing): Violation | undefined {
  const id = idOf(service);
  const broken = (cause: string, predicate: string, pod?: string): Violation => ({
    cause: `${listing.kind}-${cause}`,
    message: `The ${listing.noun} of ${describeId(id)} ${predicate}.`,
    remedy: `The ${listing.controller} must not skip a write while its cache may be behind its own last one.`,
    involved: [
      id,
      `${listing.kind}/${keyOf(service)}`,
      ...(pod ? [`Pod/${makeKey(service.metadata.namespace, pod)}`] : []),
    ],
    witness: world.workQueues.get(listing.controller)?.process.name,
  });
  const entries = listing.entries(world, service);
  if (!entries) return broken('absent', 'do not exist');
  const listed = new Map(entries);
  if (listed.size < entries.length) return broken('twice', 'list a pod twice');
  for (const pod of pods) {
    const { name } = pod.metadata;
    const actual = listed.get(name);
    listed.delete(name);
    const expected = isAddressable(pod) ? listing.expected(pod, service) : undefined;
    if (actual === expected || !getObject(world.store, 'Node', pod.spec.nodeName)) continue;
    // No handler notices that a pod which was not ready has finished.
    if (!isAddressable(pod) && (service.spec.publishNotReadyAddresses || actual?.startsWith('not'))) continue;
    const says = actual ? `list ${name} as ${actual}` : `lack ${name}`;
    return broken('stale', `${says}, although it ${expected ? `is ${expected}` : 'takes no traffic'}`, name);
  }
  const [extra] = listed.keys();
  return extra === undefined ? undefined : broken('stale', `list ${extra}, which is no longer one of its pods`, extra);
}

function judgeServices(judge: Judge<unknown>, assumes?: readonly Assumption[]): Violation[] {
  const { world } = judge;
  const services = listObjects(world.store, 'Service').filter((each) => selectorOf(each) && !isTerminating(each));
  const allPods = services.length > 0 ? listObjects(world.store, 'Pod') : [];
  return services.flatMap((service) => {
    const pods = allPods.filter(
      ({ metadata }) =>
        metadata.namespace === service.metadata.namespace && hasLabels(service.spec.selector, metadata.labels),
    );
    return LISTINGS.flatMap((listing) => {
      if (!world.workQueues.has(listing.controller)) return [];
      if (pods.length > 0) judge.exercised({ involved: [`${listing.kind}/${keyOf(service)}`], assumes });
      const violation = mismatch(world, service, pods, listing);
      return violation ? { ...violation, assumes } : [];
    });
  });
}

export const endpointsMatchPods: Property = {
  id: 'endpoints-match-pods',
  summary: "At rest a Service's Endpoints and EndpointSlices list exactly the pods that it selects, each as it is.",
  explanation:
    'Each pod is compared by name, address and readiness. The lists must be right without the 12-hour resync, and ' +
    'after it even if a reply was lost or a list was old. Not judged: a pod whose Node is gone, and a pod that ' +
    'finished while it was not ready.',
  remedy: 'Edit the Service or one of its pods, which makes the controller write the endpoints again.',
  applies: (scenario) => brings(scenario, (object) => isKind(object, 'Service') && !!selectorOf(object)),
  assumes: [soleWriter, repliesArrive, freshLists],
  atHold: (judge) => judgeServices(judge),
  atRest: (judge) => judgeServices(judge, [soleWriter]),
};
