// The fields of a Pod that the model reads. Others are carried along untouched.
import { type Condition, findCondition, type Labels, type ObjectMeta, type Timestamp } from './meta.ts';
import type { Quantity, ResourceList } from './quantity.ts';
import type { QosClass } from './resources.ts';
import type { LabelSelector, NodeSelector, NodeSelectorTerm } from './selectors.ts';
import type { Toleration } from './taints.ts';
import { fromTimestamp, SECOND } from './time.ts';

export type ResourceRequirements = Readonly<{ requests?: ResourceList; limits?: ResourceList }>;
export type ContainerPort = Readonly<{
  name?: string;
  containerPort: number;
  hostPort?: number;
  hostIP?: string;
  protocol?: string;
}>;
export type Probe = Readonly<{
  httpGet?: Readonly<{ port: number | string }>;
  tcpSocket?: Readonly<{ port: number | string }>;
  initialDelaySeconds?: number;
  periodSeconds?: number;
  successThreshold?: number;
  failureThreshold?: number;
  terminationGracePeriodSeconds?: number;
}>;
export type LifecycleHandler = Readonly<{
  exec?: Readonly<{ command?: readonly string[] }>;
  sleep?: Readonly<{ seconds: number }>;
}>;
/** Names a ConfigMap or a Secret, and perhaps some of its keys. */
export type ConfigSource = Readonly<{
  name?: string;
  secretName?: string;
  key?: string;
  items?: readonly Readonly<{ key: string }>[];
  optional?: boolean;
}>;
export type EnvVar = Readonly<{
  name: string;
  valueFrom?: Readonly<{ configMapKeyRef?: ConfigSource; secretKeyRef?: ConfigSource; fieldRef?: object }>;
}>;
export type RestartRule = Readonly<{
  action: string;
  exitCodes?: Readonly<{ operator: string; values?: readonly number[] }>;
}>;
type RunAs = Readonly<{ runAsUser?: number; runAsNonRoot?: boolean }>;
export type Container = Readonly<{
  name: string;
  image?: string;
  resources?: ResourceRequirements;
  resizePolicy?: readonly Readonly<{ resourceName: string; restartPolicy: string }>[];
  ports?: readonly ContainerPort[];
  /** `Always` makes an init container a sidecar. */
  restartPolicy?: string;
  restartPolicyRules?: readonly RestartRule[];
  startupProbe?: Probe;
  livenessProbe?: Probe;
  readinessProbe?: Probe;
  lifecycle?: Readonly<{ postStart?: LifecycleHandler; preStop?: LifecycleHandler }>;
  securityContext?: RunAs;
  env?: readonly EnvVar[];
  envFrom?: readonly Readonly<{ configMapRef?: ConfigSource; secretRef?: ConfigSource }>[];
  volumeMounts?: readonly Readonly<{ name: string }>[];
  volumeDevices?: readonly Readonly<{ name: string }>[];
}>;

export type PodAffinityTerm = Readonly<{
  labelSelector?: LabelSelector;
  namespaces?: readonly string[];
  namespaceSelector?: LabelSelector;
  topologyKey: string;
  matchLabelKeys?: readonly string[];
  mismatchLabelKeys?: readonly string[];
}>;
export type PodAffinity = Readonly<{
  requiredDuringSchedulingIgnoredDuringExecution?: readonly PodAffinityTerm[];
  preferredDuringSchedulingIgnoredDuringExecution?: readonly { weight: number; podAffinityTerm: PodAffinityTerm }[];
}>;
export type NodeAffinity = Readonly<{
  requiredDuringSchedulingIgnoredDuringExecution?: NodeSelector;
  preferredDuringSchedulingIgnoredDuringExecution?: readonly { weight: number; preference: NodeSelectorTerm }[];
}>;
export type TopologySpreadConstraint = Readonly<{
  maxSkew: number;
  topologyKey: string;
  whenUnsatisfiable: 'DoNotSchedule' | 'ScheduleAnyway';
  labelSelector?: LabelSelector;
  minDomains?: number;
  nodeAffinityPolicy?: 'Honor' | 'Ignore';
  nodeTaintsPolicy?: 'Honor' | 'Ignore';
  matchLabelKeys?: readonly string[];
}>;
export type Volume = Readonly<{
  name: string;
  emptyDir?: Readonly<{ medium?: string; sizeLimit?: Quantity }>;
  configMap?: ConfigSource;
  secret?: ConfigSource;
  projected?: Readonly<{ sources?: readonly Readonly<{ configMap?: ConfigSource; secret?: ConfigSource }>[] }>;
  persistentVolumeClaim?: Readonly<{ claimName: string }>;
}>;

