// One pod's sync: act on its containers, report them, and finish its deletion.
// Upstream: pkg/kubelet/pod_workers.go, status/status_manager.go and pod/mirror_client.go.
import { api } from '../client/api.ts';
import type { Reconcile } from '../client/controller.ts';
import { isGone, rewrite } from '../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../client/sync.ts';
import { behaviourOf } from '../objects/behaviour.ts';
import { isTerminating, uidOf } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import { isMirror, isTerminal, type Pod } from '../objects/pod.ts';
import { syncContainers } from './containers.ts';
import type { KubeletMemory, PodWorker } from './memory.ts';
import { isReported, reportOf, withReport } from './pod-status.ts';
import type { KubeletPolicies } from './policies.ts';
import { checkNodeStatus } from './node-status.ts';
import { syncVolumes } from './volumes.ts';
import { caught } from '../controllers/shared/caught.ts';

/** With a grace period of 0, only finalizers keep it. */
export function awaitsFinalDelete(pod: Pod): boolean {
  return isTerminating(pod) && pod.metadata.deletionGracePeriodSeconds !== 0;
}

/** Whether a sync would change nothing and set no timer. */
export function isSettled(memory: KubeletMemory, worker: PodWorker): boolean {
  const { pod } = worker;
  const sandbox = memory.machine.sandboxes.get(worker.sandbox);
  if (worker.mounts && !worker.mounts.names) return false;
  if (!sandbox || sandbox.exit || isTerminating(pod) || pod.spec.activeDeadlineSeconds !== undefined) return false;
  return behaviourOf(pod).duration === Infinity && isReported(pod, reportOf(memory, worker));
}

function mirrorOf({ apiVersion, kind, metadata, spec }: Pod, node: Node): Pod {
  const { name, namespace, labels, annotations } = metadata;
  const owner = { apiVersion: 'v1', kind: 'Node', name: node.metadata.name, uid: uidOf(node), controller: true };
  return { apiVersion, kind, metadata: { name, namespace, labels, annotations, ownerReferences: [owner] }, spec };
}

function* restoreMirror(key: string, sync: Sync<KubeletMemory>): Reconcile {
  const mirror = sync.use((kubelet) => {
    const { staticPods, name } = kubelet.memory.machine;
    const [pod, node] = [staticPods.get(key), kubelet.get('Node', name)];
    return pod && node && mirrorOf(pod, node);
  });
  const reply = mirror && (yield* api.create(mirror));
  if (reply && !reply.ok && reply.reason !== 'AlreadyExists') throw new Retry(reply);
}

/** A pod whose volumes cannot be read is reported all the same. */
export function* syncPodWithVolumes(key: string, sync: Sync<KubeletMemory>, policies: KubeletPolicies): Reconcile {
  const failed = yield* caught(syncVolumes(key, sync));
  yield* syncPod(key, sync, policies);
  if (failed) throw failed;
}

export function* syncPod(key: string, sync: Sync<KubeletMemory>, policies: KubeletPolicies): Reconcile {
  const { cached, report, now } = sync.use((kubelet) => {
    const worker = kubelet.memory.workers.get(key);
    kubelet.memory.lingering.delete(key);
    if (worker) syncContainers(kubelet, policies, key, worker);
    if (worker?.mounts) checkNodeStatus(kubelet);
    return { cached: kubelet.get('Pod', key), report: worker && reportOf(kubelet.memory, worker), now: kubelet.now };
  });
  if (!cached) return yield* restoreMirror(key, sync);

  let pod = cached;
  if (report) {
    const reply = yield* rewrite(pod, 'status', (current) => withReport(current, report, now));
    if (isGone(reply)) return;
    pod = orRetry(reply);
  }
  const stopped = report ? report.ending !== undefined : isTerminal(pod);
  if (!awaitsFinalDelete(pod) || !(stopped || isMirror(pod))) return;
  const reply = yield* api.delete(pod, policies.deleteOptions(pod));
  if (!reply.ok && reply.code !== 404 && reply.code !== 409) throw new Retry(reply);
  sync.use(({ memory }) => {
    const worker = memory.workers.get(key);
    if (worker?.sandbox === uidOf(pod)) worker.deleted = true;
  });
}
