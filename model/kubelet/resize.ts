// In-place resize. A worker's pod has the resources that were allocated to it, whatever its spec has come to want.
// Upstream: pkg/kubelet/allocation. Changing a cgroup takes no time, so no resize is ever in progress. Leaves out the
// order of priority among deferred resizes.
import { withFields } from '../objects/edit.ts';
import { keyOf } from '../objects/meta.ts';
import { behavioursOf } from '../objects/behaviour.ts';
import type { Container, Pod } from '../objects/pod.ts';
import { containerNamed, mayBeResized, resizedResources, withResources } from '../objects/resize.ts';
import { allocatableOf, podRequests } from '../objects/resources.ts';
import { isRunning } from './machine.ts';
import { activeWorkers, type Kubelet, type PendingResize, type PodWorker, runtimeOf, sandboxOf } from './memory.ts';
import { updateContainer } from './runtime.ts';
import type { KubeletConfig } from './settings.ts';

/** `pod`, at the size of `allocated`. */
export function withAllocation(pod: Pod, allocated: Pod): Pod {
  if (pod.spec === allocated.spec || !mayBeResized(pod)) return pod;
  const spec = withResources(pod.spec, ({ name }) => containerNamed(allocated.spec, name)?.resources ?? {});
  const isWholeResized = resizedResources(spec.resources, allocated.spec.resources).length > 0;
  return withFields(pod, { spec: isWholeResized ? { ...spec, resources: allocated.spec.resources } : spec });
}

export function restartsToResize({ resources, resizePolicy }: Container, running: Container): boolean {
  const restarts = (name: string): boolean =>
    !!resizePolicy?.some(
      ({ resourceName, restartPolicy }) => resourceName === name && restartPolicy === 'RestartContainer',
    );
  return !!resizePolicy && resizedResources(resources, running.resources).some(restarts);
}

/** Tries the deferred resizes again, after room has come free. */
export function retryDeferred(kubelet: Kubelet): void {
  for (const [key, { resize }] of kubelet.memory.workers) if (resize?.reason === 'Deferred') kubelet.enqueue(key);
}

function obstacleTo(
  kubelet: Kubelet,
  config: KubeletConfig,
  worker: PodWorker,
  wanted: Pod,
): PendingResize | undefined {
  const { machine } = kubelet.memory;
  const node = kubelet.get('Node', machine.name) ?? machine.node;
  for (const resource of ['memory', 'cpu']) {
    const requested = podRequests(wanted.spec)[resource] ?? 0;
    const capacity = allocatableOf(node)[resource] ?? 0;
    const message = `Node didn't have enough capacity: ${resource}, requested: ${requested}, capacity: ${capacity}`;
    if (requested > capacity) return { reason: 'Infeasible', message };
  }
  const others = activeWorkers(kubelet.memory).flatMap((other) => (other === worker ? [] : other.pod));
  const lack = config.admissionFailures(wanted, others, node).find(({ shortage }) => shortage);
  return lack && { reason: 'Deferred', message: lack.message };
}

/** Grants the size that the watch shows, if there is room. A container that must restart for it is left to its sync. */
export function resizePod(kubelet: Kubelet, config: KubeletConfig, worker: PodWorker): void {
  const wanted = kubelet.get('Pod', keyOf(worker.pod));
  if (!wanted || wanted.metadata.uid !== worker.pod.metadata.uid || worker.termination || worker.ending) return;
  const isResized = withAllocation(wanted, worker.pod) !== wanted;
  worker.resize = isResized ? obstacleTo(kubelet, config, worker, wanted) : undefined;
  if (!isResized || worker.resize) return;
  worker.pod = wanted;
  retryDeferred(kubelet);
  const sandbox = sandboxOf(kubelet.memory, worker);
  if (!sandbox) return;
  kubelet.memory.machine.sandboxes.set(worker.sandbox, { ...sandbox, pod: wanted });
  behavioursOf(wanted).forEach(({ spec }, index) => {
    const container = sandbox.containers[index];
    if (!isRunning(container) || restartsToResize(spec, container.spec)) return;
    updateContainer(runtimeOf(kubelet), worker.sandbox, index, {
      spec: { ...container.spec, resources: spec.resources },
    });
  });
}
