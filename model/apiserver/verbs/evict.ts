// The eviction subresource: a delete that a disruption budget may refuse.
// Upstream: pkg/registry/core/pod/storage/eviction.go.
import { type Condition, findCondition, keyOf, withCondition } from '../../objects/meta.ts';
import { isActive, isReady, type Pod } from '../../objects/pod.ts';
import type { PodDisruptionBudget } from '../../objects/policy.ts';
import { matchesSelector } from '../../objects/selectors.ts';
import { toTimestamp } from '../../objects/time.ts';
import { refusalOfAction } from '../admission/index.ts';
import { forbidden, notFound } from '../errors.ts';
import { type DeleteOptions, type Failure, failure, type Reply, success } from '../requests.ts';
import type { ApiServer } from '../server.ts';
import { getObject, listObjects } from '../store.ts';
import { failedPrecondition, remove } from './delete.ts';
import { write } from './write.ts';

const BUDGET = 'PodDisruptionBudget';
const MAX_DISRUPTED_PODS = 2000;
const VIOLATES_BUDGET = failure(
  429,
  'TooManyRequests',
  "Cannot evict pod as it would violate the pod's disruption budget.",
  { causes: [{ reason: 'DisruptionBudget', message: 'The disruption budget allows no disruption now' }] },
);

/** An unready pod is not counted as healthy, so it may go for free while the budget is met without it. */
function goesForFree(pod: Pod, { spec, status }: PodDisruptionBudget): boolean {
  if (isReady(pod)) return false;
  const { currentHealthy = 0, desiredHealthy = 0 } = status ?? {};
  return spec.unhealthyPodEvictionPolicy === 'AlwaysAllow' || (currentHealthy >= desiredHealthy && desiredHealthy > 0);
}

/** Takes one disruption from the budget, in a write of its own. */
function charge({ store, now, config }: ApiServer, budget: PodDisruptionBudget, pod: Pod): Failure | undefined {
  const { observedGeneration = 0, disruptionsAllowed = 0, disruptedPods = {} } = budget.status ?? {};
  if (observedGeneration < (budget.metadata.generation ?? 0)) return VIOLATES_BUDGET;
  if (disruptionsAllowed < 0) return forbidden(BUDGET, keyOf(budget), 'pdb disruptions allowed is negative');
  if (Object.keys(disruptedPods).length > MAX_DISRUPTED_PODS) {
    return forbidden(BUDGET, keyOf(budget), 'too many evictions not confirmed by PDB controller');
  }
  if (disruptionsAllowed === 0) return VIOLATES_BUDGET;

  const time = toTimestamp(now);
  const spent: Condition = {
    type: 'DisruptionAllowed',
    status: 'False',
    reason: 'InsufficientPods',
    message: '',
    observedGeneration,
    lastTransitionTime: time,
  };
  const status = {
    ...budget.status,
    disruptionsAllowed: disruptionsAllowed - 1,
    disruptedPods: { ...disruptedPods, [pod.metadata.name]: time },
    conditions: disruptionsAllowed === 1 ? withCondition(budget.status?.conditions, spent) : budget.status?.conditions,
  };
  write(store, BUDGET, keyOf(budget), config.policies.apiServer.decode(BUDGET, { ...budget, status }));
  return undefined;
}

function checkBudget(server: ApiServer, pod: Pod): Failure | 'free' | undefined {
  if (!isActive(pod) || pod.status?.phase === 'Pending') return undefined;
  const [budget, another] = listObjects(server.store, BUDGET).filter(
    ({ metadata, spec }) =>
      metadata.namespace === pod.metadata.namespace && matchesSelector(spec.selector, pod.metadata.labels),
  );
  if (another) {
    return failure(
      500,
      '',
      'This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.',
    );
  }
  if (!budget) return undefined;
  return goesForFree(pod, budget) ? 'free' : charge(server, budget, pod);
}

function markAsTarget({ store, now }: ApiServer, key: string, pod: Pod): void {
  const reason = 'EvictionByEvictionAPI';
  const current = findCondition(pod.status?.conditions, 'DisruptionTarget');
  if (current?.status === 'True' && current.reason === reason) return;
  const conditions = withCondition(pod.status?.conditions, {
    type: 'DisruptionTarget',
    status: 'True',
    reason,
    message: 'Eviction API: evicting',
    lastTransitionTime: toTimestamp(now),
  });
  write(store, 'Pod', key, { ...pod, status: { ...pod.status, conditions } });
}

export function evict(server: ApiServer, key: string, options: DeleteOptions = {}): Reply {
  const pod = getObject(server.store, 'Pod', key);
  if (!pod) return notFound('Pod', key);
  const denial = refusalOfAction(server, { verb: 'create', kind: 'Pod', subresource: 'eviction' }, pod);
  if (denial) return denial;
  // The budget is charged first, and stays charged if a precondition then fails.
  const verdict = checkBudget(server, pod);
  if (verdict && verdict !== 'free') return verdict;
  // For a pod that goes for free the server sets its own resourceVersion precondition, and blames conflicts on that.
  const { uid, resourceVersion } = options.preconditions ?? {};
  const refusal = failedPrecondition('Pod', key, pod.metadata, verdict ? { preconditions: { uid } } : options);
  if (refusal) return verdict && !resourceVersion ? VIOLATES_BUDGET : refusal;
  if (server.config.policies.apiServer.evictionMarksPod) markAsTarget(server, key, pod);
  const reply = remove(server, 'Pod', key, { ...options, preconditions: undefined });
  return reply.ok ? success(reply.value, 201) : reply;
}
