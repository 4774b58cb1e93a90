// What a scheduling cycle reads: the nodes, and the pods charged to each. Upstream: pkg/scheduler/framework/types.go.
import type { Labels } from '../objects/meta.ts';
import { type Node, ZONE_LABEL } from '../objects/node.ts';
import { type Pod, priorityOf } from '../objects/pod.ts';
import type { Amounts } from '../objects/quantity.ts';
import {
  addAmounts,
  allocatableOf,
  amountsOf,
  memoizeByResources,
  podRequests,
  totalRequests,
} from '../objects/resources.ts';
import { heldRequests, mayBeResized } from '../objects/resize.ts';
import { countPod, createGroups, type Groups } from './groups.ts';
import type { Storage } from './storage.ts';

export interface NodeInfo {
  readonly name: string;
  /** Absent in a ghost: an entry that only holds the pods of a node that is gone, or not yet seen. */
  node: Node | undefined;
  allocatable: Amounts;
  readonly pods: Pod[];
  /** Replaced at each change, so that facts can share it. */
  requested: Amounts;
  /** For scoring, with defaults in place of missing requests. */
  nonZeroCpu: number;
  nonZeroMemory: number;
}

export type KnownNode = NodeInfo & { node: Node };

export interface Snapshot {
  readonly nodes: Map<string, NodeInfo>;
  /** Without ghosts, in the order in which a cycle visits them. Made on demand. */
  order: readonly KnownNode[] | undefined;
  readonly groups: Groups;
  /** No charged pod has a lower priority. */
  priorityFloor: number;
  /** The labels of the Namespace objects. */
  readonly namespaces: Map<string, Labels | undefined>;
  /** Absent if the scenario has no claims. */
  readonly storage: Storage | undefined;
}

/** From this many nodes on, a cycle stops looking once it has found enough. */
export const SAMPLING_THRESHOLD = 100;

const NOTHING: Amounts = Object.freeze({ cpu: 0, memory: 0, pods: 0 });
const DEFAULT_REQUESTS: Amounts = { cpu: 100, memory: 200 * 1024 ** 2 };

export const nonZeroRequests = memoizeByResources((spec) =>
  totalRequests(spec, (container) => ({ ...DEFAULT_REQUESTS, ...amountsOf(container.resources?.requests) })),
);

export function createSnapshot(storage?: Storage): Snapshot {
  return {
    nodes: new Map(),
    order: undefined,
    groups: createGroups(),
    priorityFloor: Infinity,
    namespaces: new Map(),
    storage,
  };
}

export function emptyNodeInfo(name: string): NodeInfo {
  const requested = { cpu: 0, memory: 0 };
  return { name, node: undefined, allocatable: NOTHING, pods: [], requested, nonZeroCpu: 0, nonZeroMemory: 0 };
}

function entryFor(snapshot: Snapshot, name: string): NodeInfo {
  let info = snapshot.nodes.get(name);
  if (!info) snapshot.nodes.set(name, (info = emptyNodeInfo(name)));
  return info;
}

export function knownNode(snapshot: Snapshot, name: string | undefined): KnownNode | undefined {
  const info = name === undefined ? undefined : snapshot.nodes.get(name);
  return info?.node ? (info as KnownNode) : undefined;
}

export function setNode(snapshot: Snapshot, node: Node): void {
  const info = entryFor(snapshot, node.metadata.name);
  if (!info.node || info.node.metadata.labels !== node.metadata.labels) snapshot.order = undefined;
  info.node = node;
  info.allocatable = allocatableOf(node);
}

export function removeNode(snapshot: Snapshot, name: string): void {
  const info = entryFor(snapshot, name);
  info.node = undefined;
  info.allocatable = NOTHING;
  snapshot.order = undefined;
  if (info.pods.length === 0) snapshot.nodes.delete(name);
}

/** One node of each zone in turn, so that a sample covers them all. */
function acrossZones(nodes: readonly KnownNode[]): KnownNode[] {
  const taken = new Map<string | undefined, number>();
  const rounds: KnownNode[][] = [];
  for (const info of nodes) {
    const zone = info.node.metadata.labels?.[ZONE_LABEL];
    const round = taken.get(zone) ?? 0;
    taken.set(zone, round + 1);
    (rounds[round] ??= []).push(info);
  }
  return rounds.flat();
}

export function listNodes(snapshot: Snapshot): readonly KnownNode[] {
  if (snapshot.order) return snapshot.order;
  const nodes = [...snapshot.nodes.values()].filter((info): info is KnownNode => info.node !== undefined);
  nodes.sort((a, b) => (a.name < b.name ? -1 : 1));
  return (snapshot.order = nodes.length < SAMPLING_THRESHOLD ? nodes : acrossZones(nodes));
}

function adjust(snapshot: Snapshot, info: NodeInfo, pod: Pod, sign: 1 | -1): void {
  const requested = { ...info.requested };
  addAmounts(requested, heldRequests(pod), sign);
  info.requested = requested;
  const { cpu = 0, memory = 0 } = nonZeroRequests(pod.spec);
  info.nonZeroCpu += sign * cpu;
  info.nonZeroMemory += sign * memory;
  countPod(snapshot.groups, pod, info.name, sign);
}

export function charge(snapshot: Snapshot, pod: Pod, node: string): void {
  const info = entryFor(snapshot, node);
  info.pods.push(pod);
  snapshot.priorityFloor = Math.min(snapshot.priorityFloor, priorityOf(pod));
  adjust(snapshot, info, pod, 1);
}

/** `pod` is the very copy that was charged. */
export function refund(snapshot: Snapshot, pod: Pod, node: string): void {
  const info = snapshot.nodes.get(node);
  const place = info?.pods.indexOf(pod) ?? -1;
  if (!info || place < 0) return;
  info.pods.splice(place, 1);
  adjust(snapshot, info, pod, -1);
  if (!info.node && info.pods.length === 0) snapshot.nodes.delete(node);
}

function countsAlike({ metadata: a, spec: left }: Pod, { metadata: b, spec: right }: Pod): boolean {
  return (
    a.labels === b.labels &&
    a.ownerReferences === b.ownerReferences &&
    a.deletionTimestamp === b.deletionTimestamp &&
    left.affinity === right.affinity &&
    (left === right || podRequests(left) === podRequests(right))
  );
}

/** Swaps in a newer copy of a charged pod. Most updates change only its status, and then no total moves. */
export function recharge(snapshot: Snapshot, previous: Pod, next: Pod, node: string): void {
  const pods = snapshot.nodes.get(node)?.pods ?? [];
  const place = pods.indexOf(previous);
  if (place >= 0 && countsAlike(previous, next) && !mayBeResized(next) && !mayBeResized(previous)) {
    pods[place] = next;
    return;
  }
  charge(snapshot, next, node);
  refund(snapshot, previous, node);
}
