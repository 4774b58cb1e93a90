// The kubelet's own check of each pod, whoever bound it. Upstream: pkg/kubelet/lifecycle/predicate.go and
// eviction/eviction_manager.go (Admit), and sysctl/allowlist.go. Leaves out AppArmor and devices.
import { type Node, OS_LABEL, type Pressure, PRESSURE_CONDITIONS } from '../objects/node.ts';
import { type ContainerPort, isMirror, type Pod, priorityOf, SYSTEM_CRITICAL_PRIORITY } from '../objects/pod.ts';
import { addAmounts, allocatableOf, insufficientResources, podRequests, qosClassOf } from '../objects/resources.ts';
import { matchesNodeAffinity } from '../objects/selectors.ts';
import { isTolerated, TaintKey } from '../objects/taints.ts';

export type Rejection = Readonly<{
  reason: string;
  message: string;
  /** Set when freeing this much would cure it. */
  shortage?: Readonly<{ resource: string; amount: number }>;
}>;

const predicate = (reason: string, why: string): Rejection => ({
  reason,
  message: `Predicate ${reason} failed: ${why}`,
});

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
  return { reason: 'Evicted', message: `The node had condition: [${names.join(' ')}]. ` };
}

export function taintRejection(pod: Pod, node: Node): Rejection | undefined {
  const isTainted = node.spec?.taints?.some(
    (each) => each.effect === 'NoExecute' && !isTolerated(each, pod.spec.tolerations),
  );
  if (!isTainted || isMirror(pod)) return undefined;
  return predicate('TaintToleration', "node(s) had taints that the pod didn't tolerate");
}

export const SAFE_SYSCTLS: readonly string[] = [
  'kernel.shm_rmid_forced',
  ...`ip_local_port_range tcp_syncookies ping_group_range ip_unprivileged_port_start ip_local_reserved_ports
    tcp_keepalive_time tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes tcp_rmem tcp_wmem`
    .split(/\s+/)
    .map((name) => `net.ipv4.${name}`),
];

/** A name that begins with a slash as its separator has its dots and slashes swapped. */
function dotted(sysctl: string): string {
  return /^[^.]*\//.test(sysctl) ? sysctl.replace(/[./]/g, (sign) => (sign === '.' ? '/' : '.')) : sysctl;
}

/** The place of the pod's first sysctl that is not allowed, or -1. */
export function forbiddenSysctl({ spec }: Pod, allowed: readonly string[]): number {
  const covers = (pattern: string, name: string): boolean =>
    pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
  const isAllowed = (name: string): boolean => allowed.some((pattern) => covers(dotted(pattern), dotted(name)));
  return spec.securityContext?.sysctls?.findIndex(({ name }) => !isAllowed(name)) ?? -1;
}

export function sysctlRejection(pod: Pod, allowed: readonly string[]): Rejection | undefined {
  const sysctl = pod.spec.securityContext?.sysctls?.[forbiddenSysctl(pod, allowed)];
  return sysctl && { reason: 'SysctlForbidden', message: `forbidden sysctl: "${dotted(sysctl.name)}" not allowlisted` };
}

export function osRejection({ metadata, spec }: Pod, node: Node): Rejection | undefined {
  const os = node.metadata.labels?.[OS_LABEL] ?? 'linux';
  if ((metadata.labels?.[OS_LABEL] ?? os) !== os) {
    const message = `Failed to admit pod as the \`${OS_LABEL}\` label doesn't match node label`;
    return { reason: 'PodOSSelectorNodeLabelDoesNotMatch', message };
  }
  if ((spec.os?.name ?? os) === os) return undefined;
  return { reason: 'PodOSNotSupported', message: "Failed to admit pod as the OS field doesn't match node OS" };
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
    const wanted = requests[resource] ?? 1;
    const taken = used[resource] ?? 0;
    const room = allocatable[resource] ?? 0;
    return {
      reason: `OutOf${resource}`,
      message: `Node didn't have enough resource: ${resource}, requested: ${wanted}, used: ${taken}, capacity: ${room}`,
      shortage: { resource, amount: wanted + taken - room },
    };
  });
}

/** In upstream's order; the first becomes the pod's reason. */
export function admissionFailures(pod: Pod, others: readonly Pod[], node: Node): Rejection[] {
  const failures = shortages(pod, others, node);
  if (!matchesNodeAffinity(pod.spec, node))
    failures.push(predicate('NodeAffinity', "node(s) didn't match Pod's node affinity/selector"));
  const taken = hostPortsOf(pod).some((port) =>
    others.some((other) => hostPortsOf(other).some((used) => collide(port, used))),
  );
  if (taken) failures.push(predicate('NodePorts', "node(s) didn't have free ports for the requested pod ports"));
  return failures;
}
