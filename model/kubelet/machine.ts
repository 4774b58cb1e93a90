// What exists on a node outside the kubelet's memory, and so outlives a kubelet restart.
import { statedUsage } from '../objects/behaviour.ts';
import { findCondition, keyOf, uidOf } from '../objects/meta.ts';
import { type Node, type Pressure, PRESSURE_CONDITIONS, PRESSURES } from '../objects/node.ts';
import { isMirror, type Pod } from '../objects/pod.ts';
import { fromTimestamp } from '../objects/time.ts';

export type Exit = Readonly<{ code: number; startedAt: number; at: number }>;

/** A pod's containers, which start and end together. Replaced whole, never edited. */
export type Sandbox = Readonly<{
  pod: Pod;
  /** The last part of its IP address. */
  address: number;
  startedAt: number;
  restarts: number;
  /** Absent while the containers run. */
  exit: Exit | undefined;
  previousExit: Exit | undefined;
}>;

export interface Machine {
  readonly name: string;
  /** Keeps its pods' addresses apart from other machines'. */
  readonly subnet: number;
  /** The Node that its kubelet would register. */
  node: Node;
  poweredOn: boolean;
  /** The user or the input switched it off, so no fault's healing switches it on. */
  keptOff: boolean;
  /** Cut off from the API server. */
  partitioned: boolean;
  /** Set while a kubelet process starts that stands for one which was running all along: at boot, after a partition. */
  continuing: boolean;
  /** False if the input says Ready=False: the kubelet runs, but can start nothing. */
  readonly healthy: boolean;
  /** What the input and the user's lines brought about. */
  readonly pressure: Set<Pressure>;
  injectedPressure: Pressure | undefined;
  /** Whether a pod that says how much memory it uses has ever started here. */
  hasStatedMemory: boolean;
  /** By `sandboxId`. */
  readonly sandboxes: Map<string, Sandbox>;
  /** The manifests on its disk, known from their mirror pods, by key. */
  readonly staticPods: Map<string, Pod>;
}

export const ExitCode = { error: 1, killed: 137, terminated: 143, lost: 255 } as const;

/** `node` has its status filled in, as `completeNode` does. */
export function createMachine(node: Node, subnet = 0): Machine {
  const statusOf = (type: string): string | undefined => findCondition(node.status?.conditions, type)?.status;
  return {
    name: node.metadata.name,
    subnet,
    node,
    poweredOn: true,
    keptOff: false,
    partitioned: false,
    continuing: false,
    healthy: statusOf('Ready') !== 'False',
    pressure: new Set(PRESSURES.filter((pressure) => statusOf(PRESSURE_CONDITIONS[pressure]) === 'True')),
    injectedPressure: undefined,
    hasStatedMemory: false,
    sandboxes: new Map(),
    staticPods: new Map(),
  };
}

export function isUnder(machine: Machine, pressure: Pressure): boolean {
  return machine.injectedPressure === pressure || machine.pressure.has(pressure);
}

/** A static pod's containers outlive its mirror pods. */
export function sandboxId(pod: Pod): string {
  return isMirror(pod) ? keyOf(pod) : uidOf(pod);
}

/** What really runs, whatever the API says. Each pod is as the kubelet knew it when it started the containers. */
export function runningPods(machine: Machine): Pod[] {
  const pods: Pod[] = [];
  for (const { pod, exit } of machine.sandboxes.values()) if (!exit) pods.push(pod);
  return pods;
}

function freeAddress({ sandboxes }: Machine): number {
  const taken = new Set<number>();
  for (const { address } of sandboxes.values()) taken.add(address);
  let address = 2;
  while (taken.has(address)) address++;
  return address;
}

export function startContainers(machine: Machine, pod: Pod, now: number): Sandbox {
  const id = sandboxId(pod);
  const old = machine.sandboxes.get(id);
  const address = old?.address ?? freeAddress(machine);
  const restarts = old ? old.restarts + 1 : 0;
  const sandbox = { pod, address, startedAt: now, restarts, exit: undefined, previousExit: old?.exit };
  machine.hasStatedMemory ||= statedUsage(pod, 'memory') !== undefined;
  machine.sandboxes.set(id, sandbox);
  return sandbox;
}

/** Gives a pod that was Running before the run began its containers. */
export function restoreContainers(machine: Machine, pod: Pod, now: number): void {
  const status = pod.status?.containerStatuses?.[0];
  const startedAt = fromTimestamp(status?.state?.running?.startedAt) || now;
  const sandbox = { ...startContainers(machine, pod, startedAt), restarts: status?.restartCount ?? 0 };
  machine.sandboxes.set(sandboxId(pod), sandbox);
  if (isMirror(pod)) machine.staticPods.set(keyOf(pod), pod);
}

/** Returns whether they were running. */
export function endContainers(machine: Machine, id: string, code: number, at: number): boolean {
  const sandbox = machine.sandboxes.get(id);
  if (!sandbox || sandbox.exit) return false;
  machine.sandboxes.set(id, { ...sandbox, exit: { code, startedAt: sandbox.startedAt, at } });
  return true;
}
