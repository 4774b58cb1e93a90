// Keeps one cloud route for each Node's podCIDR, and says in NetworkUnavailable whether it is there.
// Upstream: cloud-provider/controllers/route, in the cloud-controller-manager. Of its rounds, every 10 s, only those
// that have something to do take place.
import { listObjects } from '../../apiserver/store.ts';
import { write } from '../../apiserver/verbs/write.ts';
import { api } from '../../client/api.ts';
import { CLOUD_API, ROUTE, type Route } from '../../client/cloud.ts';
import type { Cluster } from '../../client/cluster.ts';
import type { Context } from '../../client/context.ts';
import { type Reconcile, watch } from '../../client/controller.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { idOf, isKind } from '../../objects/kinds.ts';
import { type ApiObject, type Condition, findCondition, keyOf, withCondition } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import { booleanType, readSetting, type Setting, type Settings } from '../../objects/settings.ts';
import { SECOND, toTimestamp } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';
import { allocateNodeCidrs } from './node-ipam.ts';

export const ROUTE_CONTROLLER = 'node-route-controller';
const PERIOD = 10 * SECOND;
const ALL = 'routes';

export const routePolicies = {
  /** Whether a route whose Node is gone, or has another range, is deleted. */
  deletesStaleRoutes: true,
};
type Policies = typeof routePolicies;

const configureCloudRoutes: Setting<boolean> = {
  name: 'configure-cloud-routes',
  summary: "Whether each Node's podCIDR gets a route in the cloud.",
  default: 'true',
  type: booleanType,
};

export const networkOf = (node: Node): Condition | undefined =>
  findCondition(node.status?.conditions, 'NetworkUnavailable');

/** Not where a network plugin is seen to own the condition. */
export function hasRoutes(settings: Settings, objects: readonly ApiObject[]): boolean {
  const nodes = objects.filter((object) => isKind(object, 'Node'));
  const isForeign = (condition?: Condition): boolean => !!condition && !condition.reason?.endsWith('RouteCreated');
  if (!readSetting(settings, configureCloudRoutes) || nodes.map(networkOf).some(isForeign)) return false;
  return readSetting(settings, allocateNodeCidrs) || nodes.some((node) => node.spec?.podCIDR);
}

export function routeOf(node: Node): Route | undefined {
  const range = node.spec?.podCIDR;
  if (!range) return undefined;
  const metadata = { name: `${keyOf(node)}-${range.replace('/', '-')}` };
  return { apiVersion: CLOUD_API, kind: 'Route', metadata, spec: { node: keyOf(node), range } };
}

function networkCondition(routed: boolean, now: number): Condition {
  const [status, reason] = routed ? (['False', 'RouteCreated'] as const) : (['True', 'NoRouteCreated'] as const);
  return { type: 'NetworkUnavailable', status, reason, lastTransitionTime: toTimestamp(now) };
}

/** A Node that says it has no route yet is left to the controller. */
function restoreRoutes({ store, cloud, now }: Cluster): void {
  for (const node of listObjects(store, 'Node')) {
    const route = routeOf(node);
    const stated = networkOf(node);
    if (!route || stated?.status === 'True') continue;
    cloud.set(idOf(route), route);
    const conditions = withCondition(node.status?.conditions, networkCondition(true, now));
    if (!stated) write(store, 'Node', keyOf(node), { ...node, status: { ...node.status, conditions } });
  }
}

/** One failure does not keep the round from going on to the other nodes. */
function* syncRoutes(sync: Sync<Memory>, policies: Policies): Reconcile {
  const routes = new Map(orRetry(yield* api.list(ROUTE)).map((route) => [keyOf(route), route]));
  const wanted = sync.list('Node').flatMap((node) => {
    const route = routeOf(node);
    return route ? { node, route, exists: routes.delete(keyOf(route)) } : [];
  });
  let complete = true;
  if (policies.deletesStaleRoutes)
    for (const stale of routes.values()) complete = (yield* api.delete(stale)).ok && complete;
  for (const { node, route, exists } of wanted) {
    const routed = exists || (yield* api.create(route)).ok;
    const condition = networkCondition(routed, sync.now());
    const body = { status: { conditions: [condition] } };
    const told =
      networkOf(node)?.status === condition.status || (yield* api.patch(node, 'strategic', body, 'status')).ok;
    complete &&= routed && told;
  }
  if (!complete) throw new Retry();
}

/** When its first round was. */
type Memory = { since: number | undefined };

function nextRound(_node: Node, context: Context<Memory>): void {
  const { since } = context.memory;
  if (since !== undefined) context.enqueueAfter(ALL, PERIOD - ((context.now - since) % PERIOD));
}

export const routeController: ControllerDefinition<{ routes: Policies }> = {
  name: ROUTE_CONTROLLER,
  aliases: ['route'],
  summary: "Keeps one route in a modelled cloud for each Node's podCIDR.",
  omits: 'IPv6, and routes outside cluster-cidr. It runs in the controller manager, not in a cloud-controller-manager.',
  settings: [configureCloudRoutes],
  atBoot: restoreRoutes,
  hasWork: ({ settings, objects }) => hasRoutes(settings, objects),
  create: ({ routes: policies }) => ({
    name: ROUTE_CONTROLLER,
    retry: { first: PERIOD, longest: PERIOD },
    memory: (): Memory => ({ since: undefined }),
    watches: [
      watch<'Node', Memory>('Node', {
        add: nextRound,
        update(previous, next, context) {
          const range = next.spec?.podCIDR;
          if (range !== previous.spec?.podCIDR || (range && networkOf(next)?.status !== 'False'))
            nextRound(next, context);
        },
        delete: nextRound,
      }),
    ],
    start(context: Context<Memory>) {
      context.memory.since = context.now;
      context.enqueue(ALL);
    },
    sync: (_key, sync: Sync<Memory>) => syncRoutes(sync, policies),
  }),
};
