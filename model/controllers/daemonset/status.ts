// A DaemonSet's status. Upstream: updateDaemonSetStatus in pkg/controller/daemon/daemon_controller.go.
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import type { DaemonSet } from '../../objects/apps.ts';
import { keyOf } from '../../objects/meta.ts';
import { isAvailable, isReady } from '../../objects/pod.ts';
import { SECOND } from '../../objects/time.ts';
import { isUpdated, placementOn, type View } from './pods.ts';

type Counts = Omit<NonNullable<DaemonSet['status']>, 'observedGeneration' | 'conditions' | 'collisionCount'>;

/** Each node is judged by its oldest pod. */
function count({ daemonSet, hash, nodes, pods, now }: View): Counts {
  let desired = 0;
  let current = 0;
  let misscheduled = 0;
  let ready = 0;
  let available = 0;
  let updated = 0;
  for (const node of nodes) {
    const pod = pods.get(node.metadata.name)?.[0];
    if (placementOn(node, daemonSet) !== 'run') {
      if (pod) misscheduled++;
      continue;
    }
    desired++;
    if (!pod) continue;
    current++;
    if (isReady(pod)) ready++;
    if (isAvailable(pod, daemonSet.spec.minReadySeconds, now)) available++;
    if (isUpdated(pod, daemonSet, hash)) updated++;
  }
  return {
    currentNumberScheduled: current,
    numberMisscheduled: misscheduled,
    desiredNumberScheduled: desired,
    numberReady: ready,
    updatedNumberScheduled: updated || undefined,
    numberAvailable: available || undefined,
    numberUnavailable: desired - available || undefined,
  };
}

/** `observed` says that the sync acted on this generation, which it cannot while its expectations are unmet. */
export function* updateStatus(sync: Sync<unknown>, view: View, observed: boolean): Reconcile {
  const { metadata, spec, status } = view.daemonSet;
  const key = keyOf(view.daemonSet);
  const counts = count(view);
  let changed = (status?.observedGeneration ?? 0) < (metadata.generation ?? 0);
  for (const field of Object.keys(counts) as (keyof Counts)[])
    changed ||= (counts[field] ?? 0) !== (status?.[field] ?? 0);
  if (changed) {
    const fields = observed ? { ...counts, observedGeneration: metadata.generation } : counts;
    const withStatus = (base: DaemonSet): DaemonSet => ({ ...base, status: { ...base.status, ...fields } });
    if (!(yield* api.updateStatus(withStatus(view.daemonSet))).ok) {
      orRetry(yield* api.updateStatus(withStatus(orRetry(yield* api.get('DaemonSet', key)))));
    }
  }
  if (spec.minReadySeconds && counts.numberReady !== (counts.numberAvailable ?? 0)) {
    sync.enqueueAfter(key, spec.minReadySeconds * SECOND);
  }
}
