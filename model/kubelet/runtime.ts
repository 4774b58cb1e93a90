// The container runtime: it makes sandboxes, starts and ends containers, and records that it did.
import type { Fact } from '../client/facts.ts';
import { present } from '../objects/assert.ts';
import { type Behaviour, behavioursOf, ExitCode } from '../objects/behaviour.ts';
import { keyOf } from '../objects/meta.ts';
import { type ContainerState, type ContainerStatus, isMirror, type Pod } from '../objects/pod.ts';
import { asGranted } from '../objects/resize.ts';
import { fromTimestamp } from '../objects/time.ts';
import { statesUsage } from '../objects/usage.ts';
import type { StopCause } from './facts.ts';
import { type Exit, isRunning, type Machine, type RuntimeContainer, type Sandbox, sandboxId } from './machine.ts';

/** What a call to the container runtime needs: the machine, the time, and a place for facts. */
export interface Runtime {
  readonly machine: Machine;
  readonly now: number;
  record(fact: Fact): void;
}

const sandboxOf = ({ sandboxes }: Machine, id: string): Sandbox => present(sandboxes.get(id), 'a sandbox');

/** A pod that has a sandbox keeps it. */
export function createSandbox(machine: Machine, pod: Pod): Sandbox {
  const id = sandboxId(pod);
  const known = machine.sandboxes.get(id);
  if (known) return known;
  const taken = new Set<number>();
  for (const { address } of machine.sandboxes.values()) taken.add(address);
  let address = 2;
  while (taken.has(address)) address++;
  const containers = behavioursOf(pod).map(() => undefined);
  const sandbox = { pod, address, attempt: 0, containers, running: false, serving: false };
  machine.sandboxes.set(id, sandbox);
  return sandbox;
}

/** Replaces some fields of a container that has started, and notes whether the pod serves. */
export function updateContainer(runtime: Runtime, id: string, index: number, change: Partial<RuntimeContainer>): void {
  const { machine } = runtime;
  const sandbox = sandboxOf(machine, id);
  const { pod } = sandbox;
  const containers = sandbox.containers.with(index, {
    ...present(sandbox.containers[index], 'a container'),
    ...change,
  });
  const firstApp = pod.spec.initContainers?.length ?? 0;
  const serving = containers.every((container, at) => at < firstApp || container?.serving);
  machine.sandboxes.set(id, { ...sandbox, containers, serving });
  if (serving !== sandbox.serving)
    runtime.record({ type: 'pod-serving', node: machine.name, pod, on: serving, cause: change.exit?.cause });
}

export function startContainer(runtime: Runtime, pod: Pod, index: number, { spec, needs }: Behaviour): void {
  const { machine, now } = runtime;
  const sandbox = createSandbox(machine, pod);
  const last = sandbox.containers[index];
  const restarts = last ? last.restarts + 1 : 0;
  const containers = sandbox.containers.with(index, {
    spec,
    attempt: sandbox.attempt,
    startedAt: now,
    restarts,
    needsMetAt: needs.length > 0 ? Infinity : now,
    readyAtBoot: false,
    started: false,
    ready: false,
    serving: false,
    stopping: undefined,
    exit: undefined,
    previousExit: last?.exit,
  });
  machine.hasStatedUsage ||= statesUsage(pod);
  machine.sandboxes.set(sandboxId(pod), { ...sandbox, pod, containers, running: true });
  if (!sandbox.running) runtime.record({ type: 'pod-started', node: machine.name, pod, restarts });
}

/** The first failure among the containers whose exit decides the pod's phase. */
function exitCodeOf({ pod, containers }: Sandbox): number {
  const failed = behavioursOf(pod).findIndex(({ role }, at) => role !== 'sidecar' && containers[at]?.exit?.code);
  return containers[failed]?.exit?.code ?? 0;
}

/** Notes that the pod has stopped, once none of its containers runs. */
export function stopSandbox(runtime: Runtime, id: string, cause: StopCause): void {
  const { machine } = runtime;
  const sandbox = machine.sandboxes.get(id);
  if (!sandbox?.running || sandbox.containers.some(isRunning)) return;
  machine.sandboxes.set(id, { ...sandbox, running: false });
  runtime.record({ type: 'pod-stopped', node: machine.name, pod: sandbox.pod, cause, exitCode: exitCodeOf(sandbox) });
}

