// Follows a change of `spec.replicas` without advancing the rollout. Upstream: scale in pkg/controller/deployment/sync.go.
import type { Reconcile } from '../../client/controller.ts';
import type { ReplicaSet } from '../../objects/apps.ts';
import { countAnnotation, DeploymentAnnotation } from '../../objects/revisions.ts';
import { hasLabels } from '../../objects/selectors.ts';
import { byAge } from '../shared/history.ts';
import { allSets, available, isActiveSet, type Rollout, scaleSet, sizeAnnotations, total, wanted } from './rollout.ts';

const sizedFor = (set: ReplicaSet): number | undefined => countAnnotation(set, DeploymentAnnotation.desiredReplicas);

function isOutdated({ deployment }: Rollout, set: ReplicaSet): boolean {
  return isActiveSet(set) && (sizedFor(set) ?? deployment.spec.replicas) !== deployment.spec.replicas;
}

/** Whether some active set was last scaled for another number of replicas. */
export function wasResized(rollout: Rollout): boolean {
  return rollout.seen.some((set) => isOutdated(rollout, set));
}

/** The size that keeps the set's share of the most pods allowed. */
function proportionalSize({ deployment }: Rollout, set: ReplicaSet, allowed: number): number {
  if (allowed === 0) return 0;
  const allowedBefore = countAnnotation(set, DeploymentAnnotation.maxReplicas) || deployment.status?.replicas;
  return allowedBefore ? Math.round((wanted(set) * allowed) / allowedBefore) : wanted(set);
}

function* scaleProportionally(rollout: Rollout, active: ReplicaSet[]): Reconcile {
  const { deployment, policies } = rollout;
  const allowed = deployment.spec.replicas > 0 ? deployment.spec.replicas + policies.maxSurge(deployment) : 0;
  const change = allowed - total(rollout, wanted);
  // Among sets of one size, the newer grows first and the older shrinks first.
  if (change !== 0) active.sort((a, b) => wanted(b) - wanted(a) || (change > 0 ? byAge(b, a) : byAge(a, b)));
  let left = change;
  const plan = active.map((set) => {
    const share = proportionalSize(rollout, set, allowed) - wanted(set);
    const step = left === 0 ? 0 : change > 0 ? Math.min(share, left) : Math.max(share, left);
    left -= step;
    return { set, size: wanted(set) + step };
  });
  const [largest] = plan;
  if (largest) largest.size = Math.max(0, largest.size + left);
  for (const { set, size } of plan) {
    const noted = hasLabels(sizeAnnotations(rollout), set.metadata.annotations);
    if (size !== wanted(set) || !noted) yield* scaleSet(rollout, set, size);
  }
}

export function* resize(rollout: Rollout): Reconcile {
  const { deployment, newSet, oldSets, policies } = rollout;
  const { replicas, strategy } = deployment.spec;
  const active = allSets(rollout).filter(isActiveSet);
  if (active.length <= 1) {
    const set = active[0] ?? newSet ?? oldSets.at(-1);
    if (set && (wanted(set) !== replicas || (policies.notesUnchangedSize && isOutdated(rollout, set)))) {
      yield* scaleSet(rollout, set, replicas);
    }
  } else if (newSet && wanted(newSet) === replicas && sizedFor(newSet) === replicas && available(newSet) === replicas) {
    for (const set of active) if (set !== newSet) yield* scaleSet(rollout, set, 0);
  } else if (strategy.type === 'RollingUpdate') {
    yield* scaleProportionally(rollout, active);
  } else if (policies.notesUnchangedSize) {
    // Recreate has two active sets only after a stale cache or a change of strategy, and scales neither.
    for (const set of active) if (isOutdated(rollout, set)) yield* scaleSet(rollout, set, wanted(set));
  }
}
