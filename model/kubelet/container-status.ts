// A container's entry in its pod's status. Upstream: convertToAPIContainerStatuses in pkg/kubelet/kubelet_pods.go.
import { type Behaviour, ExitCode } from '../objects/behaviour.ts';
import { hashText } from '../objects/equality.ts';
import { uidOf } from '../objects/meta.ts';
import type { ContainerState, ContainerStatus, Pod } from '../objects/pod.ts';
import { toTimestamp } from '../objects/time.ts';
import type { Exit, RuntimeContainer } from './machine.ts';
import type { Waiting } from './memory.ts';

/** What the kubelet knows of one container. With neither a run nor a wait, its pod ended before it could start. */
export type ContainerReport = Readonly<{
  behaviour: Behaviour;
  container: RuntimeContainer | undefined;
  waiting: Waiting | undefined;
  ready: boolean;
}>;

const NEVER_STARTED: ContainerState = {
  terminated: {
    exitCode: ExitCode.killed,
    reason: 'ContainerStatusUnknown',
    message: 'The container could not be located when the pod was terminated',
  },
};

const NO_RESOURCES = Object.freeze({});

function terminated({ code, cause, startedAt, at }: Exit): ContainerState {
  let reason = code === 0 ? 'Completed' : 'Error';
  if (cause === 'power-off') reason = 'Unknown';
  else if (cause === 'out-of-memory') reason = 'OOMKilled';
  return { terminated: { exitCode: code, reason, startedAt: toTimestamp(startedAt), finishedAt: toTimestamp(at) } };
}

export function containerStatus(pod: Pod, { behaviour, container, waiting, ready }: ContainerReport): ContainerStatus {
  const { name, image } = container?.spec ?? behaviour.spec;
  // Why a volume is not there shows only in an event.
  const shown = waiting && { waiting: waiting.reason === 'ContainerCreating' ? { reason: waiting.reason } : waiting };
  if (!container)
    return { name, image, imageID: '', ready, started: false, restartCount: 0, state: shown ?? NEVER_STARTED };
  const { exit, previousExit, restarts, startedAt, started } = container;
  const last = waiting ? exit : previousExit;
  return {
    name,
    image,
    imageID: image,
    containerID: `containerd://${hashText(name, hashText(uidOf(pod)) + restarts).toString(16)}`,
    ready,
    started: started || (behaviour.role === 'init' && !exit),
    restartCount: restarts,
    state: shown ?? (exit ? terminated(exit) : { running: { startedAt: toTimestamp(startedAt) } }),
    lastState: last && terminated(last),
    resources: container.spec.resources ?? NO_RESOURCES,
    allocatedResources: container.spec.resources?.requests,
  };
}

/** Compares only what components act on. A pod from the input may have no entry for a container that is well. */
export function isContainerReported(status: ContainerStatus | undefined, report: ContainerReport): boolean {
  const { container, waiting, ready } = report;
  if (!status) return ready && container?.restarts === 0;
  if (status.restartCount !== (container?.restarts ?? 0) || status.ready !== ready) return false;
  if (status.state?.waiting?.reason !== waiting?.reason) return false;
  if (waiting) return true;
  if (!container || container.exit) return status.state?.terminated !== undefined;
  return (
    !status.state?.terminated &&
    (report.behaviour.role === 'init' || (status.started ?? container.started) === container.started)
  );
}
