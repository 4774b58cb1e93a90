// Which pods a controller deletes first. Upstream: ActivePods and ActivePodsWithRanks in pkg/controller/controller_utils.go.
// Upstream leaves ties to random UIDs and map order; here the random part of a pod's name settles them.
import { findCondition } from '../../objects/meta.ts';
import { isReady, type Pod, type PodPhase } from '../../objects/pod.ts';
import { fromTimestamp } from '../../objects/time.ts';

export interface DeletionRanking {
  /** Cheaper pods go first. */
  deletionCost(pod: Pod): number;
  /** Maps an age in milliseconds to a rank. Younger pods go first, and those of one rank in any order. */
  ageRank(age: number): number;
}

const NANOSECONDS = 1e6;

export const deletionRanking: DeletionRanking = {
  deletionCost: (pod) => Number(pod.metadata.annotations?.['controller.kubernetes.io/pod-deletion-cost']) || 0,
  ageRank: (age) => (age > 0 ? Math.floor(Math.log2(age * NANOSECONDS)) : -1),
};

/** No costs and exact ages: how a Job ranks its pods, and how a ReplicaSet did before 1.22. */
export const plainRanking: DeletionRanking = { deletionCost: () => 0, ageRank: (age) => age };

const PHASE_ORDER: Partial<Record<PodPhase, number>> = { Unknown: 1, Running: 2 };

const phaseOrder = (pod: Pod): number => PHASE_ORDER[pod.status?.phase ?? 'Pending'] ?? 0;
const createdAt = (pod: Pod): number => fromTimestamp(pod.metadata.creationTimestamp);

function readySince(pod: Pod): number {
  return isReady(pod) ? fromTimestamp(findCondition(pod.status?.conditions, 'Ready')?.lastTransitionTime) : 0;
}

function restarts(pod: Pod): number {
  return pod.status?.containerStatuses?.reduce((most, each) => Math.max(most, each.restartCount), 0) ?? 0;
}

/** Without it, an Indexed Job would always give up its lowest index. */
const randomPart = ({ metadata }: Pod): string => metadata.name.slice(metadata.generateName?.length);

export function compareNames(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** The pods, first to be deleted first. Those on a node with more of the active pods in `related` go earlier. */
export function inDeletionOrder(
  pods: readonly Pod[],
  now: number,
  ranking: DeletionRanking = plainRanking,
  related: readonly Pod[] = [],
): Pod[] {
  const onNode = new Map<string | undefined, number>();
  for (const { spec } of related) onNode.set(spec.nodeName, (onNode.get(spec.nodeName) ?? 0) + 1);
  const crowding = (pod: Pod): number => onNode.get(pod.spec.nodeName) ?? 0;
  return pods.toSorted((a, b) => {
    const byName = compareNames(randomPart(a), randomPart(b)) || compareNames(a.metadata.name, b.metadata.name);
    const youngerFirst = (since: (pod: Pod) => number): number =>
      since(a) === since(b) ? 0 : ranking.ageRank(now - since(a)) - ranking.ageRank(now - since(b)) || byName;
    return (
      Number(Boolean(a.spec.nodeName)) - Number(Boolean(b.spec.nodeName)) ||
      phaseOrder(a) - phaseOrder(b) ||
      Number(isReady(a)) - Number(isReady(b)) ||
      ranking.deletionCost(a) - ranking.deletionCost(b) ||
      crowding(b) - crowding(a) ||
      youngerFirst(readySince) ||
      restarts(b) - restarts(a) ||
      youngerFirst(createdAt) ||
      byName
    );
  });
}
