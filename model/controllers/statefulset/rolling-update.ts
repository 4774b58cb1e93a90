// Which pods a rolling update deletes now. `wanted` has a pod for each replica, by index, made or yet to be seen.
// Upstream: the end of updateStatefulSet, and updateStatefulSetAfterInvariantEstablished.
import { scaledValue, type StatefulSet } from '../../objects/apps.ts';
import { isTerminating } from '../../objects/meta.ts';
import type { Pod } from '../../objects/pod.ts';
import { revisionLabelOf } from '../shared/history.ts';
import type { Pass } from './replicas.ts';

export function maxUnavailableOf({ spec }: StatefulSet): number {
  return Math.max(1, scaledValue(spec.updateStrategy.rollingUpdate?.maxUnavailable, spec.replicas, 'down'));
}

function fromTheTop({ set }: Pass, wanted: readonly Pod[]): Pod[] {
  return wanted.slice(set.spec.updateStrategy.rollingUpdate?.partition ?? 0).reverse();
}

function isOutdated({ revisions }: Pass, pod: Pod): boolean {
  return revisionLabelOf(pod) !== revisions.update.metadata.name && !isTerminating(pod);
}

export function oneAtATime(pass: Pass, wanted: readonly Pod[]): Pod[] {
  for (const pod of fromTheTop(pass, wanted)) {
    if (isOutdated(pass, pod)) return [pod];
    if (!pass.policies.mayPass(pod, pass.set, pass.now)) break;
  }
  return [];
}

/** An outdated pod that is down already costs nothing. Only `Parallel` comes this far with one. */
export function withinMaxUnavailable(pass: Pass, wanted: readonly Pod[]): Pod[] {
  const { set, policies, now } = pass;
  const isDown = (pod: Pod): boolean => !policies.mayPass(pod, set, now);
  const outdated = fromTheTop(pass, wanted).filter((pod) => isOutdated(pass, pod));
  const room = Math.max(0, maxUnavailableOf(set) - wanted.filter(isDown).length);
  return [...outdated.filter(isDown), ...outdated.filter((pod) => !isDown(pod)).slice(0, room)];
}
