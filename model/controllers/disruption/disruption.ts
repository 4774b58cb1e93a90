// Keeps each PodDisruptionBudget's status, which the eviction subresource spends, and clears stale DisruptionTarget conditions.
// Upstream: pkg/controller/disruption/disruption.go. Leaves out Events.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Reconcile, watch } from '../../client/controller.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { deepEqual } from '../../objects/equality.ts';
import { type Condition, findCondition, isTerminating, keyOf, withCondition } from '../../objects/meta.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import type { PodDisruptionBudget } from '../../objects/policy.ts';
import { matchesSelector } from '../../objects/selectors.ts';
import { fromTimestamp, MINUTE, toTimestamp } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';
import { CACHED_OWNERS, desiredHealthy, expectedScale } from './expected.ts';

export const disruptionPolicies = {
  desiredHealthy,
  /** Whether a pod counts towards a budget, evictions aside. */
  isHealthy: (pod: Pod): boolean => !isTerminating(pod) && isReady(pod),
  /** How long an evicted pod counts as gone although no delete has been seen. */
  deletionTimeout: 2 * MINUTE,
  /** Whether a budget that needs its pods' owners counts on past a pod that has none. */
  toleratesBarePods: true,
};
type Policies = typeof disruptionPolicies;

/** The keys of each budget's pods. Upstream lists the namespace at each sync; this index gives the same answer. */
type Members = Map<string, Set<string>>;

const BUDGET = 'PodDisruptionBudget';
const ALLOWED = 'DisruptionAllowed';
const TARGET = 'DisruptionTarget';
const STALE_TARGET_TIMEOUT = 2 * MINUTE;
/** Upstream has a queue of its own for pods with a stale condition. */
const POD_KEY = 'pod:';

export function coversPod({ metadata, spec }: PodDisruptionBudget, pod: Pod): boolean {
  return metadata.namespace === pod.metadata.namespace && matchesSelector(spec.selector, pod.metadata.labels);
}

function podsOf(context: Context<Members>, budget: PodDisruptionBudget): Pod[] {
  let members = context.memory.get(keyOf(budget));
  if (!members) {
    const covered = context.list('Pod').filter((pod) => coversPod(budget, pod));
    context.memory.set(keyOf(budget), (members = new Set(covered.map(keyOf))));
  }
  return [...members].flatMap((key) => context.get('Pod', key) ?? []);
}

/** When a pod that was marked for disruption, and then never deleted, has its mark cleared. */
function staleAt(pod: Pod): number | undefined {
  const target = findCondition(pod.status?.conditions, TARGET);
  if (target?.status !== 'True' || target.reason === 'TerminationByKubelet' || isTerminating(pod)) return undefined;
  return fromTimestamp(target.lastTransitionTime) + STALE_TARGET_TIMEOUT;
}

function podChanged(context: Context<Members>, pod: Pod, present: boolean): void {
  const key = keyOf(pod);
  let queued = false;
  for (const budget of context.list(BUDGET)) {
    const covered = coversPod(budget, pod);
    const members = context.memory.get(keyOf(budget));
    if (covered && present) members?.add(key);
    else members?.delete(key);
    // As upstream, only one budget hears of a pod, and none hears of a pod that has left its selector.
    if (covered && !queued) context.enqueueObject(budget);
    queued ||= covered;
  }
  if (!findCondition(pod.status?.conditions, TARGET)) return;
  const due = present ? staleAt(pod) : undefined;
  if (due === undefined) context.cancelTimer(POD_KEY + key);
  else context.enqueueAfter(POD_KEY + key, due - context.now);
}

function* clearStaleTarget(sync: Sync<Members>, key: string): Reconcile {
  const pod = sync.get('Pod', key);
  const due = pod && staleAt(pod);
  if (!pod || due === undefined) return;
  const now = sync.now();
  if (due > now) return sync.enqueueAfter(POD_KEY + key, due - now);
  const conditions = withCondition(pod.status?.conditions, {
    type: TARGET,
    status: 'False',
    lastTransitionTime: toTimestamp(now),
  });
  orRetry(yield* api.updateStatus({ ...pod, status: { ...pod.status, conditions } }));
}

function withAllowed(budget: PodDisruptionBudget, now: number, fields: Partial<Condition>): readonly Condition[] {
  const status = fields.reason === 'SufficientPods' ? 'True' : 'False';
  return withCondition(budget.status?.conditions, {
    type: ALLOWED,
    status,
    message: '',
    lastTransitionTime: toTimestamp(now),
    ...fields,
  });
}

