// What generated workloads run in: nodes, the tenant's namespace and quota, and the classes that they name.
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../model/objects/node.ts';
import { DEDICATED, HELPER_MILLICORES, millicoresOf } from './pods.ts';
import { type SoundCluster, TENANT, type Workload } from './sound.ts';
import type { Manifest } from './workloads.ts';

/** The loader may make up more nodes than a plan counts on. */
const MOST_NODES = 12;
const PRIORITIES = { low: -10, high: 1000 } as const;
const BINDING_MODES = { claim: 'Immediate', 'late-claim': 'WaitForFirstConsumer' } as const;

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);
const isDaemon = ({ kind }: Workload): boolean => kind === 'DaemonSet';
/** With the surge of a rollout, or a second Job of a CronJob. */
const mostPods = (workload: Workload): number => 2 * (isDaemon(workload) ? MOST_NODES : workload.most);
const costOf = (workload: Workload): number => millicoresOf(workload) + HELPER_MILLICORES;

export const nodeName = (index: number): string => `node-${index + 1}`;

function millicoresPerNode({ nodes, nodeCount, workloads, changes }: SoundCluster): number {
  const daemons = sum(workloads.filter(isDaemon).map((each) => 2 * costOf(each)));
  const others = workloads.filter((each) => !isDaemon(each));
  if (nodes !== 'snug') return 1000 + daemons + sum(others.map((each) => mostPods(each) * costOf(each)));
  const mayGrow = changes.some(({ what }) => what === 'scale');
  const pods = (each: Workload): number => 1 + (mayGrow || each.isAutoscaled ? each.most : each.replicas);
  const share = sum(others.map((each) => pods(each) * costOf(each))) / (nodeCount - 1);
  return daemons + Math.ceil(share) + Math.max(0, ...others.map(costOf));
}

export function nodesOf(cluster: SoundCluster): Manifest[] {
  if (cluster.nodes === 'assumed') return [];
  const room = { cpu: `${millicoresPerNode(cluster)}m`, memory: '16Gi', pods: '110' };
  const node = (index: number, taints?: object[]): Manifest => {
    const name = nodeName(index);
    const zone = `zone-${(index % cluster.zones) + 1}`;
    return {
      apiVersion: 'v1',
      kind: 'Node',
      metadata: { name, labels: { [HOSTNAME_LABEL]: name, [ZONE_LABEL]: zone, 'kubernetes.io/os': 'linux' } },
      spec: { taints },
      status: { capacity: room, allocatable: room },
    };
  };
  const ordinary = Array.from({ length: cluster.nodeCount }, (_, index) => node(index));
  return cluster.hasDedicatedNode ? [...ordinary, node(cluster.nodeCount, [DEDICATED])] : ordinary;
}

function tenancyOf({ quota, workloads }: SoundCluster): Manifest[] {
  const tenants = workloads.filter(({ namespace }) => namespace === TENANT);
  if (tenants.length === 0) return [];
  const metadata = { name: TENANT, namespace: TENANT };
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: TENANT } };
  if (quota === undefined) return [namespace];
  const limit = (hard: object): Manifest => ({ apiVersion: 'v1', kind: 'ResourceQuota', metadata, spec: { hard } });
  if (quota === 'pods') return [namespace, limit({ pods: String(sum(tenants.map(mostPods))) })];
  // A quota of CPU refuses a container that requests none.
  const limits = [{ type: 'Container', defaultRequest: { cpu: `${HELPER_MILLICORES}m` } }];
  return [
    namespace,
    { apiVersion: 'v1', kind: 'LimitRange', metadata, spec: { limits } },
    limit({ 'requests.cpu': `${sum(tenants.map((each) => mostPods(each) * costOf(each)))}m` }),
  ];
}

/** All but the nodes. */
export function prerequisitesOf(cluster: SoundCluster): Manifest[] {
  const isNamed = ([name]: [string, unknown]): boolean =>
    cluster.workloads.some(({ priority, storage }) => priority === name || storage === name);
  const priorityClasses = Object.entries(PRIORITIES)
    .filter(isNamed)
    .map(([name, value]) => ({ apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name }, value }));
  const storageClasses = Object.entries(BINDING_MODES)
    .filter(isNamed)
    .map(([name, volumeBindingMode]) => ({
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name },
      provisioner: 'disk.example.com',
      volumeBindingMode,
    }));
  return [...tenancyOf(cluster), ...priorityClasses, ...storageClasses];
}
