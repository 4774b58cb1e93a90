// Holds a pod's containers back until its volumes are attached, and says which volumes the node uses.
// Upstream: pkg/kubelet/volumemanager. Mounting and unmounting take no cluster time.
import { api } from '../client/api.ts';
import type { Reconcile } from '../client/controller.ts';
import { isGone } from '../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../client/sync.ts';
import { isTerminating, keyOf, uidOf } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';
import { attachedNameOf, CLAIM, claimKeysOf, isAssumed, VOLUME } from '../objects/storage.ts';
import type { Kubelet, KubeletMemory, PodWorker } from './memory.ts';

/** What the scenario can hold: no claims, claims, or CSIDriver objects too. */
export type StorageUse = 'none' | 'claims' | 'drivers';

/** A pod's volumes. Replaced whole, never edited. */
export type Mounts = Readonly<{
  /** Those that need attaching, as the Node's status names them. Unknown until the claims have been read. */
  names: readonly string[] | undefined;
  mounted: boolean;
}>;

/** Nothing for a pod without claims. Containers that run have their volumes, whatever a new kubelet has yet to read. */
export function mountsOf({ storage, machine }: KubeletMemory, pod: Pod, sandbox: string): Mounts | undefined {
  if (storage === 'none' || claimKeysOf(pod).length === 0) return undefined;
  const containers = machine.sandboxes.get(sandbox);
  return { names: undefined, mounted: containers?.running ?? false };
}

export const awaitsVolumes = ({ mounts }: PodWorker): boolean => mounts?.mounted === false;

/** What `status.volumesInUse` should be, if it is not. */
export function volumesInUse({ storage, workers }: KubeletMemory, node: Node): readonly string[] | undefined {
  if (storage === 'none') return undefined;
  const reported = node.status?.volumesInUse ?? [];
  const names = new Set<string>();
  for (const { mounts, ending } of workers.values()) {
    // Whatever is reported may be the unknown volume of a pod that runs.
    if (mounts && !ending) for (const name of mounts.names ?? (mounts.mounted ? reported : [])) names.add(name);
  }
  return names.size === reported.length && reported.every((name) => names.has(name)) ? undefined : [...names].sort();
}

/** A volume is reported in use before it is mounted, so that the controller does not detach it meanwhile. */
function canMount(node: Node | undefined, names: readonly string[]): boolean {
  const { volumesAttached = [], volumesInUse: inUse = [] } = node?.status ?? {};
  return names.every((name) => inUse.includes(name) && volumesAttached.some((each) => each.name === name));
}

export function wakeMountable(kubelet: Kubelet, node: Node): void {
  if (!node.status?.volumesAttached) return;
  for (const { pod, mounts, ending } of kubelet.memory.workers.values())
    if (mounts?.names && !mounts.mounted && !ending && canMount(node, mounts.names)) kubelet.enqueue(keyOf(pod));
}

/** The kubelet watches neither claims nor volumes, and reads them live. */
function* resolve(pod: Pod, storage: StorageUse, hasRun: boolean): Reconcile<string[]> {
  const names: string[] = [];
  for (const key of claimKeysOf(pod)) {
    const claim = orRetry(yield* api.get(CLAIM, key));
    if (isAssumed(claim)) continue;
    const { volumeName } = claim.spec;
    if (claim.status?.phase !== 'Bound' || !volumeName || (isTerminating(claim) && !hasRun)) throw new Retry();
    const volume = orRetry(yield* api.get(VOLUME, volumeName));
    if (volume.spec.claimRef?.uid !== uidOf(claim)) throw new Retry();
    const { csi } = volume.spec;
    const driver = csi && storage === 'drivers' ? yield* api.get('CSIDriver', csi.driver) : undefined;
    const name = attachedNameOf(volume, driver && !isGone(driver) ? orRetry(driver) : undefined);
    if (name !== undefined) names.push(name);
  }
  return names;
}

/** Takes the pod's volumes as far as they can go. */
export function* syncVolumes(key: string, sync: Sync<KubeletMemory>): Reconcile {
  const work = sync.use(({ memory: { workers, machine, storage } }) => {
    const worker = workers.get(key);
    if (!worker?.mounts || worker.ending || worker.termination || isTerminating(worker.pod)) return undefined;
    const { pod, mounts, sandbox } = worker;
    return { pod, mounts, storage, node: machine.name, hasRun: machine.sandboxes.has(sandbox) };
  });
  if (!work || (work.mounts.names && work.mounts.mounted)) return;
  const keep = (mounts: Mounts): void =>
    sync.use(({ memory }) => {
      const worker = memory.workers.get(key);
      if (worker && uidOf(worker.pod) === uidOf(work.pod)) worker.mounts = mounts;
    });
  const names = work.mounts.names ?? (yield* resolve(work.pod, work.storage, work.hasRun));
  const mounted = work.mounts.mounted || names.length === 0;
  keep({ names, mounted });
  if (mounted || !canMount(sync.get('Node', work.node), names)) return;
  if (!canMount(orRetry(yield* api.get('Node', work.node)), names)) throw new Retry();
  keep({ names, mounted: true });
}
