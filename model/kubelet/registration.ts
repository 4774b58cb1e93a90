// A Node as its kubelet describes it: default labels, capacity and allocatable.
// Upstream: pkg/kubelet/nodestatus/setters.go and cm/node_container_manager_linux.go.
import { findCondition } from '../objects/meta.ts';
import { HOSTNAME_LABEL, type Node, type Pressure } from '../objects/node.ts';
import { amountOf, formatAmount, parseQuantity, type ResourceList } from '../objects/quantity.ts';
import { amountsOf } from '../objects/resources.ts';
import { listType, readSetting, type Setting, type Settings, type SettingType } from '../objects/settings.ts';
import { nodeConditions } from './node-status.ts';

type Pairs = Readonly<Record<string, string>>;

function pairsType(expected: string, entry: RegExp): SettingType<Pairs> {
  const isAmount = (text: string): boolean => (parseQuantity(text.replace(/%$/, '')) ?? -1) >= 0;
  return {
    expected,
    parse(text) {
      const pairs = (listType.parse(text) ?? []).map((item) => entry.exec(item)?.slice(1) ?? []);
      return pairs.every(([, amount = '']) => isAmount(amount)) ? (Object.fromEntries(pairs) as Pairs) : undefined;
    },
  };
}

const reservedType = pairsType('amounts such as cpu=500m,memory=512Mi', /^(cpu|memory|ephemeral-storage|pid)=([^%]+)$/);

const kubeReserved: Setting<Pairs> = {
  name: 'kube-reserved',
  summary: 'What Kubernetes keeps for itself on a node that states no allocatable.',
  default: '',
  type: reservedType,
};

const systemReserved: Setting<Pairs> = {
  name: 'system-reserved',
  summary: 'What the operating system keeps on a node that states no allocatable.',
  default: '',
  type: reservedType,
};

const evictionHard: Setting<Pairs> = {
  name: 'eviction-hard',
  summary: 'The eviction thresholds, which also come off allocatable.',
  default: 'memory.available<100Mi,nodefs.available<10%,nodefs.inodesFree<5%,imagefs.available<15%',
  type: pairsType(
    'thresholds such as memory.available<100Mi,nodefs.available<10%',
    /^((?:memory|pid)\.available|(?:node|image|container)fs\.(?:available|inodesFree))<(.+)$/,
  ),
};

export const allocatableSettings: readonly Setting<unknown>[] = [kubeReserved, systemReserved, evictionHard];

const SIGNALS: Pairs = { memory: 'memory.available', 'ephemeral-storage': 'nodefs.available' };
const DEFAULT_SIZE: ResourceList = { cpu: '4', memory: '16Gi', pods: '110' };
const DEFAULT_DISK: ResourceList = { 'ephemeral-storage': '100Gi' };

function allocatableFrom(capacity: ResourceList, settings: Settings): ResourceList {
  const amounts = Object.entries(amountsOf(capacity));
  const reservations = [readSetting(settings, kubeReserved), readSetting(settings, systemReserved)];
  const thresholds = readSetting(settings, evictionHard);
  const hugePages = amounts.reduce((sum, [name, amount]) => sum + (name.startsWith('hugepages-') ? amount : 0), 0);
  const entries = amounts.map(([name, amount]) => {
    const threshold = thresholds[SIGNALS[name] ?? ''] ?? '0';
    let kept = threshold.endsWith('%') ? Math.floor((amount * parseFloat(threshold)) / 100) : amountOf(name, threshold);
    for (const reserved of reservations) kept += amountOf(name, reserved[name]);
    if (name === 'memory') kept += hugePages;
    return [name, kept === 0 ? capacity[name] : formatAmount(name, Math.max(0, amount - kept))];
  });
  return Object.fromEntries(entries) as ResourceList;
}

/** Fills in what the input leaves out, and keeps all that it states. */
export function completeNode(node: Node, settings: Settings, now: number): Node {
  const { metadata, status = {} } = node;
  const capacity = {
    ...DEFAULT_SIZE,
    ...status.allocatable,
    ...(status.capacity ?? (!status.allocatable && DEFAULT_DISK)),
  };
  const allocatable = status.allocatable ? { ...capacity, ...status.allocatable } : allocatableFrom(capacity, settings);
  const missing = nodeConditions(true, new Set<Pressure>(), now).filter(
    ({ type }) => !findCondition(status.conditions, type),
  );
  const defaults = { [HOSTNAME_LABEL]: metadata.name, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' };
  const labels = { ...defaults, ...metadata.labels };
  const beta = {
    'beta.kubernetes.io/os': labels['kubernetes.io/os'],
    'beta.kubernetes.io/arch': labels['kubernetes.io/arch'],
  };
  return {
    ...node,
    metadata: { ...metadata, labels: { ...beta, ...labels } },
    spec: node.spec ?? {},
    status: { ...status, capacity, allocatable, conditions: [...missing, ...(status.conditions ?? [])] },
  };
}
