// A Node as its kubelet describes it: default labels, addresses, capacity and allocatable.
// Upstream: pkg/kubelet/nodestatus/setters.go and cm/node_container_manager_linux.go.
import { hashText } from '../objects/equality.ts';
import { findCondition } from '../objects/meta.ts';
import { HOSTNAME_LABEL, type Node, type NodeStatus, OS_LABEL, type Pressure } from '../objects/node.ts';
import { amountOf, formatAmount, type ResourceList } from '../objects/quantity.ts';
import { amountsOf } from '../objects/resources.ts';
import { readSetting, type Settings } from '../objects/settings.ts';
import { nodeConditions } from './node-status.ts';
import { evictionHard, kubeReserved, systemReserved } from './settings.ts';
import { SIGNALS, thresholdAmount } from './thresholds.ts';

const DEFAULT_SIZE: ResourceList = { cpu: '4', memory: '16Gi', pods: '110' };
const DEFAULT_DISK: ResourceList = { 'ephemeral-storage': '100Gi' };

function allocatableFrom(capacity: ResourceList, settings: Settings): ResourceList {
  const amounts = Object.entries(amountsOf(capacity));
  const reservations = [readSetting(settings, kubeReserved), readSetting(settings, systemReserved)];
  const thresholds = readSetting(settings, evictionHard);
  const hugePages = amounts.reduce((sum, [name, amount]) => sum + (name.startsWith('hugepages-') ? amount : 0), 0);
  const entries = amounts.map(([name, amount]) => {
    const signal = name === 'pids' ? undefined : SIGNALS[name];
    let kept = signal === undefined ? 0 : thresholdAmount(thresholds[signal], amount);
    for (const reserved of reservations) kept += amountOf(name, reserved[name]);
    if (name === 'memory') kept += hugePages;
    return [name, kept === 0 ? capacity[name] : formatAmount(name, Math.max(0, amount - kept))];
  });
  return Object.fromEntries(entries) as ResourceList;
}

/** The address follows from the name, so that it is the same whichever other nodes there are. */
function identityOf(name: string, os: string, architecture: string, release: string): NodeStatus {
  const hash = hashText(name);
  const id = hash.toString(16).padStart(8, '0').repeat(4);
  const uuid = id.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return {
    addresses: [
      { type: 'InternalIP', address: `10.${(hash >>> 24) % 64}.${(hash >>> 16) & 255}.${2 + (hash % 250)}` },
      { type: 'Hostname', address: name },
    ],
    daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
    nodeInfo: {
      machineID: id,
      systemUUID: uuid,
      bootID: uuid,
      kernelVersion: os === 'linux' ? '6.1.0' : '10.0.20348.0',
      osImage: os === 'linux' ? 'Linux' : 'Windows Server',
      containerRuntimeVersion: 'containerd://2.0.0',
      kubeletVersion: `v${release}.0`,
      kubeProxyVersion: '',
      operatingSystem: os,
      architecture,
    },
  };
}

/** Fills in what the input leaves out, and keeps all that it states. Given a `release`, also its addresses and versions. */
export function completeNode(node: Node, settings: Settings, now: number, release?: string): Node {
  const { metadata, status = {} } = node;
  const capacity = {
    ...DEFAULT_SIZE,
    ...status.allocatable,
    ...(status.capacity ?? (!status.allocatable && DEFAULT_DISK)),
  };
  const allocatable = status.allocatable ? { ...capacity, ...status.allocatable } : allocatableFrom(capacity, settings);
  const missing = nodeConditions(undefined, new Set<Pressure>(), now).filter(
    ({ type }) => !findCondition(status.conditions, type),
  );
  const defaults = { [HOSTNAME_LABEL]: metadata.name, [OS_LABEL]: 'linux', 'kubernetes.io/arch': 'amd64' };
  const labels = { ...defaults, ...metadata.labels };
  const beta = {
    'beta.kubernetes.io/os': labels[OS_LABEL],
    'beta.kubernetes.io/arch': labels['kubernetes.io/arch'],
  };
  const identity =
    release === undefined ? {} : identityOf(metadata.name, labels[OS_LABEL], labels['kubernetes.io/arch'], release);
  return {
    ...node,
    metadata: { ...metadata, labels: { ...beta, ...labels } },
    spec: node.spec ?? {},
    status: { ...identity, ...status, capacity, allocatable, conditions: [...missing, ...(status.conditions ?? [])] },
  };
}
