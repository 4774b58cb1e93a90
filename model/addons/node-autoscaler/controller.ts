// What Karpenter and the cluster autoscaler have in common: a pod that fits nowhere gets a new node after a delay, and
// a node whose pods fit elsewhere is drained and deleted, one at a time. Both poll; watches say when a poll could matter.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Component, type Controller, type Handlers, type Reconcile, watch } from '../../client/controller.ts';
import { isGone } from '../../client/rewrite.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import { isInLostZone, zoneOf } from '../../environment/faults/zones.ts';
import { addMachine, powerOff } from '../../environment/machines.ts';
import { isDaemonPod } from '../../environment/operations/drain.ts';
import type { World } from '../../environment/world.ts';
import { type ApiObject, findCondition, isTerminating, keyOf } from '../../objects/meta.ts';
import { HOSTNAME_LABEL, isNodeReady, type Node } from '../../objects/node.ts';
import { isActive, isMirror, isTerminal, type Pod } from '../../objects/pod.ts';
import { matchesSelector } from '../../objects/selectors.ts';
import { durationType, type Setting } from '../../objects/settings.ts';
import { TaintKey } from '../../objects/taints.ts';
import { SECOND } from '../../objects/time.ts';
import { VIEWED_KINDS } from '../../scheduler/storage.ts';
import { dropNode, expectNode, place, snapshotOf } from './trial.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** A node autoscaler has asked the cloud for a machine, for this pod and any others that fit. */
    'node-requested': { node: Node; pod: Pod };
    /** A node autoscaler is about to drain a node, whose `pods` it has found room for. */
    'node-unneeded': { node: string; pods: readonly Pod[] };
  }
}

export const provisionTime: Setting<number> = {
  name: 'node-provision-time',
  summary: 'How long a node that Karpenter or the cluster autoscaler asks for takes to join.',
  default: '1m',
  type: durationType,
};

/** Where the two autoscalers differ. */
export interface Provider {
  readonly name: string;
  /** The taint that keeps pods off a node that it is removing. */
  readonly taint: string;
  /** The kinds that it reads besides those of the scheduler. */
  readonly reads: readonly string[];
  /** The nodes that it could add for this pod, best first. Each name is a prefix. `nodes` include those on their way. */
  offers(context: Context<unknown>, pod: Pod, nodes: readonly Node[]): Node[];
  /** For how long the node must be unneeded before it goes; undefined if it stays. `pods` would have to move. */
  removableAfter(context: Context<unknown>, node: Node, pods: readonly Pod[]): number | undefined;
}

interface Memory {
  /** The nodes that it has asked for, until they are ready, by name. */
  readonly coming: Map<string, Readonly<{ node: Node; at: number }>>;
  /** Since when each node has been unneeded. */
  readonly unneeded: Map<string, number>;
  /** Nodes that it has deleted, whose machines are yet to be stopped. */
  readonly deleted: string[];
  /** The number in the name of the last node that it asked for. */
  serial: number;
}

const GROW = 'grow';
const SHRINK = 'shrink';
const SCAN_PERIOD = 10 * SECOND;
/** Pods that keep coming and going keep nodes doing so, which is rest. A run's ending cuts that short. */
const REMOVALS = 20;

const mustMove = (pod: Pod): boolean => !isTerminal(pod) && !isDaemonPod(pod) && !isMirror(pod);
const hasTaint = ({ spec }: Node, key: string): boolean => spec?.taints?.some((taint) => taint.key === key) ?? false;
const hasJoined = (node: Node | undefined): boolean =>
  !!node && isNodeReady(node) && !hasTaint(node, TaintKey.notReady);

function isUnschedulable(pod: Pod): boolean {
  if (pod.spec.nodeName || pod.status?.nominatedNodeName || !isActive(pod) || isDaemonPod(pod)) return false;
  return findCondition(pod.status?.conditions, 'PodScheduled')?.reason === 'Unschedulable';
}

function named(context: Context<Memory>, offer: Node): Node {
  let serial = context.memory.serial + 1;
  while (context.get('Node', `${offer.metadata.name}-${serial}`)) serial++;
  const name = `${offer.metadata.name}-${serial}`;
  const labels = { ...offer.metadata.labels, [HOSTNAME_LABEL]: name };
  return { ...offer, metadata: { ...offer.metadata, name, labels } };
}

/** Offers in a zone whose every node is unreachable go last. */
function soundZonesFirst(offers: readonly Node[], nodes: readonly Node[]): Node[] {
  const isDown = (offer: Node): number => {
    const there = nodes.filter((node) => zoneOf(node) === zoneOf(offer));
    return Number(there.length > 0 && there.every((node) => hasTaint(node, TaintKey.unreachable)));
  };
  return offers.toSorted((a, b) => isDown(a) - isDown(b));
}

function grow(context: Context<Memory>, provider: Provider, delay: number): void {
  const { memory, now } = context;
  const { coming } = memory;
  for (const name of coming.keys()) if (hasJoined(context.get('Node', name))) coming.delete(name);
  const pending = context.list('Pod').filter(isUnschedulable);
  if (pending.length > 0) {
    const snapshot = snapshotOf(context);
    for (const { node } of coming.values()) expectNode(context, snapshot, node);
    for (const pod of pending) {
      if (place(snapshot, pod)) continue;
      const nodes = [...snapshot.nodes.values()].flatMap(({ node }) => node ?? []);
      for (const offer of soundZonesFirst(provider.offers(context, pod, nodes), nodes)) {
        const node = named(context, offer);
        expectNode(context, snapshot, node);
        if (place(snapshot, pod)) {
          memory.serial = Number(/\d+$/.exec(keyOf(node)));
          coming.set(keyOf(node), { node, at: now + delay });
          context.record({ type: 'node-requested', node, pod });
          break;
        }
        dropNode(snapshot, keyOf(node));
      }
    }
  }
  for (const { at } of coming.values()) if (at > now) context.enqueueAfter(GROW, at - now);
}

