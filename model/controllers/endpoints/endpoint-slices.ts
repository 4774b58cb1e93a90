// Keeps each Service's EndpointSlices equal to the pods that it selects, terminating ones included.
// Upstream: pkg/controller/endpointslice. Leaves out topology hints, the trigger-time annotation, and giving up after
// 15 retries.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Handlers, type Reconcile, watch } from '../../client/controller.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { present } from '../../objects/assert.ts';
import { deepEqual } from '../../objects/equality.ts';
import { memoize } from '../../objects/memo.ts';
import { isTerminating, keyOf, makeKey, uidOf } from '../../objects/meta.ts';
import { ZONE_LABEL } from '../../objects/node.ts';
import { isReady, isTerminal, type Pod } from '../../objects/pod.ts';
import {
  type Endpoint,
  type EndpointPort,
  type EndpointSlice,
  isAddressable,
  selectorOf,
  type Service,
  SERVICE_NAME_LABEL,
} from '../../objects/service.ts';
import { countType, readSetting, type Setting } from '../../objects/settings.ts';
import { SECOND } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';
import { isNamespaceTerminating } from '../shared/pod-control.ts';
import {
  createMembers,
  hostnameIn,
  type Members,
  membersOf,
  memberWatches,
  portsOf,
  referenceTo,
  startMembers,
} from './members.ts';
import { type Group, MANAGED_BY_LABEL, type Plan, planSlices, SLICE_MANAGER } from './slice-plan.ts';

export const ENDPOINT_SLICE_CONTROLLER = 'endpointslice-controller';

export const endpointSlicePolicies = {
  /** Whether a sync waits until the cache shows the controller's own writes. */
  waitsForOwnWrites: true,
  /** Whether a sync is tried again after it left out a pod whose Node is not in the cache. */
  retriesUnknownNode: true,
};
type Policies = typeof endpointSlicePolicies;

const maxEndpointsPerSlice: Setting<number> = {
  name: 'max-endpoints-per-slice',
  summary: 'The most endpoints that one EndpointSlice holds.',
  default: '100',
  type: {
    expected: 'a whole number from 1 to 1000',
    parse(text) {
      const most = countType.parse(text);
      return most && most <= 1000 ? most : undefined;
    },
  },
};

/** No cached generation reaches it. */
const DELETED = Infinity;

interface Memory extends Members {
  /** By Service, then by the slice's UID: the generation that the controller last wrote. */
  readonly written: Map<string, Map<string, number>>;
  /** By the Service that their label names: the cached slices that this controller manages. */
  readonly slices: Map<string, Map<string, EndpointSlice>>;
  /** By the slice's key: where it is in `slices`. */
  readonly serviceOf: Map<string, string>;
}

/** The key of the Service for which the controller manages the slice, if it does. */
export function managedFor({ metadata: { namespace, labels } }: EndpointSlice): string | undefined {
  const name = labels?.[MANAGED_BY_LABEL] === SLICE_MANAGER ? labels[SERVICE_NAME_LABEL] : undefined;
  return name ? makeKey(namespace, name) : undefined;
}

function entriesOf<T>(map: Map<string, Map<string, T>>, key: string): Map<string, T> {
  let entries = map.get(key);
  if (!entries) map.set(key, (entries = new Map()));
  return entries;
}

function sliceChanged(slice: EndpointSlice, context: Context<Memory>): void {
  const { slices, serviceOf, written } = context.memory;
  const key = keyOf(slice);
  const former = serviceOf.get(key);
  const service = managedFor(slice);
  if (former !== undefined && former !== service) {
    slices.get(former)?.delete(key);
    serviceOf.delete(key);
    context.enqueueAfter(former, SECOND);
  }
  if (service === undefined) return;
  entriesOf(slices, service).set(key, slice);
  serviceOf.set(key, service);
  const generation = written.get(service)?.get(uidOf(slice)) ?? 0;
  if (generation === DELETED || (slice.metadata.generation ?? 1) > generation) context.enqueueAfter(service, SECOND);
}

const sliceHandlers: Handlers<EndpointSlice, Memory> = {
  add: sliceChanged,
  update: (_previous, next, context) => sliceChanged(next, context),
  delete(slice, context) {
    const { slices, serviceOf, written } = context.memory;
    const service = serviceOf.get(keyOf(slice));
    if (service === undefined) return;
    slices.get(service)?.delete(keyOf(slice));
    serviceOf.delete(keyOf(slice));
    const generation = written.get(service)?.get(uidOf(slice));
    written.get(service)?.delete(uidOf(slice));
    if (generation !== undefined && generation !== DELETED) context.enqueueAfter(service, SECOND);
  },
};

function isStale(written: ReadonlyMap<string, number> | undefined, slices: readonly EndpointSlice[]): boolean {
  for (const [uid, generation] of written ?? []) {
    const cached = slices.find(({ metadata }) => metadata.uid === uid);
    if (cached ? (cached.metadata.generation ?? 1) < generation : generation !== DELETED) return true;
  }
  return false;
}

