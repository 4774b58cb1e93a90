// A pod from its admission to its end: it runs, is marked for termination, stops, and gives its room back.
// Upstream: SyncPod, SyncTerminatingPod and SyncTerminatedPod in pkg/kubelet/kubelet.go.
import { present } from '../objects/assert.ts';
import { behavioursOf } from '../objects/behaviour.ts';
import { isTerminating, keyOf } from '../objects/meta.ts';
import { isMirror } from '../objects/pod.ts';
import { SECOND } from '../objects/time.ts';
import { hasFinished, needsRestart, noteExit, type PodSync, probe, runContainers } from './containers.ts';
import { expectOveruse, victimHasStopped } from './eviction.ts';
import { isRunning } from './machine.ts';
import { ADMISSION, type FinalStatus, type Kubelet, type PodWorker, runtimeOf, sandboxOf, SHUTDOWN } from './memory.ts';
import type { Termination } from './memory.ts';
import { isReported, reportOf } from './pod-status.ts';
import { setPodTimer } from './pod-timer.ts';
import { resizePod, retryDeferred } from './resize.ts';
import { stopSandbox } from './runtime.ts';
import { storageExcess } from './storage-limits.ts';
import { gracePeriodOf, IMMEDIATE, markForTermination, stopContainers, waysToStop } from './termination.ts';
import { awaitsVolumes } from './volumes.ts';

const NO_WAYS: readonly string[] = [];

function activeDeadline({ pod, startTime }: PodWorker): number {
  return startTime + (pod.spec.activeDeadlineSeconds ?? Infinity) * SECOND;
}

/** When the kubelet will find the pod over a limit on its storage. */
function storageDeadline({ kubelet, worker }: PodSync): number {
  const excess = kubelet.memory.machine.hasStatedUsage && storageExcess(worker.pod);
  const app = excess && sandboxOf(kubelet.memory, worker)?.containers.slice(-worker.pod.spec.containers.length);
  if (!excess || !app) return Infinity;
  return Math.min(...app.map((container) => (isRunning(container) ? container.startedAt : Infinity))) + excess.after;
}

function dueTermination(sync: PodSync): Termination | undefined {
  const { kubelet, worker } = sync;
  const { pod } = worker;
  const { deletionGracePeriodSeconds: seconds } = pod.metadata;
  if (isTerminating(pod) && !isMirror(pod))
    return { cause: 'deleted', grace: seconds === undefined ? gracePeriodOf(pod) : seconds * SECOND };
  if (worker.termination) return undefined;
  if (activeDeadline(worker) <= kubelet.now) {
    const message = 'Pod was active on the node longer than the specified deadline';
    return { cause: 'deadline', grace: gracePeriodOf(pod), reason: 'DeadlineExceeded', message };
  }
  if (storageDeadline(sync) > kubelet.now) return undefined;
  const { message } = present(storageExcess(pod), 'a storage limit behind a storage deadline');
  kubelet.record({ type: 'pod-over-limit', node: kubelet.memory.machine.name, pod, message });
  return { cause: 'evicted', grace: IMMEDIATE, reason: 'Evicted', message };
}

/** Begins a pod's sync. If that is going to stop the pod, returns the ways in which its containers may answer. */
export function waysToSync(sync: PodSync): readonly string[] {
  const { kubelet, config, worker } = sync;
  if (worker.ending) return NO_WAYS;
  const termination = dueTermination(sync);
  if (termination) markForTermination(kubelet, worker, termination);
  return worker.termination ? waysToStop(kubelet, config, worker) : NO_WAYS;
}

/** The exit codes decide the phase, and a reason goes only with Failed. So an evicted pod can be Succeeded. */
export function endingOf({ kubelet, config, worker }: PodSync, termination: Termination): FinalStatus {
  const { pod } = worker;
  const { cause, reason, message } = termination;
  const sandbox = sandboxOf(kubelet.memory, worker);
  const disruption = termination.disrupted && config.setsDisruptionTarget ? message : undefined;
  if (cause === 'deleted' && !config.endsDeletedPods && !(sandbox && hasFinished(pod, sandbox)))
    return { phase: undefined };
  const exitedCleanly = sandbox?.containers.slice(-pod.spec.containers.length).every((each) => each?.exit?.code === 0);
  const staysFailed = cause === 'deadline' || (reason !== undefined && !config.phaseFollowsExitCodes);
  if (exitedCleanly && !staysFailed) return { phase: 'Succeeded', disruption };
  return { phase: 'Failed', reason, message, disruption };
}

/** Wakes whatever has been waiting for this pod's room. */
export function release(kubelet: Kubelet, key: string): void {
  const { victim, unadmitted, shutdownAt } = kubelet.memory;
  if (victim === key) victimHasStopped(kubelet);
  retryDeferred(kubelet);
  if (unadmitted.length > 0) kubelet.enqueue(ADMISSION);
  if (shutdownAt !== undefined) kubelet.enqueue(SHUTDOWN);
}

function terminate(sync: PodSync, termination: Termination, way: string | undefined): void {
  const { kubelet, config, worker } = sync;
  worker.beforeStop ??= sandboxOf(kubelet.memory, worker)?.containers;
  stopContainers(kubelet, config, worker, termination, way);
  behavioursOf(worker.pod).forEach((behaviour, index) => {
    noteExit(sync, behaviour, index);
    probe(sync, behaviour, index);
  });
  if (sandboxOf(kubelet.memory, worker)?.containers.some(isRunning)) return;
  stopSandbox(runtimeOf(kubelet), worker.sandbox, termination.cause);
  worker.beforeStop = undefined;
  worker.ending = endingOf(sync, termination);
  release(kubelet, keyOf(worker.pod));
}

/** Brings the containers in line with the pod, and sets the timer for their next change. */
export function syncContainers(sync: PodSync, way: string | undefined): void {
  const { kubelet, config, worker } = sync;
  kubelet.cancelTimer(keyOf(worker.pod));
  if (worker.ending) return;
  resizePod(kubelet, config, worker);
  if ((worker.unprobedUntil ?? Infinity) <= kubelet.now) worker.unprobedUntil = undefined;
  if (!worker.termination && kubelet.memory.machine.healthy && !awaitsVolumes(worker)) {
    runContainers(sync);
    expectOveruse(kubelet, config);
    const sandbox = sandboxOf(kubelet.memory, worker);
    if (sandbox && hasFinished(worker.pod, sandbox))
      worker.termination = { cause: 'exited', grace: gracePeriodOf(worker.pod) };
  }
  if (worker.termination) terminate(sync, worker.termination, way);
  if (!worker.ending)
    setPodTimer(sync, worker.termination ? Infinity : Math.min(activeDeadline(worker), storageDeadline(sync)));
}

/** Whether a sync would change nothing and set no timer. */
export function isSettled({ kubelet, worker }: PodSync): boolean {
  const { pod } = worker;
  const sandbox = sandboxOf(kubelet.memory, worker);
  if (!sandbox || (worker.mounts && !worker.mounts.names) || worker.unprobedUntil !== undefined) return false;
  if (isTerminating(pod) || pod.spec.activeDeadlineSeconds !== undefined || storageExcess(pod)) return false;
  const isSteady = behavioursOf(pod).every((behaviour, index) => {
    const container = sandbox.containers[index];
    if (behaviour.role === 'init') return container?.exit?.code === 0;
    if (!isRunning(container) || container.stopping || needsRestart(behaviour, container)) return false;
    return behaviour.duration === Infinity && behaviour.becomesReady && container.ready && container.serving;
  });
  return isSteady && isReported(pod, reportOf(kubelet.memory, worker));
}
