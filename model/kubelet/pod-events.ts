// What the kubelet does as its watch shows pods coming, changing and going.
// Upstream: pkg/kubelet/kubelet.go (HandlePodAdditions and its siblings).
import { behavioursOf, ExitCode } from '../objects/behaviour.ts';
import { deepEqual } from '../objects/equality.ts';
import { isTerminating, keyOf } from '../objects/meta.ts';
import { isMirror, isTerminal, type Pod } from '../objects/pod.ts';
import { fromTimestamp } from '../objects/time.ts';
import {
  isCritical,
  osRejection,
  pressureRejection,
  type Rejection,
  sysctlRejection,
  taintRejection,
} from './admission.ts';
import { expectEviction } from './eviction.ts';
import { isRunning, sandboxId } from './machine.ts';
import { activeWorkers, type Kubelet, type PodWorker, runtimeOf, sandboxOf } from './memory.ts';
import { checkNodeStatus } from './node-status.ts';
import { endingOf, isSettled, release } from './pod-lifecycle.ts';
import { isReported, reportOf } from './pod-status.ts';
import { awaitsFinalDelete } from './pod-worker.ts';
import { victimsFor } from './preemption.ts';
import { withAllocation } from './resize.ts';
import { exitContainer, killContainers } from './runtime.ts';
import type { KubeletConfig } from './settings.ts';
import { SHUTTING_DOWN } from './shutdown.ts';
import { gracePeriodOf, killPod } from './termination.ts';
import { mountsOf } from './volumes.ts';

/** How long a new kubelet takes to probe a container that was ready. */
const FIRST_PROBE = 500;

/** Why the pod cannot run; or for a critical pod, the next one that must stop to make room for it. */
function judge(kubelet: Kubelet, config: KubeletConfig, pod: Pod): Rejection | PodWorker | undefined {
  const { machine, conditions, lingering, shutdownAt } = kubelet.memory;
  const node = kubelet.get('Node', machine.name) ?? machine.node;
  const refused =
    (conditions.size > 0 ? pressureRejection(pod, [...conditions.keys()]) : undefined) ??
    sysctlRejection(pod, config.allowedSysctls) ??
    osRejection(pod, node);
  if (refused) return refused;
  const workers = activeWorkers(kubelet.memory);
  const others = workers.map((worker) => worker.pod);
  if (lingering.size > 0) others.push(...lingering.values());
  const failures = config.admissionFailures(pod, others, node);
  const tainted = config.checksTaints ? taintRejection(pod, node) : undefined;
  if (failures.length === 0 || !isCritical(pod))
    return failures[0] ?? tainted ?? (shutdownAt === undefined ? undefined : SHUTTING_DOWN);

  const incurable = failures.find((failure) => !failure.shortage) ?? tainted;
  if (incurable) return incurable;
  const shortages = failures.flatMap((failure) => failure.shortage ?? []);
  const victims = victimsFor(pod, others, shortages);
  if (victims) return victims.flatMap((victim) => workers.find((each) => each.pod === victim) ?? [])[0];
  const lacking = shortages.map(({ resource, amount }) => `(res: ${resource}, q: ${amount}), `).join('');
  return {
    reason: 'UnexpectedAdmissionError',
    message: `Unexpected error while attempting to recover from admission failure: preemption: error finding a set of pods to preempt: no set of running pods found to reclaim resources: [${lacking}]`,
  };
}

function preempt(kubelet: Kubelet, victim: PodWorker, by: Pod): void {
  if (victim.termination?.cause === 'preempted') return;
  kubelet.record({ type: 'pod-displaced', node: kubelet.memory.machine.name, pod: victim.pod, by });
  killPod(kubelet, victim, {
    cause: 'preempted',
    grace: gracePeriodOf(victim.pod),
    reason: 'Preempting',
    message: 'Preempted in order to admit critical pod',
    disrupted: true,
  });
}

/** A pod that was running is no longer counted, so its containers are taken to stop at once. */
function reject(kubelet: Kubelet, config: KubeletConfig, worker: PodWorker, { reason, message: why }: Rejection): void {
  const { pod, sandbox } = worker;
  const message = `Pod was rejected: ${why}`;
  kubelet.record({ type: 'pod-rejected', node: kubelet.memory.machine.name, pod, reason, message });
  behavioursOf(pod).forEach(({ stopCode = ExitCode.terminated }, index) => {
    if (isRunning(sandboxOf(kubelet.memory, worker)?.containers[index]))
      exitContainer(runtimeOf(kubelet), sandbox, index, 'rejected', stopCode);
  });
  killContainers(runtimeOf(kubelet), sandbox, 'rejected', ExitCode.killed);
  const ending = endingOf({ kubelet, config, worker }, { cause: 'rejected', grace: 0, reason, message });
  worker.ending = { ...ending, rejected: ending.phase === 'Failed' };
  kubelet.enqueueObject(pod);
  // A condition that trails its first eviction is sent now at the latest, which keeps such a run of rejections short.
  checkNodeStatus(kubelet);
}