// Each version of a pod keeps its last endpoint, so that an unchanged one compares by identity.
const lastEndpoints = new WeakMap<Pod, Endpoint>();

function endpointOf(pod: Pod, service: Service, zone: string | undefined): Endpoint {
  const serving = isReady(pod);
  const terminating = isTerminating(pod);
  const hostname = hostnameIn(pod, service);
  const ready = service.spec.publishNotReadyAddresses === true || (serving && !terminating);
  const last = lastEndpoints.get(pod);
  if (last && last.conditions?.ready === ready && last.zone === zone && last.hostname === hostname) return last;
  const addresses = [present(pod.status?.podIP, "an endpoint's pod to have an address")];
  const conditions = { ready, serving, terminating };
  const endpoint = { addresses, conditions, hostname, nodeName: pod.spec.nodeName, zone, targetRef: referenceTo(pod) };
  lastEndpoints.set(pod, endpoint);
  return endpoint;
}

/** A slice spells out a port's empty name. */
const slicePorts = memoize((ports: readonly EndpointPort[]) =>
  ports.map((port) => ({ ...port, name: port.name ?? '' })),
);

/** `incomplete` if a pod had to be left out because its Node is not in the cache. */
type Decision = Readonly<{ plan: Plan; incomplete: boolean }> | 'stale' | undefined;

function decide(context: Context<Memory>, key: string, policies: Policies, most: number): Decision {
  const { memory } = context;
  const service = context.get('Service', key);
  if (!service) memory.written.delete(key);
  if (!service || !selectorOf(service)) return undefined;
  const slices = [...(memory.slices.get(key)?.values() ?? [])].filter((slice) => !isTerminating(slice));
  if (policies.waitsForOwnWrites && isStale(memory.written.get(key), slices)) return 'stale';
  const groups: Group[] = [];
  let incomplete = false;
  for (const pod of membersOf(context, key)) {
    if (!isAddressable(pod)) continue;
    const own = portsOf(service, pod);
    const ports = own.length > 0 ? slicePorts(own) : undefined;
    let group = groups.find((each) => deepEqual(each.ports, ports));
    if (!group) groups.push((group = { ports, endpoints: new Map() }));
    const node = context.get('Node', pod.spec.nodeName);
    if (!node && !service.spec.publishNotReadyAddresses) incomplete = true;
    else group.endpoints.set(pod.metadata.name, endpointOf(pod, service, node?.metadata.labels?.[ZONE_LABEL]));
  }
  const plan = planSlices(service, groups, slices, most);
  return { plan: isTerminating(service) ? { ...plan, create: [] } : plan, incomplete };
}

function* syncService(key: string, sync: Sync<Memory>, policies: Policies, most: number): Reconcile {
  const decision = sync.use((context) => decide(context, key, policies, most));
  if (decision === 'stale') throw new Retry();
  if (!decision) return;
  const note = (slice: EndpointSlice, generation = slice.metadata.generation ?? 1): void =>
    sync.use(({ memory }) => void entriesOf(memory.written, key).set(uidOf(slice), generation));
  for (const slice of decision.plan.create) {
    const reply = yield* api.create(slice);
    if (!reply.ok && isNamespaceTerminating(reply)) return;
    note(orRetry(reply));
  }
  for (const slice of decision.plan.update) note(orRetry(yield* api.update(slice)));
  for (const slice of decision.plan.remove) {
    orRetry(yield* api.delete(slice));
    note(slice, DELETED);
  }
  if (decision.incomplete && policies.retriesUnknownNode) throw new Retry();
}

export const endpointSliceController: ControllerDefinition<{ endpointSlices: Policies }> = {
  name: ENDPOINT_SLICE_CONTROLLER,
  summary: "Lists each Service's pods in its EndpointSlices: ready, serving and terminating.",
  omits: 'IPv6, topology hints, the trigger-time annotation, and giving up after 15 retries.',
  settings: [maxEndpointsPerSlice],
  needs: ['Service'],
  makes: ['EndpointSlice'],
  create({ endpointSlices: policies }, { settings }) {
    const most = readSetting(settings, maxEndpointsPerSlice);
    return {
      name: ENDPOINT_SLICE_CONTROLLER,
      retry: { first: SECOND, longest: 1000 * SECOND },
      memory: (): Memory => ({ ...createMembers(), written: new Map(), slices: new Map(), serviceOf: new Map() }),
      watches: [...memberWatches<Memory>(isTerminal), watch('EndpointSlice', sliceHandlers), watch('Node')],
      start: (context: Context<Memory>) => startMembers(context),
      sync: (key, sync: Sync<Memory>) => syncService(key, sync, policies, most),
    };
  },
};
