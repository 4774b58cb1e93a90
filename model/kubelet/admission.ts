// The kubelet's own check of each pod, whoever bound it. Upstream: pkg/kubelet/lifecycle/predicate.go and
// eviction/eviction_manager.go (Admit). Leaves out the OS, sysctl, AppArmor and device checks.
import { type Node, type Pressure, PRESSURE_CONDITIONS } from '../objects/node.ts';
import { type ContainerPort, isMirror, type Pod, priorityOf, SYSTEM_CRITICAL_PRIORITY } from '../objects/pod.ts';
import { formatAmount } from '../objects/quantity.ts';
import { addAmounts, allocatableOf, insufficientResources, podRequests, qosClassOf } from '../objects/resources.ts';
import { matchesNodeAffinity } from '../objects/selectors.ts';
import { isTolerated, TaintKey } from '../objects/taints.ts';

export type Rejection = Readonly<{
  reason: string;
  message: string;
  /** Set when freeing this much would cure it. */
  shortage?: Readonly<{ resource: string; amount: number }>;
}>;

export function isCritical(pod: Pod): boolean {
  return priorityOf(pod) >= SYSTEM_CRITICAL_PRIORITY || isMirror(pod);
}

/** Tolerating disk or PID pressure gets a pod past the scheduler, but not past this. */
export function pressureRejection(pod: Pod, conditions: readonly Pressure[]): Rejection | undefined {
  if (conditions.length === 0 || isCritical(pod)) return undefined;
  if (conditions.length === 1 && conditions[0] === 'memory') {
    if (qosClassOf(pod.spec) !== 'BestEffort') return undefined;
    if (isTolerated({ key: TaintKey.memoryPressure, effect: 'NoSchedule' }, pod.spec.tolerations)) return undefined;
  }
  const names = conditions.map((pressure) => PRESSURE_CONDITIONS[pressure]);
  return { reason: 'Evicted', message: `the node has ${names.join(' and ')}` };
}

export function taintRejection(pod: Pod, node: Node): Rejection | undefined {
  const taint = node.spec?.taints?.find(
    (each) => each.effect === 'NoExecute' && !isTolerated(each, pod.spec.tolerations),
  );
  if (!taint || isMirror(pod)) return undefined;
  return { reason: 'TaintToleration', message: `it does not tolerate ${taint.key}:NoExecute` };
}

function hostPortsOf({ spec }: Pod): ContainerPort[] {
  const ports: ContainerPort[] = [];
  const sidecars = spec.initContainers?.filter((container) => container.restartPolicy === 'Always');
  for (const container of sidecars ? [...sidecars, ...spec.containers] : spec.containers) {
    if (container.ports) for (const port of container.ports) if (port.hostPort) ports.push(port);
  }
  return ports;
}

function collide(a: ContainerPort, b: ContainerPort): boolean {
  if (a.hostPort !== b.hostPort || (a.protocol ?? 'TCP') !== (b.protocol ?? 'TCP')) return false;
  return a.hostIP === b.hostIP || [a.hostIP, b.hostIP].some((address) => !address || address === '0.0.0.0');
}

function shortages(pod: Pod, others: readonly Pod[], node: Node): Rejection[] {
  const allocatable = allocatableOf(node);
  const requests = podRequests(pod.spec);
  const used: Record<string, number> = { pods: others.length };
  for (const other of others) addAmounts(used, podRequests(other.spec));
  // An extended resource that the node does not list may be managed for the whole cluster.
  const lacking = insufficientResources(requests, used, others.length, allocatable).filter(
    (resource) => !resource.includes('/') || resource in allocatable,
  );
  return lacking.map((resource) => {
    const [wanted, taken, room] = [requests[resource] ?? 1, used[resource] ?? 0, allocatable[resource] ?? 0];
    const [requested, inUse, capacity] = [wanted, taken, room].map((amount) => formatAmount(resource, amount));
    return {
      reason: `OutOf${resource}`,
      message: `not enough ${resource}: requested ${requested}, used ${inUse}, capacity ${capacity}`,
      shortage: { resource, amount: wanted + taken - room },
    };
  });
}

/** In upstream's order; the first becomes the pod's reason. */
export function admissionFailures(pod: Pod, others: readonly Pod[], node: Node): Rejection[] {
  const failures = shortages(pod, others, node);
  if (!matchesNodeAffinity(pod.spec, node))
    failures.push({ reason: 'NodeAffinity', message: 'the node does not match its selector or affinity' });
  const taken = hostPortsOf(pod).find((port) =>
    others.some((other) => hostPortsOf(other).some((used) => collide(port, used))),
  );
  if (taken) failures.push({ reason: 'NodePorts', message: `host port ${taken.hostPort} is in use` });
  return failures;
}
