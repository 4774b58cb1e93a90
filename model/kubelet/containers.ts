// Starts, probes and restarts a pod's containers, in their order. Upstream: computePodActions in pkg/kubelet/kuberuntime.
// Pulling an image and making a sandbox take no cluster time.
import { present } from '../objects/assert.ts';
import { type Behaviour, behavioursOf, ExitCode } from '../objects/behaviour.ts';
import { environmentReferences, volumeReferences } from '../objects/config-references.ts';
import { keyOf, uidOf } from '../objects/meta.ts';
import type { Container, Pod } from '../objects/pod.ts';
import { formatDuration, SECOND } from '../objects/time.ts';
import { missingConfig } from './configuration.ts';
import { type Exit, isRunning, type RuntimeContainer, type Sandbox } from './machine.ts';
import { backOffOf, type Kubelet, type PodWorker, runtimeOf, sandboxOf, type Waiting } from './memory.ts';
import { probeResults } from './probes.ts';
import { restartsToResize } from './resize.ts';
import { backOff, restartsAfter, ruleFor } from './restarts.ts';
import { createSandbox, exitContainer, killContainers, startContainer, updateContainer } from './runtime.ts';
import type { KubeletConfig } from './settings.ts';
import { ABRUPT_STOP, finishesAt, gracePeriodOf, stopContainer } from './termination.ts';

/** One pod's sync. */
export type PodSync = Readonly<{ kubelet: Kubelet; config: KubeletConfig; worker: PodWorker }>;

function containerAt({ kubelet, worker }: PodSync, index: number): RuntimeContainer | undefined {
  return sandboxOf(kubelet.memory, worker)?.containers[index];
}

/** Whether the container runs with a spec that can only be changed by starting it again. */
export function needsRestart({ spec }: Behaviour, container: RuntimeContainer): boolean {
  return spec.image !== container.spec.image || restartsToResize(spec, container.spec);
}

/** Whether an init container has done its work in this sandbox. */
export function hasCompleted({ attempt }: Sandbox, container: RuntimeContainer | undefined): boolean {
  return container?.exit?.code === 0 && container.exit.cause === 'exited' && container.attempt === attempt;
}

/** Whether the next container may start: an init container must have completed, and a sidecar have started. */
export function letsNextStart(sandbox: Sandbox, { role }: Behaviour, index: number): boolean {
  const container = sandbox.containers[index];
  return role === 'app' || (role === 'init' ? hasCompleted(sandbox, container) : container?.started === true);
}

/** Once an app container has started, a sidecar that fails holds nothing up. */
export function hasInitialized({ pod, containers, attempt }: Sandbox): boolean {
  const firstApp = pod.spec.initContainers?.length ?? 0;
  return containers.some((container, index) => index >= firstApp && container?.attempt === attempt);
}

/** Whether the app containers have all exited for good, or an init container has failed for good. */
export function hasFinished(pod: Pod, sandbox: Sandbox): boolean {
  let finished = true;
  for (const [index, behaviour] of behavioursOf(pod).entries()) {
    const exit = sandbox.containers[index]?.exit;
    const isFinal = exit !== undefined && !restartsAfter(pod, behaviour, exit);
    if (behaviour.role === 'init' && isFinal && exit.code !== 0) return true;
    if (behaviour.role === 'app') finished &&= isFinal;
  }
  return finished;
}

function setWaiting({ kubelet, worker }: PodSync, index: number, waiting: Waiting | undefined): void {
  if (worker.waiting[index]?.message === waiting?.message) return;
  const { pod } = worker;
  worker.waiting = behavioursOf(pod).map((_, at) => (at === index ? waiting : worker.waiting[at]));
  if (!waiting || waiting.reason === 'CrashLoopBackOff') return;
  const { reason, message = '' } = waiting;
  const container = present(behavioursOf(pod)[index], 'the container that waits').spec.name;
  kubelet.record({ type: 'container-waiting', node: kubelet.memory.machine.name, pod, container, reason, message });
}

/** Brings a running container's probe results up to the present, and stops one that has failed them or was changed. */
export function probe(sync: PodSync, behaviour: Behaviour, index: number): void {
  const { kubelet, config, worker } = sync;
  const { now } = kubelet;
  const container = containerAt(sync, index);
  if (!isRunning(container) || behaviour.role === 'init') return;
  const { servesAt, startedAt, readyAt, failure } = probeResults(behaviour, container, config.delays);
  const cause = failure && failure.at <= now ? failure.probe : needsRestart(behaviour, container) && 'changed';
  if (cause && !worker.termination) {
    const own = cause === 'changed' ? undefined : behaviour.spec[cause]?.terminationGracePeriodSeconds;
    const grace = own === undefined ? gracePeriodOf(worker.pod) : own * SECOND;
    stopContainer(kubelet, config, worker, index, { cause, grace, way: ABRUPT_STOP, notBefore: now });
  }
  if (failure && failure.at <= now) return;
  const serving = servesAt <= now;
  const started = startedAt <= now;
  const ready = readyAt <= now;
  if (serving !== container.serving || started !== container.started || ready !== container.ready)
    updateContainer(runtimeOf(kubelet), worker.sandbox, index, { serving, started, ready });
}

/** Ends a container whose time has come. */
export function noteExit(sync: PodSync, behaviour: Behaviour, index: number): void {
  const { kubelet, worker } = sync;
  const container = containerAt(sync, index);
  if (!isRunning(container)) return;
  const { stopping } = container;
  if ((stopping?.at ?? finishesAt(behaviour, container)) > kubelet.now) return;
  const cause = stopping?.cause ?? (behaviour.outOfMemory ? 'out-of-memory' : 'exited');
  exitContainer(runtimeOf(kubelet), worker.sandbox, index, cause, stopping?.code ?? behaviour.exitCode);
}

