// A pod's status as its kubelet would write it. Upstream: pkg/kubelet/kubelet_pods.go (generateAPIPodStatus).
// A pod goes from Pending to Running and Ready in one write. Restarts are counted on its first container.
import { behaviourOf } from '../objects/behaviour.ts';
import { type Condition, findCondition, withCondition } from '../objects/meta.ts';
import {
  type Container,
  type ContainerState,
  type ContainerStatus,
  isReady,
  isTerminal,
  type Pod,
  type PodPhase,
  type PodStatus,
} from '../objects/pod.ts';
import { toTimestamp } from '../objects/time.ts';
import { type Exit, ExitCode, type Sandbox } from './machine.ts';
import type { Ending, KubeletMemory, PodWorker } from './memory.ts';
import { awaitsVolumes } from './volumes.ts';

/** What the kubelet has to say about a pod. */
export type Report = Readonly<{
  ending: Ending | undefined;
  sandbox: Sandbox | undefined;
  containersReady: boolean;
  backingOff: boolean;
  /** Its containers wait for their volumes. */
  creating: boolean;
  startTime: number;
  subnet: number;
}>;

export function reportOf({ machine }: KubeletMemory, worker: PodWorker): Report {
  const { ending, startTime, restartAt = 0 } = worker;
  // A node that is not ready has no runtime to ask.
  const sandbox = machine.healthy || ending ? machine.sandboxes.get(worker.sandbox) : undefined;
  const containersReady = sandbox !== undefined && !sandbox.exit && behaviourOf(worker.pod).becomesReady;
  const backingOff = !ending && restartAt > (sandbox?.exit?.at ?? Infinity);
  const creating = !ending && !sandbox && awaitsVolumes(worker);
  return { ending, sandbox, containersReady, backingOff, creating, startTime, subnet: machine.subnet };
}

function phaseOf({ ending, sandbox }: Report): PodPhase {
  return ending?.phase ?? (sandbox ? 'Running' : 'Pending');
}

/** Whatever sets a gate's condition is rarely in the input, so a gate blocks only once its condition is there. */
function passesGates({ spec, status }: Pod): boolean {
  const isOpen = (type: string): boolean => (findCondition(status?.conditions, type)?.status ?? 'True') === 'True';
  return spec.readinessGates?.every((gate) => isOpen(gate.conditionType)) ?? true;
}

/** Compares only what components act on, so that a pod from a dump needs no write. A terminal phase is final. */
export function isReported(pod: Pod, report: Report): boolean {
  const phase = phaseOf(report);
  if (report.creating && !isTerminal(pod)) return pod.status?.containerStatuses !== undefined;
  if (phase === 'Pending' || isTerminal(pod)) return true;
  if (pod.status?.phase !== phase || isReady(pod) !== (report.containersReady && passesGates(pod))) return false;
  const first = pod.status.containerStatuses?.[0];
  if (!first) return report.containersReady && report.sandbox?.restarts === 0;
  const stopped = (first.state?.terminated ?? first.state?.waiting) !== undefined;
  return first.restartCount === report.sandbox?.restarts && stopped === (report.sandbox.exit !== undefined);
}

function terminated({ code, startedAt, at }: Exit): ContainerState {
  const reason = code === 0 ? 'Completed' : code === ExitCode.lost ? 'Unknown' : 'Error';
  return { terminated: { exitCode: code, reason, startedAt: toTimestamp(startedAt), finishedAt: toTimestamp(at) } };
}

function containerStatus(
  { name, image }: Container,
  first: boolean,
  report: Report,
  sandbox: Sandbox,
): ContainerStatus {
  const { exit, startedAt, restarts, previousExit } = sandbox;
  const last = report.backingOff ? exit : previousExit;
  let state: ContainerState = { waiting: { reason: 'CrashLoopBackOff' } };
  if (!report.backingOff) state = exit ? terminated(exit) : { running: { startedAt: toTimestamp(startedAt) } };
  const restartCount = first ? restarts : 0;
  return { name, image, ready: report.containersReady, restartCount, state, lastState: last && terminated(last) };
}

function creatingStatus({ name, image }: Container): ContainerStatus {
  return { name, image, ready: false, restartCount: 0, state: { waiting: { reason: 'ContainerCreating' } } };
}

function initContainerStatus(container: Container, report: Report, sandbox: Sandbox): ContainerStatus {
  if (container.restartPolicy === 'Always') return containerStatus(container, false, report, sandbox);
  const state = terminated({ code: 0, startedAt: report.startTime, at: report.startTime });
  return { name: container.name, image: container.image, ready: true, restartCount: 0, state };
}

const OWN_CONDITIONS = ['Initialized', 'Ready', 'ContainersReady', 'PodScheduled', 'PodReadyToStartContainers'];

function conditionsOf(pod: Pod, report: Report, now: number): readonly Condition[] {
  const { ending, containersReady } = report;
  const old = pod.status?.conditions;
  let conditions: Condition[] = old?.filter((condition) => !OWN_CONDITIONS.includes(condition.type)) ?? [];
  if (ending?.rejected) return conditions;
  const lastTransitionTime = toTimestamp(now);
  const set = (type: string, holds: boolean, whyNot?: string): void => {
    const [status, reason] = holds ? (['True', undefined] as const) : (['False', whyNot] as const);
    const known = findCondition(old, type);
    if (known?.status !== status) conditions.push({ type, status, reason, lastTransitionTime });
    else conditions.push(known.reason === reason ? known : { ...known, reason });
  };
  if (ending?.disrupted) {
    const reason = 'TerminationByKubelet';
    conditions = [
      ...withCondition(conditions, { type: 'DisruptionTarget', status: 'True', reason, lastTransitionTime }),
    ];
  }
  let whyNot = containersReady ? 'ReadinessGatesNotReady' : 'ContainersNotReady';
  if (ending?.phase) whyNot = ending.phase === 'Failed' ? 'PodFailed' : 'PodCompleted';
  set('Initialized', report.sandbox !== undefined || !pod.spec.initContainers?.length, 'ContainersNotInitialized');
  set('Ready', containersReady && passesGates(pod), whyNot);
  set('ContainersReady', containersReady, whyNot);
  set('PodScheduled', true);
  return conditions;
}

/** The pod with the report in its status; nothing if it is there already. */
export function withReport(pod: Pod, report: Report, now: number): Pod | undefined {
  if (isReported(pod, report)) return undefined;
  const { ending, sandbox, subnet } = report;
  const { spec } = pod;
  const address =
    sandbox && `10.${128 + (subnet >> 8)}.${subnet & 255}.${spec.hostNetwork ? 1 : sandbox.address % 256}`;
  const status: PodStatus = {
    ...pod.status,
    phase: phaseOf(report),
    reason: ending?.reason,
    message: ending?.message,
    conditions: conditionsOf(pod, report, now),
    startTime: pod.status?.startTime ?? toTimestamp(report.startTime),
    podIP: pod.status?.podIP ?? address,
    initContainerStatuses: sandbox && spec.initContainers?.map((each) => initContainerStatus(each, report, sandbox)),
    containerStatuses: report.creating
      ? spec.containers.map(creatingStatus)
      : sandbox && spec.containers.map((each, index) => containerStatus(each, index === 0, report, sandbox)),
  };
  return { ...pod, status };
}
