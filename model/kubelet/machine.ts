// What exists on a node outside the kubelet's memory, and so outlives a kubelet restart.
import { findCondition, keyOf, uidOf } from '../objects/meta.ts';
import { type Node, type Pressure, PRESSURE_CONDITIONS, PRESSURES } from '../objects/node.ts';
import { type Container, isMirror, type Pod } from '../objects/pod.ts';
import type { StopCause } from './facts.ts';

export type Exit = Readonly<{ code: number; cause: StopCause; startedAt: number; at: number }>;

/** One run of a container. Replaced whole, never edited. */
export type RuntimeContainer = Readonly<{
  /** As it was when the container started. */
  spec: Container;
  /** The attempt number of the sandbox in which it started. */
  attempt: number;
  startedAt: number;
  restarts: number;
  /** When all of its `kubeweave/needs` first held. Infinity until then. */
  needsMetAt: number;
  /** It was ready before the run began, so its start-up is over. */
  readyAtBoot: boolean;
  /** Whether its startup and readiness probes have passed, and whether it really answers requests. */
  started: boolean;
  ready: boolean;
  serving: boolean;
  /** How it is going to exit, once it has been told to stop. */
  stopping: Exit | undefined;
  /** Absent while it runs. */
  exit: Exit | undefined;
  previousExit: Exit | undefined;
}>;

/** A pod's network and containers. Replaced whole, never edited. */
export type Sandbox = Readonly<{
  pod: Pod;
  /** The last part of its IP address. */
  address: number;
  /** Rises with each reboot, after which the init containers run again. */
  attempt: number;
  /** In the order of `behavioursOf`. One that has never started is absent. */
  containers: readonly (RuntimeContainer | undefined)[];
  /** From the start of its first container to the exit of its last, with the gaps between init containers. */
  running: boolean;
  /** Whether every app container serves. */
  serving: boolean;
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
  /** Set during a graceful shutdown. A `timed` one ends with its grace period, and a `held` one when it is undone. */
  shutdown: 'timed' | 'held' | undefined;
  /** Cut off from the API server. */
  partitioned: boolean;
  /** The user has stopped its kubelet. */
  kubeletStopped: boolean;
  /** Set while a kubelet process starts that stands for one which was running all along: at boot, after a partition. */
  continuing: boolean;
  /** False if the input says Ready=False: the kubelet runs, but can start nothing. */
  readonly healthy: boolean;
  /** What the input and the user's lines brought about. */
  readonly pressure: Set<Pressure>;
  injectedPressure: Pressure | undefined;
  /** Whether a pod that says what it uses has ever started here. */
  hasStatedUsage: boolean;
  /** By `sandboxId`. */
  readonly sandboxes: Map<string, Sandbox>;
  /** The manifests on its disk, known from their mirror pods, by key. */
  readonly staticPods: Map<string, Pod>;
}

/** `node` has its status filled in, as `completeNode` does. */
export function createMachine(node: Node, subnet = 0): Machine {
  const statusOf = (type: string): string | undefined => findCondition(node.status?.conditions, type)?.status;
  return {
    name: node.metadata.name,
    subnet,
    node,
    poweredOn: true,
    keptOff: false,
    shutdown: undefined,
    partitioned: false,
    kubeletStopped: false,
    continuing: false,
    healthy: statusOf('Ready') !== 'False',
    pressure: new Set(PRESSURES.filter((pressure) => statusOf(PRESSURE_CONDITIONS[pressure]) === 'True')),
    injectedPressure: undefined,
    hasStatedUsage: false,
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

export function isRunning(
  container: RuntimeContainer | undefined,
): container is RuntimeContainer & { exit: undefined } {
  return container !== undefined && container.exit === undefined;
}

/** What really runs, whatever the API says. Each pod is as the kubelet knew it when it last started a container. */
export function runningPods(machine: Machine): Pod[] {
  const pods: Pod[] = [];
  for (const { pod, running } of machine.sandboxes.values()) if (running) pods.push(pod);
  return pods;
}

/**
 * Whether the pod really answers requests, whatever the API says: each app container runs, is past its start-up and
 * has what it needs. A container that was told to stop serves until it exits.
 */
export function serves(machine: Machine | undefined, pod: Pod): boolean {
  return machine?.sandboxes.get(sandboxId(pod))?.serving ?? false;
}
