// Keeps each Service's Endpoints object equal to the pods that it selects.
// Upstream: pkg/controller/endpoint. Leaves out the trigger-time annotation, truncation at 1000 addresses, and giving up
// after 15 retries.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Reconcile, watch } from '../../client/controller.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { present } from '../../objects/assert.ts';
import { deepEqual } from '../../objects/equality.ts';
import { memoize } from '../../objects/memo.ts';
import { isTerminating, keyOf, type Labels, splitKey } from '../../objects/meta.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import {
  type EndpointAddress,
  type EndpointPort,
  type Endpoints,
  type EndpointSubset,
  HEADLESS_LABEL,
  isAddressable,
  isHeadless,
  selectorOf,
  type Service,
} from '../../objects/service.ts';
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

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** A sync found nothing to write, going by these cached Endpoints. */
    'endpoints-unchanged': { cached: Endpoints };
  }
}

export const ENDPOINTS_CONTROLLER = 'endpoints-controller';
const LEADER_RECORD = 'control-plane.alpha.kubernetes.io/leader';

export const endpointsPolicies = {
  /** Whether a sync waits while the cache shows the version that the controller's last update replaced. */
  waitsForOwnWrite: true,
};
type Policies = typeof endpointsPolicies;

interface Memory extends Members {
  /** By key: the resourceVersion that the last update replaced. */
  readonly replaced: Map<string, string | undefined>;
}

const addressOf = memoize((pod: Pod): EndpointAddress => ({
  ip: present(pod.status?.podIP, "an endpoint's pod to have an address"),
  nodeName: pod.spec.nodeName,
  targetRef: referenceTo(pod),
}));

const labelsOf = memoize((service: Service): Labels => ({
  ...service.metadata.labels,
  'endpoints.kubernetes.io/managed-by': 'endpoint-controller',
  ...(isHeadless(service) && { [HEADLESS_LABEL]: '' }),
}));

const byAddress = (a: Pod, b: Pod): number => {
  const [left = '', right = ''] = [a.status?.podIP, b.status?.podIP];
  return (left === right ? a.metadata.name < b.metadata.name : left < right) ? -1 : 1;
};

function subsetOf(service: Service, pods: readonly Pod[], ports: readonly EndpointPort[] | undefined): EndpointSubset {
  let addresses: EndpointAddress[] | undefined;
  let notReadyAddresses: EndpointAddress[] | undefined;
  for (const pod of pods) {
    const hostname = hostnameIn(pod, service);
    const list =
      service.spec.publishNotReadyAddresses || isReady(pod) ? (addresses ??= []) : (notReadyAddresses ??= []);
    list.push(hostname ? { ...addressOf(pod), hostname } : addressOf(pod));
  }
  return { addresses, notReadyAddresses, ports };
}

/** Ports that the same pods serve share a subset. */
function subsetsOf(service: Service, members: readonly Pod[]): EndpointSubset[] | undefined {
  const publishes = service.spec.publishNotReadyAddresses;
  const pods = members.filter((pod) => isAddressable(pod) && (publishes || !isTerminating(pod))).sort(byAddress);
  if (!service.spec.ports) return pods.length > 0 ? [subsetOf(service, pods, undefined)] : undefined;
  const served: { ports: EndpointPort[]; pods: Pod[] }[] = [];
  for (const pod of pods) {
    for (const port of portsOf(service, pod)) {
      const known = served.find(({ ports }) => deepEqual(ports[0], port));
      if (known) known.pods.push(pod);
      else served.push({ ports: [port], pods: [pod] });
    }
  }
  const merged = served.filter((each) => {
    const first = served.find((other) => deepEqual(other.pods, each.pods));
    if (first !== each) first?.ports.push(...each.ports);
    return first === each;
  });
  return merged.length > 0 ? merged.map((each) => subsetOf(service, each.pods, each.ports)) : undefined;
}

function* syncService(key: string, sync: Sync<Memory>, policies: Policies): Reconcile {
  const { service, current, pods, replaced } = sync.use((context) => ({
    service: context.get('Service', key),
    current: context.get('Endpoints', key),
    pods: membersOf(context, key),
    replaced: context.memory.replaced.get(key),
  }));
  if (!service) {
    const reply = yield* api.delete({ apiVersion: 'v1', kind: 'Endpoints', metadata: splitKey(key) });
    if (!reply.ok && reply.reason !== 'NotFound') throw new Retry(reply);
    return sync.use(({ memory }) => void memory.replaced.delete(key));
  }
  if (!selectorOf(service)) return;
  const subsets = subsetsOf(service, pods);
  const labels = labelsOf(service);
  if (!current) {
    const { name, namespace } = service.metadata;
    const metadata = { name, namespace, labels };
    const reply = yield* api.create<Endpoints>({ apiVersion: 'v1', kind: 'Endpoints', metadata, subsets });
    if (!reply.ok && !isNamespaceTerminating(reply)) throw new Retry(reply);
    return;
  }
  const { resourceVersion } = current.metadata;
  if (policies.waitsForOwnWrite && resourceVersion === replaced) throw new Retry();
  const sameLabels = deepEqual(current.metadata.labels, labels);
  if (sameLabels && deepEqual(current.subsets, subsets))
    return sync.record({ type: 'endpoints-unchanged', cached: current });
  const metadata = sameLabels ? current.metadata : { ...current.metadata, labels };
  const written = orRetry(yield* api.update({ ...current, metadata, subsets }));
  if (written.metadata.resourceVersion !== resourceVersion)
    sync.use(({ memory }) => void memory.replaced.set(key, resourceVersion));
}

export const endpointsController: ControllerDefinition<{ endpoints: Policies }> = {
  name: ENDPOINTS_CONTROLLER,
  aliases: ['endpoint'],
  summary: "Lists each Service's pods in its Endpoints, ready and not ready.",
  omits: 'IPv6, the trigger-time annotation, truncation at 1000 addresses, and giving up after 15 retries.',
  needs: ['Service'],
  makes: ['Endpoints'],
  create: ({ endpoints: policies }) => ({
    name: ENDPOINTS_CONTROLLER,
    memory: (): Memory => ({ ...createMembers(), replaced: new Map() }),
    watches: [
      ...memberWatches<Memory>((_pod, service) => !service.spec.publishNotReadyAddresses),
      // As upstream, an update of the Endpoints wakes nobody.
      watch('Endpoints', { delete: (endpoints, context) => context.enqueueObject(endpoints) }),
    ],
    start(context: Context<Memory>) {
      startMembers(context);
      // Their Service may have gone while the controller was down.
      for (const endpoints of context.list('Endpoints')) {
        if (!endpoints.metadata.annotations?.[LEADER_RECORD] && !context.get('Service', keyOf(endpoints)))
          context.enqueueObject(endpoints);
      }
    },
    sync: (key, sync: Sync<Memory>) => syncService(key, sync, policies),
  }),
};
