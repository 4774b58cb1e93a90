// Starts, restarts and stops a pod's containers. Upstream: pkg/kubelet/kuberuntime and pod_workers.go.
// Pulling images, init containers, probes and a graceful stop all take no cluster time.
import { type Behaviour, behaviourOf } from '../objects/behaviour.ts';
import { controllerOf, isTerminating } from '../objects/meta.ts';
import { isMirror, type Pod } from '../objects/pod.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
import { expectOveruse } from './eviction.ts';
import { type Exit, ExitCode, startContainers } from './machine.ts';
import { type Ending, type Kubelet, type PodWorker, stopContainers } from './memory.ts';
import type { KubeletPolicies } from './policies.ts';
import { awaitsVolumes } from './volumes.ts';

const FIRST_BACK_OFF = 10 * SECOND;
const LONGEST_BACK_OFF = 5 * MINUTE;
const BACK_OFF_RESET = 10 * MINUTE;

// A restart loop is rest, so a run's ending cuts it short; but a Job ends its own at backoffLimit, which takes longer.
const ROUNDS = 2;
const JOB_ROUNDS = 1000;

function restartsAfter({ spec: { restartPolicy = 'Always' } }: Pod, exitCode: number): boolean {
  return restartPolicy === 'Always' || (restartPolicy === 'OnFailure' && exitCode !== 0);
}

function endingBy(exit: Exit | undefined): Ending {
  return { phase: exit?.code === 0 ? 'Succeeded' : 'Failed' };
}

/** A server shuts down cleanly on SIGTERM. A task that is cut short has failed. */
function stopDeleted(kubelet: Kubelet, policies: KubeletPolicies, worker: PodWorker): void {
  const { pod, sandbox } = worker;
  stopContainers(kubelet, worker, 'deleted', restartsAfter(pod, 0) ? 0 : ExitCode.terminated);
  const exit = kubelet.memory.machine.sandboxes.get(sandbox)?.exit;
  const ends = policies.endsDeletedPods || (exit && !restartsAfter(pod, exit.code));
  worker.ending = ends ? endingBy(exit) : { phase: undefined };
}

function start(kubelet: Kubelet, worker: PodWorker): void {
  const { machine } = kubelet.memory;
  const { restarts } = startContainers(machine, worker.pod, kubelet.now);
  worker.restartAt = undefined;
  kubelet.record({ type: 'pod-started', node: machine.name, pod: worker.pod, restarts });
  expectOveruse(kubelet);
}

/** The first restart is immediate. Returns when the next is due. */
function backOff(worker: PodWorker, exit: Exit): number {
  if (exit.at - exit.startedAt >= BACK_OFF_RESET) worker.backOff = 0;
  const restartAt = exit.at + worker.backOff;
  worker.backOff = Math.min(Math.max(2 * worker.backOff, FIRST_BACK_OFF), LONGEST_BACK_OFF);
  return restartAt;
}

function wakeForRound(kubelet: Kubelet, key: string, worker: PodWorker, at: number): void {
  const limit = controllerOf(worker.pod)?.kind === 'Job' ? JOB_ROUNDS : ROUNDS;
  if (worker.grantedFor !== at && !kubelet.anotherRound(key, limit)) return;
  worker.grantedFor = at;
  kubelet.enqueueAfter(key, at - kubelet.now);
}

/** One change of state at a time, so that each is reported. */
function run(kubelet: Kubelet, key: string, worker: PodWorker, { duration, exitCode }: Behaviour): void {
  const { now, memory } = kubelet;
  const { sandboxes } = memory.machine;
  const loops = duration < Infinity && restartsAfter(worker.pod, exitCode);
  const before = sandboxes.get(worker.sandbox);
  if (!before || (worker.restartAt ?? Infinity) <= now) {
    start(kubelet, worker);
    // What fails as it starts is never seen running.
    if (duration === 0 && (loops || exitCode !== 0)) stopContainers(kubelet, worker, 'exited', exitCode);
  } else if (before.startedAt + duration <= now) {
    stopContainers(kubelet, worker, 'exited', exitCode);
  }

  const { exit, startedAt = now } = sandboxes.get(worker.sandbox) ?? {};
  if (!exit) {
    if (loops) wakeForRound(kubelet, key, worker, startedAt + duration);
    else if (duration < Infinity) kubelet.enqueueAfter(key, startedAt + duration - now);
  } else if (restartsAfter(worker.pod, exit.code)) {
    worker.restartAt ??= backOff(worker, exit);
    if (loops && duration === 0) wakeForRound(kubelet, key, worker, worker.restartAt);
    else kubelet.enqueueAfter(key, worker.restartAt - now);
  } else {
    worker.ending = endingBy(exit);
  }
}

/** Brings the containers in line with the pod, and sets the timer for their next change. */
export function syncContainers(kubelet: Kubelet, policies: KubeletPolicies, key: string, worker: PodWorker): void {
  kubelet.cancelTimer(key);
  if (worker.ending) return;
  const { pod } = worker;
  const deadline = worker.startTime + (pod.spec.activeDeadlineSeconds ?? Infinity) * SECOND;
  if (isTerminating(pod) && !isMirror(pod)) {
    stopDeleted(kubelet, policies, worker);
  } else if (deadline <= kubelet.now) {
    stopContainers(kubelet, worker, 'deadline', ExitCode.killed);
    worker.ending = { phase: 'Failed', reason: 'DeadlineExceeded', message: 'Ran past its activeDeadlineSeconds' };
  } else {
    if (kubelet.memory.machine.healthy && !awaitsVolumes(worker)) run(kubelet, key, worker, behaviourOf(pod));
    if (!worker.ending && deadline < Infinity) kubelet.enqueueAfter(key, deadline - kubelet.now);
  }
}
