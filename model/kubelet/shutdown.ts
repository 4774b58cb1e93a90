// Graceful node shutdown: the node turns NotReady, admits nothing, and stops its pods, the critical ones last.
// Upstream: pkg/kubelet/nodeshutdown. Leaves out grace periods by priority.
import { isMirror } from '../objects/pod.ts';
import { isCritical, type Rejection } from './admission.ts';
import { activeWorkers, type Kubelet, type KubeletMemory, SHUTDOWN } from './memory.ts';
import { checkNodeStatus } from './node-status.ts';
import type { KubeletConfig } from './settings.ts';
import { gracePeriodOf, killPod } from './termination.ts';

export const SHUTTING_DOWN: Rejection = {
  reason: 'NodeShutdown',
  message: 'Pod was rejected as the node is shutting down.',
};

export function syncShutdown(kubelet: Kubelet, { shutdown }: KubeletConfig): void {
  const { memory, now } = kubelet;
  if (!memory.machine.shutdown) return;
  memory.shutdownAt ??= now + shutdown.gracePeriod;
  checkNodeStatus(kubelet);
  if (memory.machine.shutdown === 'timed' && memory.shutdownAt > now)
    kubelet.enqueueAfter(SHUTDOWN, memory.shutdownAt - now, true);

  // A static pod is started again from its manifest, so for the API it only loses power.
  const active = activeWorkers(memory).filter(({ pod }) => !isMirror(pod));
  const regular = active.filter(({ pod }) => !isCritical(pod));
  const period =
    regular.length > 0 ? Math.max(0, shutdown.gracePeriod - shutdown.criticalPeriod) : shutdown.criticalPeriod;
  for (const worker of regular.length > 0 ? regular : active) {
    if (worker.termination?.cause === 'shutdown') continue;
    killPod(kubelet, worker, {
      cause: 'shutdown',
      grace: Math.min(period, gracePeriodOf(worker.pod)),
      reason: 'Terminated',
      message: 'Pod was terminated in response to imminent node shutdown.',
      disrupted: true,
    });
  }
}

/** Whether the machine now switches off. */
export function hasShutDown({ machine, shutdownAt = Infinity }: KubeletMemory, now: number): boolean {
  return machine.shutdown === 'timed' && shutdownAt <= now;
}
