// What the kubelet does as its watch shows pods coming, changing and going.
// Upstream: pkg/kubelet/kubelet.go (HandlePodAdditions and its siblings).
import { deepEqual } from '../objects/equality.ts';
import { isTerminating, keyOf } from '../objects/meta.ts';
import { isMirror, isTerminal, type Pod } from '../objects/pod.ts';
import { fromTimestamp } from '../objects/time.ts';
import { isCritical, pressureRejection, type Rejection, taintRejection } from './admission.ts';
import { expectEviction } from './eviction.ts';
import { ExitCode, sandboxId } from './machine.ts';
import { activeWorkers, killPod, type Kubelet, type PodWorker, stopContainers } from './memory.ts';
import { isReported, reportOf } from './pod-status.ts';
import { awaitsFinalDelete, isSettled } from './pod-worker.ts';
import type { KubeletPolicies } from './policies.ts';
import { victimsFor } from './preemption.ts';
import { checkNodeStatus } from './node-status.ts';
import { mountsOf } from './volumes.ts';

function rejectionOf(kubelet: Kubelet, policies: KubeletPolicies, pod: Pod): Rejection | undefined {
  const { machine, conditions, lingering } = kubelet.memory;
  const pressed = conditions.size > 0 ? pressureRejection(pod, [...conditions.keys()]) : undefined;
  if (pressed) return pressed;
  const node = kubelet.get('Node', machine.name) ?? machine.node;
  const workers = activeWorkers(kubelet.memory);
  const others = workers.map((worker) => worker.pod);
  if (lingering.size > 0) others.push(...lingering.values());
  const failures = policies.admissionFailures(pod, others, node);
  const tainted = policies.checksTaints ? taintRejection(pod, node) : undefined;
  if (failures.length === 0 || !isCritical(pod)) return failures[0] ?? tainted;

  const incurable = failures.find((failure) => !failure.shortage) ?? tainted;
  if (incurable) return incurable;
  const shortages = failures.flatMap((failure) => failure.shortage ?? []);
  const victims = victimsFor(pod, others, shortages);
  if (!victims) return { reason: 'UnexpectedAdmissionError', message: 'no set of running pods would make room' };
  for (const worker of workers.filter((each) => victims.includes(each.pod))) {
    kubelet.record({ type: 'pod-displaced', node: machine.name, pod: worker.pod, by: pod });
    killPod(kubelet, worker, 'preempted', ExitCode.killed, {
      phase: 'Failed',
      reason: 'Preempting',
      message: 'Killed to make room for a critical pod',
      disrupted: policies.setsDisruptionTarget,
    });
  }
  return undefined;
}

function admit(kubelet: Kubelet, policies: KubeletPolicies, key: string, pod: Pod): void {
  const { machine, workers } = kubelet.memory;
  const sandbox = sandboxId(pod);
  const known = machine.sandboxes.has(sandbox);
  const rejection = known && machine.continuing ? undefined : rejectionOf(kubelet, policies, pod);
  const worker: PodWorker = {
    pod,
    sandbox,
    startTime: fromTimestamp(pod.status?.startTime) || kubelet.now,
    ending: undefined,
    restartAt: undefined,
    backOff: 0,
    grantedFor: undefined,
    deleted: false,
    mounts: mountsOf(kubelet.memory, pod, sandbox),
  };
  workers.set(key, worker);
  if (isMirror(pod)) machine.staticPods.set(key, pod);
  if (rejection) {
    const { reason } = rejection;
    const message = `Pod was rejected: ${rejection.message}`;
    kubelet.record({ type: 'pod-rejected', node: machine.name, pod, reason, message });
    return killPod(kubelet, worker, 'rejected', ExitCode.killed, { phase: 'Failed', reason, message, rejected: true });
  }
  if (!known) kubelet.record({ type: 'pod-admitted', node: machine.name, pod });
  if (!isSettled(kubelet.memory, worker)) kubelet.enqueue(key);
  expectEviction(kubelet, pod);
}