export function exitContainer(runtime: Runtime, id: string, index: number, cause: StopCause, code: number): void {
  const { pod, containers } = sandboxOf(runtime.machine, id);
  const { spec, startedAt } = present(containers[index], 'a container');
  const exit = { code, cause, startedAt, at: runtime.now };
  runtime.record({
    type: 'container-exited',
    node: runtime.machine.name,
    pod,
    container: spec.name,
    cause,
    exitCode: code,
  });
  updateContainer(runtime, id, index, { exit, stopping: undefined, started: false, ready: false, serving: false });
  const makesWay = cause === 'exited' && code === 0 && behavioursOf(pod)[index]?.role === 'init';
  if (!makesWay) stopSandbox(runtime, id, cause);
}

/** Ends all of a pod's containers at once. */
export function killContainers(runtime: Runtime, id: string, cause: StopCause, code: number): void {
  runtime.machine.sandboxes.get(id)?.containers.forEach((container, index) => {
    if (isRunning(container)) exitContainer(runtime, id, index, cause, code);
  });
  stopSandbox(runtime, id, cause);
}

/** After a loss of power no container runs, and each pod needs a new sandbox. */
export function loseContainers(runtime: Runtime): void {
  const { machine } = runtime;
  for (const id of machine.sandboxes.keys()) {
    killContainers(runtime, id, 'power-off', ExitCode.lost);
    const sandbox = sandboxOf(machine, id);
    machine.sandboxes.set(id, { ...sandbox, attempt: sandbox.attempt + 1 });
  }
}

function restoredExit(state: ContainerState | undefined, now: number): Exit | undefined {
  if (!state?.terminated) return undefined;
  const { exitCode: code, reason, startedAt, finishedAt } = state.terminated;
  const at = fromTimestamp(finishedAt) || now;
  const cause = reason === 'OOMKilled' ? 'out-of-memory' : 'exited';
  return { code, cause, startedAt: fromTimestamp(startedAt) || at, at };
}

function restoredContainer(
  { spec, role, becomesReady }: Behaviour,
  status: ContainerStatus | undefined,
  now: number,
): RuntimeContainer | undefined {
  const { state, lastState, restartCount: restarts = 0 } = status ?? {};
  const last = restoredExit(lastState, now);
  if (state?.waiting && !last && role !== 'init') return undefined;
  const done: Exit | undefined = role === 'init' ? { code: 0, cause: 'exited', startedAt: now, at: now } : undefined;
  const exit = restoredExit(state, now) ?? done ?? (state?.waiting && last);
  const startedAt = exit?.startedAt ?? (fromTimestamp(state?.running?.startedAt) || now);
  const ready = !exit && becomesReady && (status?.ready ?? true);
  return {
    spec,
    attempt: 0,
    startedAt,
    restarts,
    needsMetAt: startedAt,
    readyAtBoot: ready,
    started: ready || (!exit && status?.started === true),
    ready,
    serving: ready,
    stopping: undefined,
    exit,
    previousExit: exit === last ? undefined : last,
  };
}

/** Gives a pod that was Running before the run began the containers that its status shows. */
export function restoreContainers(machine: Machine, dumped: Pod, now: number): void {
  const pod = asGranted(dumped);
  const statuses = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  const statusOf = ({ spec }: Behaviour): ContainerStatus | undefined =>
    statuses.find(({ name }) => name === spec.name);
  const containers = behavioursOf(pod).map((behaviour) => restoredContainer(behaviour, statusOf(behaviour), now));
  const serving = containers.slice(pod.spec.initContainers?.length).every((container) => container?.serving);
  const running = containers.some(isRunning);
  machine.sandboxes.set(sandboxId(pod), { ...createSandbox(machine, pod), containers, running, serving });
  machine.hasStatedUsage ||= statesUsage(pod);
  if (isMirror(pod)) machine.staticPods.set(keyOf(pod), pod);
}