function isHeldByBudget(context: Context<unknown>, { metadata }: Pod): boolean {
  return context
    .list('PodDisruptionBudget')
    .filter((budget) => budget.metadata.namespace === metadata.namespace)
    .some(({ spec, status }) => matchesSelector(spec.selector, metadata.labels) && !status?.disruptionsAllowed);
}

function fitElsewhere(context: Context<unknown>, node: Node, pods: readonly Pod[]): boolean {
  if (pods.length === 0) return true;
  const snapshot = snapshotOf(context);
  dropNode(snapshot, keyOf(node));
  return pods.every((pod) => place(snapshot, { ...pod, spec: { ...pod.spec, nodeName: undefined } }));
}

/** The node to remove now, if there is one. Sets the timer for the next that could be. */
function chooseUnneeded(context: Context<Memory>, provider: Provider): Node | undefined {
  const { memory, now } = context;
  const since = new Map(memory.unneeded);
  memory.unneeded.clear();
  if (context.list('Pod').some((pod) => isActive(pod) && !pod.spec.nodeName && !isUnschedulable(pod))) return undefined;
  const candidates = context
    .list('Node')
    .filter((node) => hasJoined(node) && !node.spec?.unschedulable && !isTerminating(node))
    .map((node) => ({ node, pods: context.list('Pod', { node: keyOf(node) }).filter(mustMove) }))
    .sort((a, b) => a.pods.length - b.pods.length);
  // A node that is empty may be the one that a waiting pod is about to get.
  const waiting = context.list('Pod').filter(isUnschedulable);
  if (waiting.some((pod) => place(snapshotOf(context), pod))) return undefined;
  for (const { node, pods } of candidates) {
    const wait = provider.removableAfter(context, node, pods);
    if (wait === undefined || pods.some((pod) => isHeldByBudget(context, pod))) continue;
    if (!fitElsewhere(context, node, pods.filter(isActive))) continue;
    const from = since.get(keyOf(node)) ?? now;
    memory.unneeded.set(keyOf(node), from);
    if (from + wait > now) context.enqueueAfter(SHRINK, from + wait - now);
    else if (context.anotherRound(SHRINK, REMOVALS)) {
      context.record({ type: 'node-unneeded', node: keyOf(node), pods });
      return node;
    }
  }
  return undefined;
}

function* shrink(sync: Sync<Memory>, provider: Provider): Reconcile {
  const leaving = sync.list('Node').find((node) => hasTaint(node, provider.taint));
  if (!leaving) {
    const node = sync.use((context) => chooseUnneeded(context, provider));
    const taints = [...(node?.spec?.taints ?? []), { key: provider.taint, effect: 'NoSchedule' } as const];
    if (node) orRetry(yield* api.update({ ...node, spec: { ...node.spec, taints } }));
    return;
  }
  const node = keyOf(leaving);
  const fieldSelector = [{ field: 'spec.nodeName', operator: '=', value: node } as const];
  const pods = orRetry(yield* api.list('Pod', { fieldSelector })).filter(mustMove);
  for (const pod of pods.filter(isActive)) {
    const reply = yield* api.evict(pod);
    // The budget's own event tells when a refused eviction is worth another try.
    if (!reply.ok && reply.code > 500) orRetry(reply);
  }
  if (pods.length > 0) return;
  sync.use(({ memory }) => memory.deleted.push(node));
  const reply = yield* api.delete(leaving);
  if (!isGone(reply)) orRetry(reply);
}

/** Does what the cloud would: stops the deleted machines, and starts those that are due. */
function runMachines(world: World, { coming, deleted }: Memory): void {
  for (const name of deleted.splice(0)) powerOff(world, name);
  for (const [name, { node, at }] of coming) {
    if (at > world.now || isInLostZone(world, node)) continue;
    // A restart makes it forget the names that it has used.
    if (world.machines.get(name)?.keptOff) world.machines.delete(name);
    addMachine(world, node);
  }
}

export function nodeAutoscaler(provider: Provider, kinds: readonly string[], delay: number): Component {
  const scan = (_object: ApiObject, context: Context<Memory>): void => {
    context.enqueueAfter(SHRINK, SCAN_PERIOD);
    if (context.memory.coming.size > 0 || context.list('Pod').some(isUnschedulable)) context.enqueue(GROW);
  };
  const onChange: Handlers<ApiObject, Memory> = {
    add: scan,
    update: (_previous, next, context) => scan(next, context),
    delete(object, context) {
      if (object.kind === 'Node') context.memory.coming.delete(keyOf(object));
      scan(object, context);
    },
  };
  const read = ['Pod', 'Node', 'DaemonSet', 'PodDisruptionBudget', 'Namespace', ...VIEWED_KINDS, ...provider.reads];
  const controller: Controller<Memory> = {
    name: provider.name,
    watches: read.filter((kind) => kinds.includes(kind)).map((kind) => watch(kind, onChange)),
    memory: () => ({ coming: new Map(), unneeded: new Map(), deleted: [], serial: 0 }),
    *sync(key, sync) {
      if (key === GROW) sync.use((context) => grow(context, provider, delay));
      else yield* shrink(sync, provider);
    },
    afterSync: (cluster, memory) => runMachines(cluster as World, memory),
  };
  return { controllers: [controller as Controller], addsNodes: true };
}
