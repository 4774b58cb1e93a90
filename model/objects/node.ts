import { type Condition, findCondition, type Labels, type ObjectMeta } from './meta.ts';
import type { PodSpec } from './pod.ts';
import type { ResourceList } from './quantity.ts';
import type { Taint, Toleration } from './taints.ts';

export type NodeStatus = Readonly<{
  capacity?: ResourceList;
  allocatable?: ResourceList;
  conditions?: readonly Condition[];
  addresses?: readonly Readonly<{ type: string; address: string }>[];
  nodeInfo?: Readonly<Record<string, unknown>>;
  daemonEndpoints?: object;
  volumesAttached?: readonly Readonly<{ name: string; devicePath?: string }>[];
  volumesInUse?: readonly string[];
}>;
export type Node = Readonly<{
  apiVersion: string;
  kind: 'Node';
  metadata: ObjectMeta;
  spec?: Readonly<{ unschedulable?: boolean; taints?: readonly Taint[]; podCIDR?: string }>;
  status?: NodeStatus;
}>;

export const HOSTNAME_LABEL = 'kubernetes.io/hostname';
export const OS_LABEL = 'kubernetes.io/os';
export const ZONE_LABEL = 'topology.kubernetes.io/zone';

export type Pressure = 'memory' | 'disk' | 'pid';
export const PRESSURES: readonly Pressure[] = ['memory', 'disk', 'pid'];
export const PRESSURE_CONDITIONS: Readonly<Record<Pressure, string>> = {
  memory: 'MemoryPressure',
  disk: 'DiskPressure',
  pid: 'PIDPressure',
};

export function isNodeReady(node: Node): boolean {
  return findCondition(node.status?.conditions, 'Ready')?.status === 'True';
}

export type RuntimeClass = Readonly<{
  apiVersion: string;
  kind: 'RuntimeClass';
  metadata: ObjectMeta;
  handler?: string;
  overhead?: Readonly<{ podFixed?: ResourceList }>;
  scheduling?: Readonly<{ nodeSelector?: Labels; tolerations?: readonly Toleration[] }>;
}>;

export const runtimeClassNameOf = (spec: PodSpec | undefined): string | undefined =>
  (spec as Readonly<{ runtimeClassName?: string }> | undefined)?.runtimeClassName;