/** Upstream stops counting such a pod at once, and kills it in the background. */
function forget(kubelet: Kubelet, key: string): void {
  const { machine, workers } = kubelet.memory;
  const worker = workers.get(key);
  if (!worker) return;
  stopContainers(kubelet, worker, 'removed', ExitCode.killed);
  machine.sandboxes.delete(worker.sandbox);
  workers.delete(key);
  kubelet.cancelTimer(key);
  kubelet.dequeue(key);
  if (worker.mounts) checkNodeStatus(kubelet);
}

/** What the kubelet ends has a reason, or is being deleted. */
function endedByItself({ ending, pod }: PodWorker): boolean {
  return ending !== undefined && ending.reason === undefined && !isTerminating(pod);
}

function linger(kubelet: Kubelet, pod: Pod): void {
  kubelet.memory.lingering.set(keyOf(pod), pod);
  kubelet.enqueueObject(pod);
}

export function podChanged(kubelet: Kubelet, policies: KubeletPolicies, pod: Pod): void {
  const { memory } = kubelet;
  const key = keyOf(pod);
  let worker = memory.workers.get(key);
  // After a relist, one update can stand for a delete and an add.
  const replaced = worker !== undefined && worker.sandbox !== sandboxId(pod);
  if (worker?.deleted && !replaced) return;
  if (replaced || (isTerminal(pod) && !isMirror(pod))) {
    forget(kubelet, key);
    if (worker && !replaced && !policies.tearsDownFirst && endedByItself(worker)) linger(kubelet, pod);
    worker = undefined;
  }
  if (!worker) {
    if (!isTerminal(pod)) admit(kubelet, policies, key, pod);
    else if (awaitsFinalDelete(pod)) kubelet.enqueue(key);
    return;
  }
  const previous = worker.pod;
  worker.pod = pod;
  if (
    isTerminating(pod) ||
    (policies.reconcilesStatus && !isReported(pod, reportOf(memory, worker))) ||
    previous.spec.activeDeadlineSeconds !== pod.spec.activeDeadlineSeconds ||
    !deepEqual(previous.metadata.annotations, pod.metadata.annotations)
  ) {
    kubelet.enqueue(key);
  }
}

export function podRemoved(kubelet: Kubelet, pod: Pod): void {
  const key = keyOf(pod);
  kubelet.memory.lingering.delete(key);
  if (kubelet.memory.machine.staticPods.has(key)) kubelet.enqueue(key);
  else forget(kubelet, key);
}

/** A new process admits every pod again, oldest first, and kills the containers that belong to none. */
export function admitFirstList(kubelet: Kubelet, policies: KubeletPolicies): void {
  const { machine, workers } = kubelet.memory;
  if (kubelet.count('Pod') + machine.sandboxes.size === 0) return;
  const unmirrored = [...machine.staticPods.values()].filter((pod) => !kubelet.get('Pod', keyOf(pod)));
  const isNew = (pod: Pod): number => Number(!machine.sandboxes.has(sandboxId(pod)));
  const created = (pod: Pod): number => fromTimestamp(pod.metadata.creationTimestamp);
  const pods = [...unmirrored, ...kubelet.list('Pod')].sort(
    (a, b) => (machine.continuing ? isNew(a) - isNew(b) : 0) || created(a) - created(b) || isNew(a) - isNew(b),
  );
  for (const pod of pods) {
    podChanged(kubelet, policies, pod);
    if (!policies.recognisesFinished && isTerminal(pod)) linger(kubelet, pod);
  }
  for (const pod of unmirrored) kubelet.enqueueObject(pod);
  for (const [sandbox, { pod }] of machine.sandboxes) {
    if (isMirror(pod) || workers.get(keyOf(pod))?.sandbox === sandbox) continue;
    stopContainers(kubelet, { pod, sandbox }, 'removed', ExitCode.killed);
    machine.sandboxes.delete(sandbox);
  }
}
