// Gives each Service of type LoadBalancer a balancer in the cloud, behind a finalizer, and keeps its nodes up to date.
// Upstream: cloud-provider/controllers/service, in the cloud-controller-manager. A change of nodes is synced under the
// Service's own key, so the two never race as they can upstream.
import { api } from '../../client/api.ts';
import { CLOUD_API, type LoadBalancer } from '../../client/cloud.ts';
import type { Context } from '../../client/context.ts';
import { type Reconcile, watch } from '../../client/controller.ts';
import { isGone } from '../../client/rewrite.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import { deepEqual, hashText } from '../../objects/equality.ts';
import { hasFinalizer, isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import type { Service } from '../../objects/service.ts';
import { SECOND } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';

export const LOAD_BALANCER_CONTROLLER = 'service-lb-controller';
export const CLEANUP_FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';
const EXCLUDED_LABEL = 'node.kubernetes.io/exclude-from-external-load-balancers';

export const loadBalancerPolicies = {
  /** Whether the finalizer is put on before the balancer is made, and not after. */
  protectsBeforeCreate: true,
  /** Whether the balancer is deleted before the finalizer is taken off, and not after. */
  deletesBeforeRelease: true,
  /** Whether a Node that comes or goes reaches the balancers. */
  followsNodes: true,
};
type Policies = typeof loadBalancerPolicies;

/** By key: each Service as it was last synced, while it may have a balancer. */
type Memory = Map<string, Service>;

export function wantsBalancer({ spec }: Service): boolean {
  return spec.type === 'LoadBalancer' && spec.loadBalancerClass === undefined;
}

/** A node that is not ready stays, and is left to the balancer's health check. */
export function takesTraffic(node: Node): boolean {
  const excluded = node.metadata.labels?.[EXCLUDED_LABEL];
  return !isTerminating(node) && (excluded === undefined || /^(0|f|false)$/i.test(excluded));
}

export function balancerName(service: Service): string {
  return `a${uidOf(service).replaceAll('-', '')}`;
}

function balancerOf(service: Service, nodes: readonly Node[] = []): LoadBalancer {
  const ports = service.spec.ports?.map(({ port }) => port) ?? [];
  const spec = { service: keyOf(service), ports, nodes: nodes.filter(takesTraffic).map(keyOf).sort() };
  return { apiVersion: CLOUD_API, kind: 'LoadBalancer', metadata: { name: balancerName(service) }, spec };
}

const isProtected = (service: Service): boolean => hasFinalizer(service, CLEANUP_FINALIZER);
const needsCleanup = (service: Service): boolean =>
  isProtected(service) && (isTerminating(service) || service.spec.type !== 'LoadBalancer');

function needsUpdate(previous: Service, next: Service): boolean {
  if (!wantsBalancer(previous) && !wantsBalancer(next)) return false;
  const matter = ({ spec, metadata }: Service): unknown => [
    { ...spec, selector: undefined },
    metadata.uid,
    metadata.annotations,
  ];
  return previous !== next && !deepEqual(matter(previous), matter(next));
}

/** As upstream's, these patches name no version, and go through the status. */
const patch = (service: Service, body: object): ReturnType<typeof api.patch<Service>> =>
  api.patch(service, 'strategic', body, 'status');

function* setIngress(service: Service, ingress: readonly object[] | undefined): Reconcile {
  if (deepEqual(service.status?.loadBalancer?.ingress, ingress)) return;
  const reply = yield* patch(service, { status: { loadBalancer: { ingress: ingress ?? null } } });
  if (!isGone(reply)) orRetry(reply);
}

function* protect(service: Service): Reconcile {
  if (!isProtected(service)) orRetry(yield* patch(service, { metadata: { finalizers: [CLEANUP_FINALIZER] } }));
}

function* ensure(sync: Sync<Memory>, service: Service, { protectsBeforeCreate }: Policies): Reconcile {
  if (protectsBeforeCreate) yield* protect(service);
  orRetry(yield* api.create(balancerOf(service, sync.list('Node'))));
  if (!protectsBeforeCreate) yield* protect(service);
  // From the range that is set aside for documentation.
  const ip = service.spec.loadBalancerIP || `203.0.113.${1 + (hashText(keyOf(service)) % 254)}`;
  yield* setIngress(service, [{ ip, ipMode: 'VIP' }]);
}

function* cleanUp(service: Service, { deletesBeforeRelease }: Policies): Reconcile {
  if (deletesBeforeRelease) orRetry(yield* api.delete(balancerOf(service)));
  if (isProtected(service))
    orRetry(yield* patch(service, { metadata: { '$deleteFromPrimitiveList/finalizers': [CLEANUP_FINALIZER] } }));
  if (!deletesBeforeRelease) orRetry(yield* api.delete(balancerOf(service)));
  yield* setIngress(service, undefined);
}

function* syncService(key: string, sync: Sync<Memory>, policies: Policies): Reconcile {
  const { service, last } = sync.use((context) => ({
    service: context.get('Service', key),
    last: context.memory.get(key),
  }));
  if (last && last.metadata.uid !== service?.metadata.uid && wantsBalancer(last))
    orRetry(yield* api.delete(balancerOf(last)));
  if (service) {
    sync.use(({ memory }) => void memory.set(key, service));
    if (wantsBalancer(service) && !needsCleanup(service)) return yield* ensure(sync, service, policies);
    yield* cleanUp(service, policies);
  }
  sync.use(({ memory }) => void memory.delete(key));
}

export const loadBalancerController: ControllerDefinition<{ loadBalancers: Policies }> = {
  name: LOAD_BALANCER_CONTROLLER,
  aliases: ['service'],
  summary:
    'Gives each Service of type LoadBalancer a balancer in a modelled cloud, and deletes it before the Service goes.',
  omits:
    'Health checks and provider annotations. It runs in the controller manager, not in a cloud-controller-manager.',
  needs: ['Service'],
  create({ loadBalancers: policies }) {
    const nodesChanged = (_node: Node, context: Context<Memory>): void => {
      if (policies.followsNodes) for (const key of context.memory.keys()) context.enqueue(key);
    };
    return {
      name: LOAD_BALANCER_CONTROLLER,
      retry: { first: 5 * SECOND, longest: 300 * SECOND },
      memory: (): Memory => new Map(),
      watches: [
        // The finalizer turns a deletion into an update.
        watch<'Service', Memory>('Service', {
          add(service, context) {
            if (wantsBalancer(service) || needsCleanup(service)) context.enqueueObject(service);
          },
          update(previous, next, context) {
            if (needsUpdate(previous, next) || needsCleanup(next)) context.enqueueObject(next);
          },
        }),
        watch<'Node', Memory>('Node', {
          add: nodesChanged,
          update(previous, next, context) {
            if (context.memory.size > 0 && takesTraffic(previous) !== takesTraffic(next)) nodesChanged(next, context);
          },
          delete: nodesChanged,
        }),
      ],
      sync: (key, sync: Sync<Memory>) => syncService(key, sync, policies),
    };
  },
};
