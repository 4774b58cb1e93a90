// How containers are stopped: the preStop hook, SIGTERM, and SIGKILL at the end of the grace period.
// Upstream: killContainer in pkg/kubelet/kuberuntime, and kuberuntime_termination_order.go.
import { type Behaviour, behavioursOf, belongsToJob, ExitCode } from '../objects/behaviour.ts';
import { keyOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import { SECOND } from '../objects/time.ts';
import type { StopCause } from './facts.ts';
import { isRunning, type RuntimeContainer } from './machine.ts';
import { type Kubelet, type PodWorker, runtimeOf, sandboxOf, type Termination } from './memory.ts';
import { updateContainer } from './runtime.ts';
import type { KubeletConfig } from './settings.ts';

/** How containers answer SIGTERM where the annotations do not say. It is a choice of the step that sends the signal. */
export const CLEAN_STOP = 'exit-0';
export const ABRUPT_STOP = 'exit-143';
export const SLOW_STOP = 'whole-grace';

/** A container gets this long after SIGTERM, however little is left of the grace period. */
const MINIMUM_GRACE = 2 * SECOND;
/** The grace period of a hard eviction. */
export const IMMEDIATE = SECOND;

export function gracePeriodOf({ spec }: Pod): number {
  return (spec.terminationGracePeriodSeconds ?? 30) * SECOND;
}

/** A task that is cut short has failed, unless its annotation says otherwise. */
function isTask(pod: Pod, { role, duration }: Behaviour): boolean {
  return duration < Infinity || (role === 'app' && belongsToJob(pod));
}

/** When a container exits by itself. */
export function finishesAt({ duration, outOfMemory }: Behaviour, container: RuntimeContainer): number {
  return (outOfMemory ? container.startedAt : container.needsMetAt) + duration;
}

/** The usual way comes first, which is the one that a fair run takes. */
export function waysToStop(kubelet: Kubelet, config: KubeletConfig, worker: PodWorker): string[] {
  const { pod, termination } = worker;
  const ways = termination?.cause === 'deleted' ? [CLEAN_STOP, ABRUPT_STOP] : [ABRUPT_STOP, CLEAN_STOP];
  const containers = sandboxOf(kubelet.memory, worker)?.containers ?? [];
  const open = behavioursOf(pod).filter(({ role }, index) => {
    const container = containers[index];
    return config.delays && role !== 'sidecar' && isRunning(container) && !container.stopping;
  });
  if (!open.some((each) => each.stopCode === undefined && !isTask(pod, each))) ways.pop();
  if (open.some((each) => each.stop === undefined)) ways.push(SLOW_STOP);
  return ways;
}

interface StopOrder {
  readonly cause: StopCause;
  readonly grace: number;
  readonly way: string | undefined;
  /** A sidecar gets no SIGTERM before the containers that started after it have exited. */
  readonly notBefore: number;
}

/** Decides when and how a running container will exit, and returns when. */
export function stopContainer(
  kubelet: Kubelet,
  config: KubeletConfig,
  worker: PodWorker,
  index: number,
  { cause, grace, way, notBefore }: StopOrder,
): number {
  const { now } = kubelet;
  const { pod } = worker;
  const behaviour = behavioursOf(pod)[index];
  const container = sandboxOf(kubelet.memory, worker)?.containers[index];
  if (!behaviour || !isRunning(container)) return now;
  if (container.stopping) return container.stopping.at;

  const hook = config.delays ? behaviour.preStop : undefined;
  const signalAt = Math.min(Math.max(now + (hook ?? 0), notBefore), now + grace);
  const killAt = Math.max(now + grace, signalAt + MINIMUM_GRACE);
  const isSlow = behaviour.stop === undefined && way === SLOW_STOP && behaviour.role !== 'sidecar';
  const unforcedAt = isSlow ? killAt : signalAt + (behaviour.stop ?? 0);
  const unstatedCode = way === CLEAN_STOP && !isTask(pod, behaviour) ? 0 : ExitCode.terminated;
  const code =
    unforcedAt > killAt ? ExitCode.killed : (behaviour.stopCode ?? (isSlow ? ExitCode.killed : unstatedCode));
  let stopping = { code, cause, startedAt: container.startedAt, at: Math.min(unforcedAt, killAt) };
  const finished = finishesAt(behaviour, container);
  if (finished > now && finished < stopping.at)
    stopping = { ...stopping, code: behaviour.exitCode, cause: 'exited', at: finished };

  kubelet.record({
    type: 'container-stopping',
    node: kubelet.memory.machine.name,
    pod,
    container: behaviour.spec.name,
    cause,
    grace,
    hook,
    takes: stopping.at - now,
    exitCode: stopping.code,
  });
  updateContainer(runtimeOf(kubelet), worker.sandbox, index, { stopping });
  return stopping.at;
}

/** The app containers all at once, and then the sidecars one by one, last first. */
export function stopContainers(
  kubelet: Kubelet,
  config: KubeletConfig,
  worker: PodWorker,
  { cause, grace }: Termination,
  way: string | undefined,
): void {
  const behaviours = behavioursOf(worker.pod);
  let last = kubelet.now;
  for (let index = behaviours.length - 1; index >= 0; index--) {
    const notBefore = behaviours[index]?.role === 'sidecar' ? last : kubelet.now;
    last = Math.max(last, stopContainer(kubelet, config, worker, index, { cause, grace, way, notBefore }));
  }
}

/** Marks a pod for termination. One that is stopping already keeps its first reason, and the shorter grace period. */
export function markForTermination(kubelet: Kubelet, worker: PodWorker, termination: Termination): void {
  const earlier = worker.termination;
  if (earlier && earlier.grace <= termination.grace && (earlier.reason ?? !termination.reason)) return;
  const grace = Math.min(termination.grace, earlier?.grace ?? Infinity);
  worker.termination = { ...(earlier?.reason ? earlier : termination), grace };
  const killAt = kubelet.now + Math.max(grace, MINIMUM_GRACE);
  sandboxOf(kubelet.memory, worker)?.containers.forEach((container, index) => {
    // After a restart of the kubelet, a stop that its predecessor began may run 2 s past the grace period.
    if (!container?.stopping || container.stopping.at <= killAt + (earlier ? 0 : MINIMUM_GRACE)) return;
    const stopping = { ...container.stopping, code: ExitCode.killed, at: killAt };
    updateContainer(runtimeOf(kubelet), worker.sandbox, index, { stopping });
  });
}

/** From outside the pod's own sync, which then stops its containers. */
export function killPod(kubelet: Kubelet, worker: PodWorker, termination: Termination): void {
  markForTermination(kubelet, worker, termination);
  kubelet.enqueue(keyOf(worker.pod));
}
