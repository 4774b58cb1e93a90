// The kubelet's flags, under their upstream names, and the configuration that they and the policies make.
import { parseQuantity } from '../objects/quantity.ts';
import {
  booleanType,
  countType,
  durationType,
  listType,
  readSetting,
  type Setting,
  type Settings,
  type SettingType,
} from '../objects/settings.ts';
import { parseDuration, SECOND } from '../objects/time.ts';
import type { KubeletPolicies } from './policies.ts';

export type Pairs = Readonly<Record<string, string>>;

const isAmount = (text: string): boolean => (parseQuantity(text.replace(/%$/, '')) ?? -1) >= 0;

function pairsType(expected: string, entry: RegExp, isValid = isAmount): SettingType<Pairs> {
  return {
    expected,
    parse(text) {
      const pairs = (listType.parse(text) ?? []).map((item) => entry.exec(item)?.slice(1) ?? []);
      return pairs.every(([, value = '']) => isValid(value)) ? (Object.fromEntries(pairs) as Pairs) : undefined;
    },
  };
}

const SIGNAL = String.raw`(?:memory|pid)\.available|(?:node|image|container)fs\.(?:available|inodesFree)`;
const bySignal = (sign: string): RegExp => new RegExp(`^(${SIGNAL})${sign}(.+)$`);
const thresholdsType = pairsType('thresholds such as memory.available<100Mi,nodefs.available<10%', bySignal('<'));
const reservedType = pairsType('amounts such as cpu=500m,memory=512Mi', /^(cpu|memory|ephemeral-storage|pid)=([^%]+)$/);

export const kubeReserved: Setting<Pairs> = {
  name: 'kube-reserved',
  summary: 'What Kubernetes keeps for itself on a node that states no allocatable.',
  default: '',
  type: reservedType,
};

export const systemReserved: Setting<Pairs> = {
  name: 'system-reserved',
  summary: 'What the operating system keeps on a node that states no allocatable.',
  default: '',
  type: reservedType,
};

export const evictionHard: Setting<Pairs> = {
  name: 'eviction-hard',
  summary: 'The eviction thresholds, which also come off allocatable.',
  default: 'memory.available<100Mi,nodefs.available<10%,nodefs.inodesFree<5%,imagefs.available<15%',
  type: thresholdsType,
};

export const evictionSoft: Setting<Pairs> = {
  name: 'eviction-soft',
  summary: 'Thresholds that evict only once they have been met for their grace period.',
  default: '',
  type: thresholdsType,
};

export const evictionSoftGracePeriod: Setting<Pairs> = {
  name: 'eviction-soft-grace-period',
  summary: 'For how long each soft threshold must be met.',
  default: '',
  type: pairsType('periods such as memory.available=1m30s', bySignal('='), (text) => parseDuration(text) !== undefined),
};

const evictionMaxPodGracePeriod: Setting<number> = {
  name: 'eviction-max-pod-grace-period',
  summary: 'The most seconds that a pod gets to stop when a soft threshold evicts it.',
  default: '0',
  type: countType,
};

const evictionMinimumReclaim: Setting<Pairs> = {
  name: 'eviction-minimum-reclaim',
  summary: 'How far beyond a threshold evictions go on, once it was met.',
  default: '',
  type: pairsType('amounts such as memory.available=500Mi', bySignal('=')),
};

const transitionPeriod: Setting<number> = {
  name: 'eviction-pressure-transition-period',
  summary: 'How long a pressure condition outlasts the pressure.',
  default: '5m',
  type: durationType,
};

const shutdownGracePeriod: Setting<number> = {
  name: 'shutdown-grace-period',
  summary:
    'How long a node that shuts down waits for its pods. Upstream has 0s, which makes a shutdown a loss of power.',
  default: '30s',
  type: durationType,
};

const shutdownCriticalPeriod: Setting<number> = {
  name: 'shutdown-grace-period-critical-pods',
  summary: 'The part of that which is kept for critical pods.',
  default: '10s',
  type: durationType,
};

export const allowedUnsafeSysctls: Setting<readonly string[]> = {
  name: 'allowed-unsafe-sysctls',
  summary: 'The sysctls that a pod may set beside the safe ones, such as net.core.somaxconn or net.*.',
  default: '',
  type: listType,
};

export const kubeletDelays: Setting<boolean> = {
  name: 'kubelet-delays',
  summary: 'With false, probes and hooks are ignored, an unstated stop takes no time, and a kubelet loses no race.',
  default: 'true',
  type: booleanType,
};

export const kubeletSettings: readonly Setting<unknown>[] = [
  kubeReserved,
  systemReserved,
  evictionHard,
  evictionSoft,
  evictionSoftGracePeriod,
  evictionMaxPodGracePeriod,
  evictionMinimumReclaim,
  transitionPeriod,
  shutdownGracePeriod,
  shutdownCriticalPeriod,
  allowedUnsafeSysctls,
  kubeletDelays,
];

/** Times are in milliseconds. */
export interface KubeletConfig extends KubeletPolicies {
  readonly delays: boolean;
  readonly eviction: Readonly<{
    hard: Pairs;
    soft: Pairs;
    softGracePeriod: Pairs;
    maxPodGracePeriod: number;
    minimumReclaim: Pairs;
    transitionPeriod: number;
  }>;
  readonly shutdown: Readonly<{ gracePeriod: number; criticalPeriod: number }>;
  /** Names, and prefixes that end in `*`. */
  readonly allowedSysctls: readonly string[];
}

/** `sysctls` are known to be allowed, whatever the flags say. */
export function kubeletConfig(
  policies: KubeletPolicies,
  settings: Settings,
  sysctls: readonly string[],
): KubeletConfig {
  const read = <T>(setting: Setting<T>): T => readSetting(settings, setting);
  return {
    ...policies,
    delays: read(kubeletDelays),
    eviction: {
      hard: read(evictionHard),
      soft: read(evictionSoft),
      softGracePeriod: read(evictionSoftGracePeriod),
      maxPodGracePeriod: read(evictionMaxPodGracePeriod) * SECOND,
      minimumReclaim: read(evictionMinimumReclaim),
      transitionPeriod: read(transitionPeriod),
    },
    shutdown: { gracePeriod: read(shutdownGracePeriod), criticalPeriod: read(shutdownCriticalPeriod) },
    allowedSysctls: [...policies.safeSysctls, ...read(allowedUnsafeSysctls), ...sysctls],
  };
}
