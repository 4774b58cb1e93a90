// Services, and the two kinds that list their pods. The model's clusters have IPv4 only.
import type { IntOrString, Labels, ObjectMeta } from './meta.ts';
import { isTerminal, type Pod, type PodTemplate } from './pod.ts';

export type ServicePort = Readonly<{
  name?: string;
  port: number;
  targetPort?: IntOrString;
  nodePort?: number;
  protocol?: string;
  appProtocol?: string;
}>;

export type Service = Readonly<{
  apiVersion: string;
  kind: 'Service';
  metadata: ObjectMeta;
  spec: Readonly<{
    type?: string;
    selector?: Labels;
    ports?: readonly ServicePort[];
    clusterIP?: string;
    externalIPs?: readonly string[];
    externalName?: string;
    publishNotReadyAddresses?: boolean;
    loadBalancerClass?: string;
    loadBalancerIP?: string;
  }>;
  status?: Readonly<{ loadBalancer?: Readonly<{ ingress?: readonly Readonly<{ ip?: string; hostname?: string }>[] }> }>;
}>;

export type PodReference = Readonly<{ kind: string; namespace?: string; name: string; uid?: string }>;
export type EndpointPort = Readonly<{ name?: string; port: number; protocol?: string; appProtocol?: string }>;
export type EndpointAddress = Readonly<{ ip: string; hostname?: string; nodeName?: string; targetRef?: PodReference }>;
export type EndpointSubset = Readonly<{
  addresses?: readonly EndpointAddress[];
  notReadyAddresses?: readonly EndpointAddress[];
  ports?: readonly EndpointPort[];
}>;

export type Endpoints = Readonly<{
  apiVersion: string;
  kind: 'Endpoints';
  metadata: ObjectMeta;
  subsets?: readonly EndpointSubset[];
}>;

export type Endpoint = Readonly<{
  addresses: readonly string[];
  conditions?: Readonly<{ ready?: boolean; serving?: boolean; terminating?: boolean }>;
  hostname?: string;
  nodeName?: string;
  zone?: string;
  targetRef?: PodReference;
}>;

export type EndpointSlice = Readonly<{
  apiVersion: string;
  kind: 'EndpointSlice';
  metadata: ObjectMeta;
  addressType: string;
  endpoints?: readonly Endpoint[];
  ports?: readonly EndpointPort[];
}>;

export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';
export const HEADLESS_LABEL = 'service.kubernetes.io/headless';

export function isHeadless({ spec }: Service): boolean {
  return spec.clusterIP === 'None';
}

/** Absent for a Service whose endpoints are not Kubernetes' to keep. */
export function selectorOf({ spec }: Service): Labels | undefined {
  return spec.type === 'ExternalName' ? undefined : spec.selector;
}

/** Whether a Service can list the pod at all, ready or not. */
export function isAddressable(pod: Pod): boolean {
  return pod.status?.podIP !== undefined && !isTerminal(pod);
}

/** The pod's port behind a Service's; absent if it has none of that name. */
export function targetPortOf(
  { spec }: PodTemplate,
  { port, targetPort = port, protocol }: ServicePort,
): number | undefined {
  if (typeof targetPort === 'number') return targetPort;
  const sidecars = spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...spec.containers, ...sidecars]
    .flatMap(({ ports = [] }) => ports)
    .find((each) => each.name === targetPort && each.protocol === protocol)?.containerPort;
}

export function hasNodePorts({ type }: Readonly<{ type?: string }>): boolean {
  return type === 'NodePort' || type === 'LoadBalancer';
}

export function isExternallyAccessible(spec: Readonly<{ type?: string; externalIPs?: unknown }>): boolean {
  return hasNodePorts(spec) || (spec.type === 'ClusterIP' && !!spec.externalIPs);
}
