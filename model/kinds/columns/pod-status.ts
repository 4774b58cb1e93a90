// A pod's STATUS column. Upstream: printPod in pkg/printers/internalversion/printers.go.
import { findCondition, isTerminating } from '../../objects/meta.ts';
import { type ContainerStatus, isReady, isTerminal, type Pod } from '../../objects/pod.ts';

function containerReason({ state }: ContainerStatus): string | undefined {
  const { waiting, terminated } = state ?? {};
  return waiting?.reason ?? (terminated && (terminated.reason ?? `ExitCode:${terminated.exitCode}`));
}

/** Such as `Init:1/2` or `Init:CrashLoopBackOff`, until the init containers are done. */
function initStatus({ spec: { initContainers = [] }, status }: Pod): string | undefined {
  if (findCondition(status?.conditions, 'Initialized')?.status !== 'False') return undefined;
  const statuses = status?.initContainerStatuses ?? [];
  const at = statuses.findIndex(({ state, started }, index) =>
    initContainers[index]?.restartPolicy === 'Always' ? !started : state?.terminated?.exitCode !== 0,
  );
  const current = statuses[at];
  const reason = current && containerReason(current);
  return current && `Init:${reason && reason !== 'PodInitializing' ? reason : `${at}/${initContainers.length}`}`;
}

export function podStatus(pod: Pod): string {
  const { phase = 'Pending', reason, conditions, containerStatuses = [] } = pod.status ?? {};
  if (isTerminating(pod) && reason === 'NodeLost') return 'Unknown';
  if (isTerminating(pod) && !isTerminal(pod)) return 'Terminating';
  const ofContainer = containerStatuses.map(containerReason).find(Boolean);
  if (ofContainer === 'Completed' && containerStatuses.some(({ ready, state }) => ready && state?.running))
    return isReady(pod) ? 'Running' : 'NotReady';
  const gated = findCondition(conditions, 'PodScheduled')?.reason === 'SchedulingGated';
  // kubectl lets the state of a killed container hide `Evicted`, which is what a reader here is looking for.
  return reason ?? initStatus(pod) ?? ofContainer ?? (gated ? 'SchedulingGated' : phase);
}
