// What a kubelet knows, and loses when it restarts.
import type { Context } from '../client/context.ts';
import { keyOf } from '../objects/meta.ts';
import type { Pressure } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';
import type { StopCause } from './facts.ts';
import { endContainers, type Machine } from './machine.ts';
import type { Mounts, StorageUse } from './volumes.ts';

/** The work queue's keys beside those of pods, which hold a slash. */
export const NODE_STATUS = 'node-status';
export const EVICTION = 'eviction';

/** Why a pod will never run again. */
export type Ending = Readonly<{
  /** Before 1.27 a deleted pod could keep its phase. */
  phase: 'Succeeded' | 'Failed' | undefined;
  reason?: string;
  message?: string;
  /** Gets the DisruptionTarget condition. */
  disrupted?: boolean;
  rejected?: boolean;
}>;

export interface PodWorker {
  /** The latest that the watch has shown. */
  pod: Pod;
  readonly sandbox: string;
  readonly startTime: number;
  /** A pod holds its resources until this is set, which is never before its containers have stopped. */
  ending: Ending | undefined;
  /** Set once the kubelet has seen the containers exit. */
  restartAt: number | undefined;
  /** The wait before the next restart. */
  backOff: number;
  /** The moment for which the last round of a restart loop was granted. */
  grantedFor: number | undefined;
  /** The final delete went through. */
  deleted: boolean;
  mounts: Mounts | undefined;
}

export interface KubeletMemory {
  readonly machine: Machine;
  readonly storage: StorageUse;
  /** False while the first list is handed over, which is admitted as one batch. */
  started: boolean;
  registered: boolean;
  /** By key. A pod that the watch shows as terminal needs none. */
  readonly workers: Map<string, PodWorker>;
  /** Terminal pods that admission counts until their next sync, by key. Empty in 1.34. */
  readonly lingering: Map<string, Pod>;
  /** The conditions that are raised, and when each clears: never, while the pressure lasts. */
  readonly conditions: Map<Pressure, number>;
  /** The earliest moment for the next eviction. */
  evictAt: number;
}

export type Kubelet = Context<KubeletMemory>;

export function createMemory(machine: Machine, storage: StorageUse): KubeletMemory {
  return {
    machine,
    storage,
    started: false,
    registered: false,
    workers: new Map(),
    lingering: new Map(),
    conditions: new Map(),
    evictAt: 0,
  };
}

export function activeWorkers({ workers }: KubeletMemory): PodWorker[] {
  const active: PodWorker[] = [];
  for (const worker of workers.values()) if (!worker.ending) active.push(worker);
  return active;
}

export function stopContainers(
  kubelet: Kubelet,
  { pod, sandbox }: Pick<PodWorker, 'pod' | 'sandbox'>,
  cause: StopCause,
  exitCode: number,
): void {
  const { machine } = kubelet.memory;
  if (endContainers(machine, sandbox, exitCode, kubelet.now))
    kubelet.record({ type: 'pod-stopped', node: machine.name, pod, cause, exitCode });
}

/** Fails a pod from outside its own sync, which then reports it. */
export function killPod(kubelet: Kubelet, worker: PodWorker, cause: StopCause, code: number, ending: Ending): void {
  stopContainers(kubelet, worker, cause, code);
  worker.ending = ending;
  kubelet.enqueue(keyOf(worker.pod));
}
