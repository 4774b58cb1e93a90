// Which pods each Service selects, and the handlers that the Endpoints and EndpointSlice controllers have in common.
// Upstream (endpointslice/util/controller_utils.go) scans the namespace each time; an index gives the same answers.
import type { Context } from '../../client/context.ts';
import { type Watch, watch } from '../../client/controller.ts';
import { deepEqual } from '../../objects/equality.ts';
import { memoize } from '../../objects/memo.ts';
import { isTerminating, keyOf } from '../../objects/meta.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import { hasLabels, labelValue } from '../../objects/selectors.ts';
import { type EndpointPort, type PodReference, selectorOf, type Service, targetPortOf } from '../../objects/service.ts';

export interface Members {
  /** Services by namespace, and then by the first label of their selector and its value. */
  readonly selecting: Map<string | undefined, Map<string, Map<string | undefined, Set<Service>>>>;
  /** As they were indexed. A delete event may carry a later state. */
  readonly services: Map<string, Service>;
  /** By Service: the keys of its pods that have an address. */
  readonly pods: Map<string, Set<string>>;
  /** False during the first list, whose pods are sorted out in one pass at its end. */
  started: boolean;
}

export const createMembers = (): Members => ({
  selecting: new Map(),
  services: new Map(),
  pods: new Map(),
  started: false,
});

function within<K, V>(map: Map<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = map.get(key);
  if (!value) map.set(key, (value = create()));
  return value;
}

function peersOf({ selecting }: Members, service: Service): Set<Service> | undefined {
  const [first] = Object.entries(selectorOf(service) ?? {});
  if (!first) return undefined;
  const labels = within(selecting, service.metadata.namespace, () => new Map());
  const values = within(labels, first[0], () => new Map());
  return within(values, first[1], () => new Set());
}

const NONE: readonly Service[] = [];

/** A pod without an address is in no list, so its events leave nothing to do. */
function servicesOf({ selecting }: Members, pod: Pod | undefined): readonly Service[] {
  const byLabel = pod?.status?.podIP === undefined ? undefined : selecting.get(pod.metadata.namespace);
  if (!pod || !byLabel) return NONE;
  const { labels } = pod.metadata;
  const found: Service[] = [];
  for (const [label, byValue] of byLabel) {
    for (const service of byValue.get(labelValue(labels, label)) ?? NONE)
      if (hasLabels(service.spec.selector, labels)) found.push(service);
  }
  return found;
}

function serviceChanged(context: Context<Members>, key: string, next: Service | undefined): void {
  const { memory } = context;
  const previous = memory.services.get(key);
  if (previous) peersOf(memory, previous)?.delete(previous);
  if (next) peersOf(memory, next)?.add(next);
  if (next) memory.services.set(key, next);
  else memory.services.delete(key);
  const selector = next && selectorOf(next);
  if (!selector) memory.pods.delete(key);
  else if (!previous || !deepEqual(selectorOf(previous), selector)) {
    const selects = ({ metadata, status }: Pod): boolean =>
      status?.podIP !== undefined &&
      metadata.namespace === next.metadata.namespace &&
      hasLabels(selector, metadata.labels);
    memory.pods.set(key, new Set(memory.started ? context.list('Pod').filter(selects).map(keyOf) : []));
  }
  if (selector || !next) context.enqueue(key);
}

export function startMembers(context: Context<Members>): void {
  const { memory } = context;
  memory.started = true;
  if (memory.pods.size === 0) return;
  for (const pod of context.list('Pod'))
    for (const service of servicesOf(memory, pod)) memory.pods.get(keyOf(service))?.add(keyOf(pod));
}

/** As upstream, this misses an unready pod that finishes, and takes every update of a terminating one. */
function isNews(previous: Pod, next: Pod): boolean {
  return (
    isTerminating(next) ||
    isTerminating(previous) ||
    isReady(previous) !== isReady(next) ||
    previous.status?.podIP !== next.status?.podIP
  );
}

/** `hasLeft` says of a terminating pod that the Service no longer lists it, so that its last events queue nothing. */
export function memberWatches<Memory extends Members>(
  hasLeft: (pod: Pod, service: Service) => boolean,
): Watch<Memory>[] {
  function podChanged(context: Context<Members>, previous: Pod | undefined, next: Pod | undefined): void {
    const { memory } = context;
    if (!memory.started || memory.pods.size === 0 || previous === next) return;
    const news = !previous || !next || isNews(previous, next);
    if (!news && previous.metadata.labels === next.metadata.labels) return;
    const before = servicesOf(memory, previous);
    const after = servicesOf(memory, next);
    const isOut = (pod: Pod | undefined, service: Service): boolean =>
      !pod || (isTerminating(pod) && hasLeft(pod, service));
    for (const service of before) {
      const stays = after.includes(service);
      if (!stays) memory.pods.get(keyOf(service))?.delete(keyOf(previous as Pod));
      if (stays && !news) continue;
      if (!isOut(previous, service) || (stays && !isOut(next, service))) context.enqueueObject(service);
    }
    for (const service of after) {
      if (before.includes(service)) continue;
      memory.pods.get(keyOf(service))?.add(keyOf(next as Pod));
      if (!isOut(next, service)) context.enqueueObject(service);
    }
  }
  return [
    watch<'Service', Memory>('Service', {
      add: (service, context) => serviceChanged(context, keyOf(service), service),
      update: (_previous, next, context) => serviceChanged(context, keyOf(next), next),
      delete: (service, context) => serviceChanged(context, keyOf(service), undefined),
    }),
    watch<'Pod', Memory>('Pod', {
      add: (pod, context) => podChanged(context, undefined, pod),
      update: (previous, next, context) => podChanged(context, previous, next),
      delete: (pod, context) => podChanged(context, pod, undefined),
    }),
  ];
}

export function membersOf(context: Context<Members>, key: string): Pod[] {
  const pods: Pod[] = [];
  for (const member of context.memory.pods.get(key) ?? []) {
    const pod = context.get('Pod', member);
    if (pod) pods.push(pod);
  }
  return pods;
}

export function referenceTo({ metadata: { namespace, name, uid } }: Pod): PodReference {
  return { kind: 'Pod', namespace, name, uid };
}

export function hostnameIn({ spec }: Pod, service: Service): string | undefined {
  return spec.subdomain === service.metadata.name ? spec.hostname : undefined;
}

// Pods of one template share their containers, and so their ports.
const portsByTemplate = memoize((_spec: Service['spec']) => new WeakMap<object, readonly EndpointPort[]>());

/** The Service's ports that the pod has, by name. */
export function portsOf(service: Service, pod: Pod): readonly EndpointPort[] {
  const known = portsByTemplate(service.spec);
  let ports = pod.spec.initContainers ? undefined : known.get(pod.spec.containers);
  if (ports) return ports;
  ports = (service.spec.ports ?? [])
    .flatMap((each) => {
      const { name, protocol, appProtocol } = each;
      const port = targetPortOf(pod, each);
      return port === undefined ? [] : { name, port, protocol, appProtocol };
    })
    .sort((a, b) => ((a.name ?? '') < (b.name ?? '') ? -1 : 1));
  if (!pod.spec.initContainers) known.set(pod.spec.containers, ports);
  return ports;
}