/** Whether the container is to run as user 0 and as non-root. The user that an image names is not known. */
export function breaksNonRootPolicy({ spec }: Pod, { securityContext: own }: Container): boolean {
  const shared = spec.securityContext;
  return (own?.runAsUser ?? shared?.runAsUser) === 0 && (own?.runAsNonRoot ?? shared?.runAsNonRoot) === true;
}

/** As the kubelet's messages name a pod. */
function podLabel(pod: Pod): string {
  return `${pod.metadata.name}_${pod.metadata.namespace}(${uidOf(pod)})`;
}

function obstacleTo({ kubelet, worker: { pod } }: PodSync, { spec, pullFails }: Behaviour): Waiting | undefined {
  if (pullFails) return { reason: 'ImagePullBackOff', message: `Back-off pulling image "${spec.image}"` };
  const missing = missingConfig(kubelet, pod, environmentReferences(spec));
  if (missing) {
    kubelet.awaitChange(keyOf(pod));
    return { reason: 'CreateContainerConfigError', message: missing.message };
  }
  if (!breaksNonRootPolicy(pod, spec)) return undefined;
  const message = `container's runAsUser breaks non-root policy (pod: "${podLabel(pod)}", container: ${spec.name})`;
  return { reason: 'CreateContainerConfigError', message };
}

function start(sync: PodSync, behaviour: Behaviour, index: number): void {
  const { kubelet, worker } = sync;
  const obstacle = obstacleTo(sync, behaviour);
  setWaiting(sync, index, obstacle);
  if (obstacle) return;
  const state = worker.backOffs[index];
  if (state) state.restartAt = undefined;
  startContainer(runtimeOf(kubelet), worker.pod, index, behaviour);
  // What fails as it starts is never seen running, and nor is an init container that takes no time.
  const { exitCode: code, role } = behaviour;
  if (role === 'init' || code !== 0 || restartsAfter(worker.pod, behaviour, { code, cause: 'exited' }))
    noteExit(sync, behaviour, index);
}

/** `RestartAllContainers`: the others are killed at once, and the pod begins again with its init containers. */
function restartAll({ kubelet, worker }: PodSync): void {
  killContainers(runtimeOf(kubelet), worker.sandbox, 'changed', ExitCode.killed);
  const { sandboxes } = kubelet.memory.machine;
  const sandbox = sandboxes.get(worker.sandbox);
  if (sandbox) sandboxes.set(worker.sandbox, { ...sandbox, attempt: sandbox.attempt + 1 });
}

function scheduleRestart(sync: PodSync, behaviour: Behaviour, index: number, exit: Exit): void {
  const { config, worker } = sync;
  const state = backOffOf(worker, index);
  if (state.restartAt !== undefined) return;
  if (exit.cause !== 'changed' && ruleFor(behaviour, exit.code)?.action === 'RestartAllContainers') restartAll(sync);
  const delay = backOff(state, exit, config.delays);
  if (delay === 0) return;
  // As Go writes a duration.
  const wait = formatDuration(delay).replace(/m$/, 'm0s');
  const message = `back-off ${wait} restarting failed container=${behaviour.spec.name} pod=${podLabel(worker.pod)}`;
  setWaiting(sync, index, { reason: 'CrashLoopBackOff', message });
}

/** An exit and the restart after it take a sync each, so that both are reported. */
function advance(sync: PodSync, behaviour: Behaviour, index: number): void {
  const { kubelet, worker } = sync;
  const before = containerAt(sync, index);
  const restartAt = worker.backOffs[index]?.restartAt ?? Infinity;
  const runsAgain = behaviour.role === 'init' && before?.exit?.code === 0;
  if (!before || (before.exit && (restartAt <= kubelet.now || runsAgain))) start(sync, behaviour, index);
  else noteExit(sync, behaviour, index);
  probe(sync, behaviour, index);
  if (containerAt(sync, index)?.stopping) noteExit(sync, behaviour, index);
  const exit = containerAt(sync, index)?.exit;
  if (exit && restartsAfter(worker.pod, behaviour, exit)) scheduleRestart(sync, behaviour, index, exit);
}

/** No sandbox is made before the volumes that hold a ConfigMap or a Secret are set up. */
function awaitsConfigVolume(sync: PodSync): boolean {
  const { kubelet, worker } = sync;
  const missing = missingConfig(kubelet, worker.pod, volumeReferences(worker.pod.spec));
  if (missing) kubelet.awaitChange(keyOf(worker.pod));
  if (missing ?? worker.waiting[0]?.reason === 'ContainerCreating')
    setWaiting(sync, 0, missing && { reason: 'ContainerCreating', message: missing.message });
  return missing !== undefined;
}

/** Takes each container as far as it can go at present. */
export function runContainers(sync: PodSync): void {
  const { kubelet, worker } = sync;
  const { machine } = kubelet.memory;
  if (!machine.sandboxes.has(worker.sandbox) && awaitsConfigVolume(sync)) return;
  const current = (): Sandbox => createSandbox(machine, worker.pod);
  if (hasFinished(worker.pod, current())) return;
  const initialized = hasInitialized(current());
  let blocked = false;
  for (const [index, behaviour] of behavioursOf(worker.pod).entries()) {
    const container = containerAt(sync, index);
    if (behaviour.role === 'init' && (initialized || hasCompleted(current(), container))) continue;
    const state = worker.backOffs[index];
    // A sidecar that runs goes on when an earlier one fails.
    if (!blocked || isRunning(container)) advance(sync, behaviour, index);
    else if (state) state.restartAt = undefined;
    blocked ||= !initialized && !letsNextStart(current(), behaviour, index);
  }
}
