// Workloads that make no pod as they are written.
import { scheduleOf } from '../controllers/cronjob/schedule.ts';
import { placementOn } from '../controllers/daemonset/pods.ts';
import { SCALED_OBJECT } from '../objects/addons.ts';
import { replicasOf } from '../objects/apps.ts';
import { isKind, kindOf } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import { DEFAULT_START } from '../objects/time.ts';

/** `cluster` is all that exists beside it. */
export function makesNoPods(workload: ApiObject, cluster: readonly ApiObject[]): boolean {
  if (isKind(workload, 'Job')) return workload.spec.suspend === true || workload.spec.parallelism === 0;
  if (isKind(workload, 'CronJob'))
    return workload.spec.suspend === true || scheduleOf(workload)?.next(DEFAULT_START) === Infinity;
  if (isKind(workload, 'DaemonSet'))
    return !cluster.some((node) => isKind(node, 'Node') && placementOn(node, workload) !== 'leave');
  if (isKind(workload, 'Deployment') && workload.spec.paused) return true;
  // Only KEDA scales a workload up from zero.
  return replicasOf(workload) === 0 && !cluster.some((object) => kindOf(object) === SCALED_OBJECT);
}