export type PodSpec = Readonly<{
  containers: readonly Container[];
  initContainers?: readonly Container[];
  resources?: ResourceRequirements;
  overhead?: ResourceList;
  nodeName?: string;
  nodeSelector?: Labels;
  affinity?: Readonly<{ nodeAffinity?: NodeAffinity; podAffinity?: PodAffinity; podAntiAffinity?: PodAffinity }>;
  tolerations?: readonly Toleration[];
  topologySpreadConstraints?: readonly TopologySpreadConstraint[];
  schedulerName?: string;
  schedulingGates?: readonly { name: string }[];
  readinessGates?: readonly { conditionType: string }[];
  priority?: number;
  priorityClassName?: string;
  preemptionPolicy?: 'PreemptLowerPriority' | 'Never';
  restartPolicy?: 'Always' | 'OnFailure' | 'Never';
  terminationGracePeriodSeconds?: number;
  activeDeadlineSeconds?: number;
  os?: Readonly<{ name: string }>;
  securityContext?: RunAs & Readonly<{ sysctls?: readonly Readonly<{ name: string }>[] }>;
  hostNetwork?: boolean;
  hostname?: string;
  subdomain?: string;
  serviceAccountName?: string;
  volumes?: readonly Volume[];
}>;

export type ContainerState = Readonly<{
  waiting?: Readonly<{ reason?: string; message?: string }>;
  running?: Readonly<{ startedAt?: Timestamp }>;
  terminated?: Readonly<{
    exitCode: number;
    reason?: string;
    message?: string;
    startedAt?: Timestamp;
    finishedAt?: Timestamp;
  }>;
}>;
export type ContainerStatus = Readonly<{
  name: string;
  image?: string;
  imageID?: string;
  containerID?: string;
  started?: boolean;
  ready: boolean;
  restartCount: number;
  state?: ContainerState;
  lastState?: ContainerState;
  resources?: ResourceRequirements;
  allocatedResources?: ResourceList;
}>;

export type PodPhase = 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Unknown';
export type PodStatus = Readonly<{
  phase?: PodPhase;
  reason?: string;
  message?: string;
  conditions?: readonly Condition[];
  startTime?: Timestamp;
  qosClass?: QosClass;
  nominatedNodeName?: string;
  hostIP?: string;
  hostIPs?: readonly Readonly<{ ip: string }>[];
  podIP?: string;
  podIPs?: readonly Readonly<{ ip: string }>[];
  initContainerStatuses?: readonly ContainerStatus[];
  containerStatuses?: readonly ContainerStatus[];
}>;

export type Pod = Readonly<{
  apiVersion: string;
  kind: 'Pod';
  metadata: ObjectMeta;
  spec: PodSpec;
  status?: PodStatus;
}>;
export type PodTemplate = Readonly<{ metadata?: Partial<ObjectMeta>; spec: PodSpec }>;

/** The priority from which a pod is critical: the two built-in classes lie above it. */
export const SYSTEM_CRITICAL_PRIORITY = 2_000_000_000;

export function isTerminal(pod: Pod): boolean {
  const phase = pod.status?.phase;
  return phase === 'Failed' || phase === 'Succeeded';
}

/** Neither terminal nor terminating. Unready and unscheduled pods are active. */
export function isActive(pod: Pod): boolean {
  return pod.metadata.deletionTimestamp === undefined && !isTerminal(pod);
}

export function isReady(pod: Pod): boolean {
  return findCondition(pod.status?.conditions, 'Ready')?.status === 'True';
}

/** When the pod will have been ready for `minReadySeconds`; undefined while it is not ready. */
export function availableAt(pod: Pod, minReadySeconds = 0): number | undefined {
  const ready = findCondition(pod.status?.conditions, 'Ready');
  if (ready?.status !== 'True') return undefined;
  return minReadySeconds === 0 ? 0 : fromTimestamp(ready.lastTransitionTime) + minReadySeconds * SECOND;
}

export function isAvailable(pod: Pod, minReadySeconds: number | undefined, now: number): boolean {
  return (availableAt(pod, minReadySeconds) ?? Infinity) <= now;
}

export function priorityOf(pod: Pod): number {
  return pod.spec.priority ?? 0;
}

export function isMirror(pod: Pod): boolean {
  return pod.metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined;
}
