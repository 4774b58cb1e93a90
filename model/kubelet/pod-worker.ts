// One pod's sync: act on its containers, report them, and finish its deletion.
// Upstream: pkg/kubelet/pod_workers.go, status/status_manager.go and pod/mirror_client.go.
import { api } from '../client/api.ts';
import type { Reconcile } from '../client/controller.ts';
import { isGone, rewrite } from '../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../client/sync.ts';
import { caught } from '../controllers/shared/caught.ts';
import { isTerminating, uidOf } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import { isMirror, isTerminal, type Pod } from '../objects/pod.ts';
import type { Kubelet, KubeletMemory } from './memory.ts';
import { checkNodeStatus } from './node-status.ts';
import { syncContainers, waysToSync } from './pod-lifecycle.ts';
import { type Report, reportOf, withReport } from './pod-status.ts';
import type { KubeletConfig } from './settings.ts';
import { syncVolumes } from './volumes.ts';

/** With a grace period of 0, only finalizers keep it. */
export function awaitsFinalDelete(pod: Pod): boolean {
  return isTerminating(pod) && pod.metadata.deletionGracePeriodSeconds !== 0;
}

function mirrorOf({ apiVersion, kind, metadata, spec }: Pod, node: Node): Pod {
  const { name, namespace, labels, annotations } = metadata;
  const owner = { apiVersion: 'v1', kind: 'Node', name: node.metadata.name, uid: uidOf(node), controller: true };
  return { apiVersion, kind, metadata: { name, namespace, labels, annotations, ownerReferences: [owner] }, spec };
}

function* restoreMirror(key: string, sync: Sync<KubeletMemory>): Reconcile {
  const mirror = sync.use((kubelet) => {
    const { staticPods, name } = kubelet.memory.machine;
    const pod = staticPods.get(key);
    const node = kubelet.get('Node', name);
    return pod && node && mirrorOf(pod, node);
  });
  const reply = mirror && (yield* api.create(mirror));
  if (reply && !reply.ok && reply.reason !== 'AlreadyExists') throw new Retry(reply);
}

/** A pod whose volumes cannot be read is reported all the same. */
export function* syncPodWithVolumes(key: string, sync: Sync<KubeletMemory>, config: KubeletConfig): Reconcile {
  const failed = yield* caught(syncVolumes(key, sync));
  yield* syncPod(key, sync, config);
  if (failed) throw failed;
}

type Synced = Readonly<{ cached: Pod | undefined; report: Report | undefined; now: number }>;

function syncWorker(kubelet: Kubelet, config: KubeletConfig, key: string, way: string | undefined): Synced {
  const worker = kubelet.memory.workers.get(key);
  kubelet.memory.lingering.delete(key);
  if (worker) syncContainers({ kubelet, config, worker }, way);
  if (worker?.mounts) checkNodeStatus(kubelet);
  return { cached: kubelet.get('Pod', key), report: worker && reportOf(kubelet.memory, worker), now: kubelet.now };
}

export function* syncPod(key: string, sync: Sync<KubeletMemory>, config: KubeletConfig): Reconcile {
  const first = sync.use((kubelet) => {
    const worker = kubelet.memory.workers.get(key);
    const ways = worker ? waysToSync({ kubelet, config, worker }) : [];
    return ways.length > 1 ? { ways } : syncWorker(kubelet, config, key, ways[0]);
  });
  const way = 'ways' in first ? sync.choose(first.ways) : undefined;
  const { cached, report, now } =
    'ways' in first ? sync.use((kubelet) => syncWorker(kubelet, config, key, way)) : first;
  if (!cached) return yield* restoreMirror(key, sync);

  let pod = cached;
  if (report) {
    const reply = yield* rewrite(pod, 'status', (current) => withReport(current, report, now));
    if (isGone(reply)) return;
    pod = orRetry(reply);
  }
  const stopped = report ? report.ending !== undefined : isTerminal(pod);
  if (!awaitsFinalDelete(pod) || !(stopped || isMirror(pod))) return;
  const reply = yield* api.delete(pod, config.deleteOptions(pod));
  if (!reply.ok && reply.code !== 404 && reply.code !== 409) throw new Retry(reply);
  sync.use(({ memory }) => {
    const worker = memory.workers.get(key);
    if (worker?.sandbox === uidOf(pod)) worker.deleted = true;
  });
}
