// The limits on a pod's own ephemeral storage. Upstream: localStorageEviction in pkg/kubelet/eviction.
// What a pod uses goes to its emptyDirs if it has any, and otherwise to its containers' writable layers.
import type { Path } from '../kinds/validation/errors.ts';
import { usedVolumes } from '../objects/config-references.ts';
import type { Pod } from '../objects/pod.ts';
import { amountOf, formatAmount } from '../objects/quantity.ts';
import { MINUTE, SECOND } from '../objects/time.ts';
import { containerUsage, lastingContainers, limitOf, statedUsage } from '../objects/usage.ts';

const STORAGE = 'ephemeral-storage';
const EVICTION_INTERVAL = 10 * SECOND;
/** Volumes are measured less often than containers. */
const VOLUME_STATS_PERIOD = MINUTE;

export type StorageExcess = Readonly<{
  used: number;
  /** The limit's field, from the pod's spec. */
  path: Path;
  message: string;
  /** How long after the pod's start the kubelet finds it. */
  after: number;
}>;

/** Set only if a limit is exceeded however the stated usage is spread over the volumes or containers. */
export function storageExcess(pod: Pod): StorageExcess | undefined {
  const used = statedUsage(pod, STORAGE);
  if (!used) return undefined;
  const { spec } = pod;
  const emptyDirs = usedVolumes(spec).filter(({ emptyDir }) => emptyDir && !emptyDir.medium);
  const after = emptyDirs.length > 0 ? VOLUME_STATS_PERIOD : EVICTION_INTERVAL;
  const room = emptyDirs.reduce((sum, { emptyDir }) => sum + (amountOf(STORAGE, emptyDir?.sizeLimit) || Infinity), 0);
  const [volume] = emptyDirs;
  if (volume && used > room) {
    const message = `Usage of EmptyDir volume "${volume.name}" exceeds the limit "${volume.emptyDir?.sizeLimit}". `;
    return { used, path: ['volumes', spec.volumes?.indexOf(volume) ?? 0, 'emptyDir', 'sizeLimit'], message, after };
  }

  const limitAt = (index: number): Path => ['containers', Math.max(0, index), 'resources', 'limits', STORAGE];
  // One container's limit is enough to limit the whole pod.
  const total = lastingContainers(spec).reduce((sum, container) => sum + (limitOf(container, STORAGE) ?? 0), 0);
  if (total > 0 && used > total) {
    const message = `Pod ephemeral local storage usage exceeds the total limit of containers ${formatAmount(STORAGE, total)}. `;
    return { used, path: limitAt(spec.containers.findIndex((each) => limitOf(each, STORAGE))), message, after };
  }
  for (const [index, container] of spec.containers.entries()) {
    const own = containerUsage(pod, container, STORAGE) ?? 0;
    const limit = limitOf(container, STORAGE) ?? Infinity;
    if (volume || own <= limit) continue;
    const message = `Container ${container.name} exceeded its local ephemeral storage limit "${formatAmount(STORAGE, limit)}". `;
    return { used: own, path: limitAt(index), message, after };
  }
  return undefined;
}
