// What the cloud holds, against what the cluster asks of it.
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { cloudResources, LOAD_BALANCER, type LoadBalancer, ROUTE } from '../../model/client/cloud.ts';
import {
  balancerName,
  CLEANUP_FINALIZER,
  LOAD_BALANCER_CONTROLLER,
  takesTraffic,
  wantsBalancer,
} from '../../model/controllers/cloud/load-balancers.ts';
import { hasRoutes, networkOf, ROUTE_CONTROLLER, routeOf } from '../../model/controllers/cloud/routes.ts';
import type { World } from '../../model/environment/world.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import { hasFinalizer, isTerminating, keyOf } from '../../model/objects/meta.ts';
import type { Service } from '../../model/objects/service.ts';
import type { Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';
import { brings } from '../workloads/survey.ts';

/** Sets of Services, by key. */
interface State {
  /** It was deleted, or stopped being a load balancer. */
  readonly retired: Set<string>;
  /** Upstream can leak its balancer: it came back after that, or someone else took the finalizer off. */
  readonly unsafe: Set<string>;
  /** Admission refused the controller's last write to it. */
  readonly refused: Set<string>;
}

function about(key: string, cause: string, predicate: string, balancer?: LoadBalancer): Violation {
  const id = `Service/${key}`;
  return { cause, message: `${describeId(id)} ${predicate}.`, involved: balancer ? [id, idOf(balancer)] : [id] };
}

function shortfall({ store, cloud }: World, service: Service): Violation | undefined {
  const key = keyOf(service);
  const balancer = cloud.get(`${LOAD_BALANCER}/${balancerName(service)}`) as LoadBalancer | undefined;
  if (isTerminating(service)) {
    const held = hasFinalizer(service, CLEANUP_FINALIZER);
    return held ? about(key, 'held', `stays Terminating, held by ${CLEANUP_FINALIZER}`, balancer) : undefined;
  }
  if (!balancer) return about(key, 'absent', 'has no load balancer');
  if (!service.status?.loadBalancer?.ingress?.length)
    return about(key, 'no-address', 'has a load balancer, but no address in its status', balancer);
  const nodes = listObjects(store, 'Node').filter(takesTraffic).map(keyOf).sort();
  if (deepEqual(nodes, balancer.spec.nodes)) return undefined;
  const [has, needs] = [balancer.spec.nodes, nodes].map((names) => names.join(', ') || 'no node');
  return about(key, 'wrong-nodes', `has a load balancer that sends to ${has}, and not to ${needs}`, balancer);
}

export const loadBalancersMatchServices: Property<State> = {
  id: 'load-balancers-match-services',
  summary:
    'No load balancer outlives its Service, and at rest each Service that wants one has one, with the right nodes.',
  explanation:
    'The cloud is modelled: its calls fail and lose their replies, and it outlives a restart. Not judged: a Service whose ' +
    'finalizer someone else took off, and one that becomes a load balancer for a second time under the same name. ' +
    "Upstream's patches name no UID or version, so a stale cache can then leak a balancer.",
  remedy:
    "Leave the Service's load-balancer-cleanup finalizer to its controller, which must retry until the cloud agrees.",
  applies: (scenario) => brings(scenario, (object) => isKind(object, 'Service') && wantsBalancer(object)),
  state: () => ({ retired: new Set(), unsafe: new Set(), refused: new Set() }),
  on: {
    request({ actor, request, reply, fate }, { state: { refused } }) {
      if (actor !== LOAD_BALANCER_CONTROLLER || request.verb !== 'patch' || fate) return undefined;
      if (reply.ok || reply.code === 404) refused.delete(request.key);
      else refused.add(request.key);
      return undefined;
    },
    write({ actor, change }, { world, state: { retired, unsafe }, exercised }) {
      if (change.kind !== 'Service') return undefined;
      const { key, previous, next } = change as typeof change & { previous?: Service; next?: Service };
      const [wanted, wants] = [previous, next].map((each) => each !== undefined && wantsBalancer(each));
      const [held, holds] = [previous, next].map((each) => each?.metadata.finalizers?.includes(CLEANUP_FINALIZER));
      if (wants && !wanted && retired.has(key)) unsafe.add(key);
      if (wanted && !wants) retired.add(key);
      if (held && !holds && actor !== LOAD_BALANCER_CONTROLLER) unsafe.add(key);
      if (!previous || next || !retired.has(key) || unsafe.has(key)) return undefined;
      exercised();
      const balancer = world.cloud.get(`${LOAD_BALANCER}/${balancerName(previous)}`) as LoadBalancer | undefined;
      return balancer && about(key, 'outlives', 'is gone while its load balancer is still there', balancer);
    },
  },
  atRest({ world, state: { unsafe, refused }, exercised }) {
    if (!world.workQueues.has(LOAD_BALANCER_CONTROLLER)) return undefined;
    const isJudged = (key: string): boolean => !unsafe.has(key) && !refused.has(key);
    const leaks = cloudResources(world.cloud, LOAD_BALANCER).flatMap((balancer) => {
      const key = balancer.spec.service;
      const service = getObject(world.store, 'Service', key);
      const isWanted = service && wantsBalancer(service) && balancerName(service) === keyOf(balancer);
      return isWanted || !isJudged(key) ? [] : about(key, 'leaked', 'has left a load balancer behind', balancer);
    });
    const services = listObjects(world.store, 'Service').filter((each) => wantsBalancer(each) && isJudged(keyOf(each)));
    if (services.length > 0) exercised();
    return [...leaks, ...services.flatMap((service) => shortfall(world, service) ?? [])];
  },
};

export const routesMatchNodes: Property = {
  id: 'routes-match-nodes',
  summary: "At rest the cloud has exactly one route for each Node's podCIDR, and no other.",
  explanation:
    'Routes are kept where a Node has a podCIDR or allocate-node-cidrs is set, unless configure-cloud-routes is false or ' +
    'a network plugin has set NetworkUnavailable.',
  remedy:
    "Give each Node a podCIDR of its own. The route controller must compare the cloud's routes with the Nodes again after a failure.",
  applies: ({ objects, settings }) => hasRoutes(settings ?? {}, objects),
  atRest({ world, exercised }) {
    if (!world.workQueues.has(ROUTE_CONTROLLER)) return undefined;
    const spare = new Map(cloudResources(world.cloud, ROUTE).map((route) => [keyOf(route), route]));
    for (const node of listObjects(world.store, 'Node')) {
      const route = routeOf(node);
      if (!route) continue;
      exercised();
      const { node: name, range } = route.spec;
      const involved = [idOf(node), idOf(route)];
      if (!spare.delete(keyOf(route)))
        return { cause: 'absent', message: `${name} has no route for ${range}.`, involved };
      if (networkOf(node)?.status === 'True')
        return { cause: 'unavailable', message: `${name} has its route, but stays NetworkUnavailable.`, involved };
    }
    const [route] = spare.values();
    if (!route) return undefined;
    const message = `The cloud still routes ${route.spec.range} to ${route.spec.node}, which no longer has that range.`;
    return { cause: 'stale', message, involved: [idOf(route), `Node/${route.spec.node}`] };
  },
};
