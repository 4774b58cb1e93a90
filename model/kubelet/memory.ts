// What a kubelet knows, and loses when it restarts.
import type { Context } from '../client/context.ts';
import type { Pressure } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';
import type { StopCause } from './facts.ts';
import type { Machine, Sandbox } from './machine.ts';
import type { Runtime } from './runtime.ts';
import type { Mounts, StorageUse } from './volumes.ts';

/** The work queue's keys beside those of pods, which hold a slash. */
export const NODE_STATUS = 'node-status';
export const EVICTION = 'eviction';
export const ADMISSION = 'admission';
export const SHUTDOWN = 'shutdown';

/** Why the kubelet is stopping a pod for good. */
export type Termination = Readonly<{
  cause: StopCause;
  grace: number;
  /** For the pod's status, unless its containers exit with 0. */
  reason?: string;
  message?: string;
  /** Gets the DisruptionTarget condition. */
  disrupted?: boolean;
}>;

/** How a pod has ended. */
export type FinalStatus = Readonly<{
  /** Before 1.27 a deleted pod could keep its phase. */
  phase: 'Succeeded' | 'Failed' | undefined;
  reason?: string;
  message?: string;
  /** The message of its DisruptionTarget condition, if it gets one. */
  disruption?: string;
  rejected?: boolean;
}>;

/** Why a container is not started, as its status gives it. */
export type Waiting = Readonly<{ reason: string; message?: string }>;

/** Why a pod does not have the size that its spec wants. */
export type PendingResize = Readonly<{ reason: 'Deferred' | 'Infeasible'; message: string }>;

export interface BackOff {
  /** Set once the kubelet has seen the container exit. */
  restartAt: number | undefined;
  /** The wait before the next restart. */
  delay: number;
  /** The moment for which the last round of a restart loop was granted. */
  grantedFor: number | undefined;
}

export interface PodWorker {
  /** The latest that the watch has shown, at the size that it was granted. */
  pod: Pod;
  resize: PendingResize | undefined;
  readonly sandbox: string;
  readonly startTime: number;
  termination: Termination | undefined;
  /** Its containers as they were when it began to stop. */
  beforeStop: Sandbox['containers'] | undefined;
  /** A pod holds its resources until this is set, which is never before its containers have stopped. */
  ending: FinalStatus | undefined;
  /** Both are by a container's place in `behavioursOf`. `waiting` is replaced whole. */
  readonly backOffs: (BackOff | undefined)[];
  waiting: readonly (Waiting | undefined)[];
  /** A new kubelet takes a container for unready until it has probed it. */
  unprobedUntil: number | undefined;
  /** The final delete went through. */
  deleted: boolean;
  mounts: Mounts | undefined;
}

export interface KubeletMemory {
  readonly machine: Machine;
  readonly storage: StorageUse;
  /** False until the first list has been admitted, as one batch. */
  started: boolean;
  registered: boolean;
  /** By key. A pod that the watch shows as terminal needs none. */
  readonly workers: Map<string, PodWorker>;
  /** The keys of a critical pod whose victim is still stopping, and of the pods that have arrived since. */
  readonly unadmitted: string[];
  /** Terminal pods that admission counts until their next sync, by key. Empty in 1.34. */
  readonly lingering: Map<string, Pod>;
  /** The conditions that are raised, and when each clears: never, while the pressure lasts. */
  readonly conditions: Map<Pressure, number>;
  /** Since when each eviction threshold has been met, by its id. */
  readonly metSince: Map<string, number>;
  /** The key of the pod that is being evicted. No other is until it has stopped. */
  victim: string | undefined;
  /** The earliest moment for the next eviction. */
  evictAt: number;
  /** When the machine's graceful shutdown is over, once the kubelet knows of it. */
  shutdownAt: number | undefined;
}

export type Kubelet = Context<KubeletMemory>;

export function createMemory(machine: Machine, storage: StorageUse): KubeletMemory {
  return {
    machine,
    storage,
    started: false,
    registered: false,
    workers: new Map(),
    unadmitted: [],
    lingering: new Map(),
    conditions: new Map(),
    metSince: new Map(),
    victim: undefined,
    evictAt: 0,
    shutdownAt: undefined,
  };
}

/** The pods that admission counts: also those that are still stopping. */
export function activeWorkers({ workers }: KubeletMemory): PodWorker[] {
  const active: PodWorker[] = [];
  for (const worker of workers.values()) if (!worker.ending) active.push(worker);
  return active;
}

export function sandboxOf({ machine }: KubeletMemory, worker: PodWorker): Sandbox | undefined {
  return machine.sandboxes.get(worker.sandbox);
}

export function backOffOf(worker: PodWorker, index: number): BackOff {
  return (worker.backOffs[index] ??= { restartAt: undefined, delay: 0, grantedFor: undefined });
}

export function runtimeOf(kubelet: Kubelet): Runtime {
  return { machine: kubelet.memory.machine, now: kubelet.now, record: (fact) => kubelet.record(fact) };
}