/** Returns the message of what went wrong, if anything did. A conflict is retried. */
function* recount(
  sync: Sync<Members>,
  budget: PodDisruptionBudget,
  policies: Policies,
  assumedOwners: readonly string[],
): Reconcile<string | undefined> {
  const { spec, status: old = {} } = budget;
  const pods = sync.use((context) => podsOf(context, budget));
  let expectedPods: number | string = spec.minAvailable === undefined ? 0 : pods.length;
  if (spec.maxUnavailable !== undefined || typeof spec.minAvailable === 'string')
    expectedPods = yield* expectedScale(sync, pods, assumedOwners, policies.toleratesBarePods);
  if (typeof expectedPods === 'string') return expectedPods;

  const now = sync.now();
  let disruptedPods: Record<string, string> | undefined;
  let recheckAt = Infinity;
  let currentHealthy = 0;
  for (const pod of pods) {
    const evictedAt = isTerminating(pod) ? undefined : old.disruptedPods?.[pod.metadata.name];
    const expiry = typeof evictedAt === 'string' ? fromTimestamp(evictedAt) + policies.deletionTimeout : -Infinity;
    if (evictedAt && expiry >= now) {
      (disruptedPods ??= {})[pod.metadata.name] = evictedAt;
      recheckAt = Math.min(recheckAt, expiry + 1);
    }
    if (expiry <= now && policies.isHealthy(pod)) currentHealthy++;
  }
  const desired = policies.desiredHealthy(spec, expectedPods);
  const disruptionsAllowed = expectedPods > 0 ? Math.max(0, currentHealthy - desired) : 0;
  const observedGeneration = budget.metadata.generation;
  const reason = disruptionsAllowed > 0 ? 'SufficientPods' : 'InsufficientPods';
  const conditions = withAllowed(budget, now, { reason, observedGeneration });
  const status = {
    observedGeneration,
    disruptedPods,
    disruptionsAllowed,
    currentHealthy,
    desiredHealthy: desired,
    expectedPods,
    conditions,
  };
  if (!deepEqual(status, old)) {
    const reply = yield* api.updateStatus({ ...budget, status });
    if (!reply.ok && reply.code === 409) throw new Retry(reply);
    if (!reply.ok) return reply.message;
  }
  sync.use((context) => {
    context.cancelTimer(keyOf(budget));
    if (recheckAt < Infinity) context.enqueueAfter(keyOf(budget), recheckAt - now);
  });
  return undefined;
}

/** A budget that cannot be counted allows nothing. */
function* failSafe(sync: Sync<Members>, budget: PodDisruptionBudget, message: string): Reconcile {
  const { observedGeneration } = budget.status ?? {};
  const conditions = withAllowed(budget, sync.now(), { reason: 'SyncFailed', message, observedGeneration });
  orRetry(yield* api.updateStatus({ ...budget, status: { ...budget.status, disruptionsAllowed: 0, conditions } }));
}

export const disruptionController: ControllerDefinition<{ readonly disruption: Policies }> = {
  name: 'disruption-controller',
  summary: 'Counts how many evictions each PodDisruptionBudget allows.',
  omits: 'Without a budget in the input it does not run, so a stale DisruptionTarget condition then stays on its pod.',
  needs: [BUDGET],
  create: ({ disruption }, { kinds, assumedOwners }) => ({
    name: 'disruption-controller',
    watches: [
      watch<'Pod', Members>('Pod', {
        add: (pod, context) => podChanged(context, pod, true),
        update: (_previous, pod, context) => podChanged(context, pod, true),
        delete: (pod, context) => podChanged(context, pod, false),
      }),
      watch<typeof BUDGET, Members>(BUDGET, {
        add: (budget, context) => context.enqueueObject(budget),
        update(previous, budget, context) {
          if (!deepEqual(previous.spec.selector, budget.spec.selector)) context.memory.delete(keyOf(budget));
          context.enqueueObject(budget);
        },
        delete(budget, context) {
          context.memory.delete(keyOf(budget));
          context.cancelTimer(keyOf(budget));
        },
      }),
      ...CACHED_OWNERS.filter((kind) => kinds.includes(kind)).map((kind) => watch<string, Members>(kind)),
    ],
    memory: (): Members => new Map(),
    *sync(key: string, sync: Sync<Members>) {
      if (key.startsWith(POD_KEY)) return yield* clearStaleTarget(sync, key.slice(POD_KEY.length));
      const budget = sync.get(BUDGET, key);
      const error = budget && (yield* recount(sync, budget, disruption, assumedOwners));
      if (budget && error !== undefined) yield* failSafe(sync, budget, error);
    },
  }),
};