/** Returns false if the pod has to wait for a victim to stop. */
function admit(kubelet: Kubelet, config: KubeletConfig, key: string, wanted: Pod): boolean {
  const { machine, workers } = kubelet.memory;
  const sandbox = sandboxId(wanted);
  const known = machine.sandboxes.get(sandbox);
  // Upstream keeps its allocations on disk.
  const pod = known ? withAllocation(wanted, known.pod) : wanted;
  const verdict = known && machine.continuing ? undefined : judge(kubelet, config, pod);
  if (verdict && 'pod' in verdict) {
    preempt(kubelet, verdict, pod);
    return false;
  }
  const isUnprobed =
    config.delays &&
    config.forgetsReadiness &&
    !machine.continuing &&
    known?.containers.some((each) => each?.ready && each.spec.readinessProbe);
  const worker: PodWorker = {
    pod,
    resize: undefined,
    sandbox,
    startTime: fromTimestamp(pod.status?.startTime) || kubelet.now,
    termination: undefined,
    beforeStop: undefined,
    ending: undefined,
    backOffs: [],
    waiting: [],
    unprobedUntil: isUnprobed ? kubelet.now + FIRST_PROBE : undefined,
    deleted: false,
    mounts: mountsOf(kubelet.memory, pod, sandbox),
  };
  workers.set(key, worker);
  if (isMirror(pod)) machine.staticPods.set(key, pod);
  if (verdict) {
    reject(kubelet, config, worker, verdict);
    return true;
  }
  if (!known) kubelet.record({ type: 'pod-admitted', node: machine.name, pod });
  if (pod !== wanted || !isSettled({ kubelet, config, worker })) kubelet.enqueue(key);
  expectEviction(kubelet, pod);
  return true;
}

/** Upstream's handler waits for each victim of a critical pod, and no other pod is admitted meanwhile. */
function admitInTurn(kubelet: Kubelet, config: KubeletConfig, key: string, pod: Pod): void {
  const { unadmitted } = kubelet.memory;
  if (unadmitted.includes(key)) return;
  if (unadmitted.length > 0 || !admit(kubelet, config, key, pod)) unadmitted.push(key);
}

/** Goes on with the pods that were held up. */
export function resumeAdmission(kubelet: Kubelet, config: KubeletConfig): void {
  const { unadmitted, machine } = kubelet.memory;
  for (const key of unadmitted.splice(0)) {
    const pod = kubelet.get('Pod', key) ?? machine.staticPods.get(key);
    if (pod) podChanged(kubelet, config, pod);
  }
}

/** Upstream stops counting such a pod at once, and kills it in the background. */
function forget(kubelet: Kubelet, key: string): void {
  const { machine, workers } = kubelet.memory;
  const worker = workers.get(key);
  if (!worker) return;
  killContainers(runtimeOf(kubelet), worker.sandbox, 'removed', ExitCode.killed);
  machine.sandboxes.delete(worker.sandbox);
  workers.delete(key);
  kubelet.cancelTimer(key);
  kubelet.dequeue(key);
  if (!worker.ending) release(kubelet, key);
  if (worker.mounts) checkNodeStatus(kubelet);
}

function endedByItself({ ending, termination, pod }: PodWorker): boolean {
  return ending !== undefined && termination?.cause === 'exited' && !isTerminating(pod);
}

function linger(kubelet: Kubelet, pod: Pod): void {
  kubelet.memory.lingering.set(keyOf(pod), pod);
  kubelet.enqueueObject(pod);
}

export function podChanged(kubelet: Kubelet, config: KubeletConfig, pod: Pod): void {
  const { memory } = kubelet;
  const key = keyOf(pod);
  let worker = memory.workers.get(key);
  // After a relist, one update can stand for a delete and an add.
  const replaced = worker !== undefined && worker.sandbox !== sandboxId(pod);
  if (worker?.deleted && !replaced) return;
  if (replaced || (isTerminal(pod) && !isMirror(pod))) {
    forget(kubelet, key);
    if (worker && !replaced && !config.tearsDownFirst && endedByItself(worker)) linger(kubelet, pod);
    worker = undefined;
  }
  if (!worker) {
    if (!isTerminal(pod)) admitInTurn(kubelet, config, key, pod);
    else if (awaitsFinalDelete(pod)) kubelet.enqueue(key);
    return;
  }
  const previous = worker.pod;
  worker.pod = withAllocation(pod, previous);
  if (
    worker.resize ||
    isTerminating(pod) ||
    (config.reconcilesStatus && !isReported(pod, reportOf(memory, worker))) ||
    (previous.spec !== pod.spec && !deepEqual(previous.spec, pod.spec)) ||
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
export function admitFirstList(kubelet: Kubelet, config: KubeletConfig): void {
  const { machine, workers, unadmitted } = kubelet.memory;
  if (kubelet.count('Pod') + machine.sandboxes.size === 0) return;
  const unmirrored = [...machine.staticPods.values()].filter((pod) => !kubelet.get('Pod', keyOf(pod)));
  const isNew = (pod: Pod): number => Number(!machine.sandboxes.has(sandboxId(pod)));
  const created = (pod: Pod): number => fromTimestamp(pod.metadata.creationTimestamp);
  const pods = [...unmirrored, ...kubelet.list('Pod')].sort(
    (a, b) => (machine.continuing ? isNew(a) - isNew(b) : 0) || created(a) - created(b) || isNew(a) - isNew(b),
  );
  for (const pod of pods) {
    podChanged(kubelet, config, pod);
    if (!config.recognisesFinished && isTerminal(pod)) linger(kubelet, pod);
  }
  for (const pod of unmirrored) kubelet.enqueueObject(pod);
  const isWanted = (pod: Pod): boolean => {
    const key = keyOf(pod);
    const listed = unadmitted.includes(key) ? kubelet.get('Pod', key) : workers.get(key)?.pod;
    return listed !== undefined && sandboxId(listed) === sandboxId(pod);
  };
  for (const [sandbox, { pod }] of machine.sandboxes) {
    if (isMirror(pod) || isWanted(pod)) continue;
    killContainers(runtimeOf(kubelet), sandbox, 'removed', ExitCode.killed);
    machine.sandboxes.delete(sandbox);
  }
}
