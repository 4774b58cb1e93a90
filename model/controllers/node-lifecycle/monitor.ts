// One pass over the nodes' health. Upstream runs it every period; here it runs only at the ticks where it can matter.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import type { Reconcile } from '../../client/controller.ts';
import { isGone, rewrite } from '../../client/rewrite.ts';
import type { Sync } from '../../client/sync.ts';
import { type Condition, findCondition, withCondition } from '../../objects/meta.ts';
import { isNodeReady, type Node, PRESSURE_CONDITIONS } from '../../objects/node.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import { type Taint, TaintKey } from '../../objects/taints.ts';
import { toTimestamp } from '../../objects/time.ts';
import { changeTaints, hasTaint, readinessTaints } from './taints.ts';
import { type Health, rateZones, takeToken, type Zone, type ZoneLimits, zoneOf } from './zones.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** The controller has heard nothing from the node since `since`, and marks it Unknown. */
    'node-silent': { node: string; since: number };
    /** While no node is ready, none gets a NoExecute taint. */
    'full-disruption': { on: boolean };
  }
}

/** No node or pod has this key. */
export const MONITOR = 'node health';

export type Timing = ZoneLimits & Readonly<{ period: number; gracePeriod: number }>;

export interface Memory {
  /** For each node whose Lease is not being renewed, the tick at which it last showed a sign of life. */
  readonly lastHeard: Map<string, number>;
  readonly zones: Map<string, Zone>;
  /** Nodes whose pods are still to be marked unready. */
  readonly unmarked: Set<string>;
  /** The last pass saw an unready node, so any node's change may change a zone's rate. */
  troubled: boolean;
  fullDisruption: boolean;
}

export function tickFrom(time: number, { period }: Timing): number {
  return Math.ceil(time / period) * period;
}

export function monitorAt(context: Context<Memory>, time: number, timing: Timing): void {
  context.enqueueAfter(MONITOR, tickFrom(time, timing) - context.now);
}

export function readyCondition(node: Node): Condition | undefined {
  return findCondition(node.status?.conditions, 'Ready');
}

function asUnknown(node: Node, now: number): Node {
  let conditions = node.status?.conditions;
  for (const type of ['Ready', ...Object.values(PRESSURE_CONDITIONS)]) {
    const { lastHeartbeatTime } = findCondition(conditions, type) ?? {};
    const times = { lastHeartbeatTime, lastTransitionTime: toTimestamp(now) };
    conditions = withCondition(conditions, { type, status: 'Unknown', reason: 'NodeStatusUnknown', ...times });
  }
  return { ...node, status: { ...node.status, conditions } };
}

/** The phase stays as it is. Returns whether it is done with. */
export function* markUnready(pod: Pod, now: number): Reconcile<boolean> {
  if (!isReady(pod)) return true;
  const unready: Condition = { type: 'Ready', status: 'False', lastTransitionTime: toTimestamp(now) };
  const conditions = withCondition(pod.status?.conditions, unready);
  const reply = yield* api.updateStatus({ ...pod, status: { ...pod.status, conditions } });
  return reply.ok || isGone(reply);
}

/** Returns the node as it then is, or nothing if the write failed. */
function* markUnknown(sync: Sync<Memory>, node: Node, since: number, now: number): Reconcile<Node | undefined> {
  const { name } = node.metadata;
  const heartbeat = readyCondition(node)?.lastHeartbeatTime;
  sync.record({ type: 'node-silent', node: name, since });
  const reply = yield* rewrite(node, 'status', (current) => {
    const ready = readyCondition(current);
    return ready?.status === 'Unknown' || ready?.lastHeartbeatTime !== heartbeat ? undefined : asUnknown(current, now);
  });
  if (!reply.ok) return isGone(reply) ? node : undefined;
  if (!isNodeReady(reply.value)) sync.use(({ memory }) => void memory.unmarked.add(name));
  return reply.value;
}

function* markPods(sync: Sync<Memory>, { node, ready }: Health, now: number): Reconcile<boolean> {
  const { name } = node.metadata;
  let done = true;
  if (!ready) for (const pod of sync.list('Pod', { node: name })) done = (yield* markUnready(pod, now)) && done;
  if (done) sync.use(({ memory }) => memory.unmarked.delete(name));
  return done;
}

function noExecuteTaint(node: Node): Taint {
  const key = readyCondition(node)?.status === 'False' ? TaintKey.notReady : TaintKey.unreachable;
  return { key, effect: 'NoExecute' };
}

/** Brings the zones' queues up to date, and takes from them the nodes whose turn it is. */
function takeTurns(context: Context<Memory>, nodes: readonly Health[], timing: Timing): Node[] {
  const { memory, now } = context;
  const on = rateZones(memory.zones, nodes, timing, now);
  if (on !== memory.fullDisruption) context.record({ type: 'full-disruption', on });
  memory.fullDisruption = on;
  memory.troubled = nodes.some(({ ready }) => !ready);

  // As upstream's tainter does, it waits for its cache to show the node as unready.
  const untainted = new Map<string, Node>();
  for (const { node, ready } of nodes) {
    if (ready || isNodeReady(node) || readinessTaints(node).length > 0) continue;
    untainted.set(node.metadata.name, node);
    memory.zones.get(zoneOf(node))?.waiting.add(node.metadata.name);
  }
  const turns: Node[] = [];
  for (const zone of memory.zones.values()) {
    for (const name of zone.waiting) {
      const node = untainted.get(name);
      if (node && zone.tokenAt > now) {
        if (zone.tokenAt < Infinity) context.enqueueAfter(MONITOR, zone.tokenAt - now);
        continue;
      }
      zone.waiting.delete(name);
      if (!node) continue;
      takeToken(zone, now);
      turns.push(node);
    }
  }
  return turns;
}

export function* monitor(sync: Sync<Memory>, timing: Timing): Reconcile {
  const { now, lastHeard } = sync.use((context) => {
    context.cancelTimer(MONITOR);
    return { now: context.now, lastHeard: new Map(context.memory.lastHeard) };
  });
  let done = true;
  const nodes: Health[] = [];
  for (const node of sync.list('Node')) {
    const { name } = node.metadata;
    let latest: Node | undefined = node;
    if (lastHeard.has(name) && readyCondition(node)?.status !== 'Unknown') {
      // Earlier writes of this pass took time, in which the node may have been heard again.
      const since = sync.use(({ memory }) => memory.lastHeard.get(name)) ?? Infinity;
      if (since + timing.gracePeriod <= now) latest = yield* markUnknown(sync, node, since, now);
      else if (since < Infinity) sync.use((context) => monitorAt(context, since + timing.gracePeriod, timing));
    }
    done &&= latest !== undefined;
    nodes.push({ node, ready: isNodeReady(latest ?? node) });
  }

  const unmarked = sync.use(({ memory }) => new Set(memory.unmarked));
  const turns = sync.use((context) => takeTurns(context, nodes, timing));
  const fullDisruption = sync.use(({ memory }) => memory.fullDisruption);
  for (const health of nodes) {
    const { node, ready } = health;
    if (unmarked.has(node.metadata.name)) done = (yield* markPods(sync, health, now)) && done;
    const present = readinessTaints(node);
    if (present.length === 0 && !turns.includes(node)) continue;
    // Swapping one taint for the other needs no turn.
    const add = ready || fullDisruption ? [] : [noExecuteTaint(node)];
    const remove = present.filter((taint) => !hasTaint(add, taint));
    done = (yield* changeTaints(node, { add, remove }, now)) && done;
  }
  if (!done) sync.use((context) => monitorAt(context, context.now + 1, timing));
}
