// Keeps the number of active pods of a ReplicaSet or a ReplicationController at `spec.replicas`.
// Upstream: pkg/controller/replicaset/replica_set.go, which pkg/controller/replication wraps.
// Leaves out Events.
import type { Failure } from '../apiserver/requests.ts';
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Controller, type Reconcile, watch } from '../client/controller.ts';
import {
  expectChanges,
  type Expectations,
  EXPECTATIONS_TIMEOUT,
  expectationsSatisfied,
  observeCreation,
} from '../client/expectations.ts';
import { orRetry, Retry, type Sync } from '../client/sync.ts';
import type { ReplicaSet, ReplicationController } from '../objects/apps.ts';
import { deepEqual } from '../objects/equality.ts';
import { type Condition, controllerOf, findCondition, isTerminating, keyOf, uidOf } from '../objects/meta.ts';
import { isActive, isAvailable, isReady, isTerminal, type Pod } from '../objects/pod.ts';
import { hasLabels } from '../objects/selectors.ts';
import { toTimestamp } from '../objects/time.ts';
import type { ControllerDefinition } from './definition.ts';
import { claim, claimable } from './shared/claim.ts';
import { type DeletionRanking, deletionRanking, inDeletionOrder } from './shared/deletion-order.ts';
import { nextAvailability, podHandlers } from './shared/handlers.ts';
import { selects } from './shared/owners.ts';
import { deletePods, podFromTemplate, slowStart } from './shared/pod-control.ts';

export interface ReplicaSetPolicies extends DeletionRanking {
  /** Whether a pod counts towards `spec.replicas`. */
  counts(pod: Pod): boolean;
  /** How long a set waits to see its own creates and deletes. */
  readonly expectationsTimeout: number;
  /** Whether the handlers drop a deleted set's expectations. Otherwise only a sync that finds no set does. */
  readonly forgetsOnDelete: boolean;
  /** Whether a ReplicaSet's status has `terminatingReplicas`. */
  readonly countsTerminating: boolean;
}

export const replicaSetPolicies: ReplicaSetPolicies = {
  ...deletionRanking,
  counts: isActive,
  expectationsTimeout: EXPECTATIONS_TIMEOUT,
  forgetsOnDelete: true,
  countsTerminating: false,
};

type Owner = ReplicaSet | ReplicationController;
type Status = NonNullable<Owner['status']>;

interface Memory {
  readonly expectations: Expectations;
}

/** The most pods that one sync creates or deletes. */
const BURST = 500;

/** The active pods of every set under the same controller. A set without one has no related pods, not even its own. */
function relatedPods(context: Context<Memory>, set: Owner): Pod[] {
  const controller = controllerOf(set);
  if (!controller) return [];
  return context
    .list(set.kind, { owner: controller.uid })
    .flatMap((sibling) => context.list('Pod', { owner: uidOf(sibling) }))
    .filter(isActive);
}

function* createMissing(sync: Sync<Memory>, set: Owner, count: number): Reconcile<Failure | undefined> {
  const key = keyOf(set);
  const pod = podFromTemplate(set, set.spec.template);
  sync.use((context) => expectChanges(context, key, count));
  const { successes, failure } = yield* slowStart(count, () => api.create(pod));
  // This includes a create whose reply was lost, so the set can overshoot.
  if (successes < count) sync.use((context) => observeCreation(context, key, count - successes));
  return failure;
}

function* deleteSurplus(
  sync: Sync<Memory>,
  set: Owner,
  pods: readonly Pod[],
  ranking: DeletionRanking,
): Reconcile<Failure | undefined> {
  const key = keyOf(set);
  const count = Math.min(pods.length - set.spec.replicas, BURST);
  const victims = sync.use((context) => {
    const first = inDeletionOrder(pods, context.now, ranking, relatedPods(context, set)).slice(0, count);
    expectChanges(context, key, 0, first.map(keyOf));
    return first;
  });
  return yield* deletePods(sync, key, victims);
}

function conditionsOf(set: Owner, missing: number, failure: Failure | undefined, now: number): Status['conditions'] {
  const conditions = set.status?.conditions;
  const known = findCondition(conditions, 'ReplicaFailure');
  if (!failure === !known) return conditions;
  const others: Condition[] = conditions?.filter((condition) => condition !== known) ?? [];
  if (failure) {
    const reason = missing > 0 ? 'FailedCreate' : 'FailedDelete';
    const { message } = failure;
    others.push({ type: 'ReplicaFailure', status: 'True', reason, message, lastTransitionTime: toTimestamp(now) });
  }
  return others.length > 0 ? others : undefined;
}

/** Counts the pods as the sync found them, before its own creates and deletes. Zeros are left out, as on the wire. */
function statusOf(set: Owner, pods: readonly Pod[], failure: Failure | undefined, now: number): Status {
  const { template, minReadySeconds, replicas } = set.spec;
  const labels = template.metadata?.labels;
  let labelled = 0;
  let ready = 0;
  let available = 0;
  for (const pod of pods) {
    if (pod.metadata.labels === labels || hasLabels(labels, pod.metadata.labels)) labelled++;
    if (!isReady(pod)) continue;
    ready++;
    if (!minReadySeconds || isAvailable(pod, minReadySeconds, now)) available++;
  }
  return {
    replicas: pods.length,
    fullyLabeledReplicas: labelled || undefined,
    readyReplicas: ready || undefined,
    availableReplicas: available || undefined,
    observedGeneration: set.metadata.generation,
    conditions: conditionsOf(set, replicas - pods.length, failure, now),
  };
}

function countTerminating(context: Context<Memory>, set: Owner): number {
  const owned = context.list('Pod', { owner: uidOf(set) });
  return owned.filter((pod) => isTerminating(pod) && !isTerminal(pod) && selects(set, pod)).length;
}

/** After a failure, tries once more on the live object. */
function* writeStatus(set: Owner, status: Status): Reconcile {
  if ((yield* api.updateStatus({ ...set, status })).ok) return;
  const live = orRetry(yield* api.get(set.kind, keyOf(set)));
  orRetry(yield* api.updateStatus({ ...live, status }));
}

function createController(name: string, kind: Owner['kind'], policies: ReplicaSetPolicies): Controller<Memory> {
  return {
    name,
    memory: () => ({ expectations: new Map() }),
    watches: [
      watch<Owner['kind'], Memory>(kind, {
        add: (set, context) => context.enqueueObject(set),
        update(previous, next, context) {
          if (uidOf(previous) !== uidOf(next) && policies.forgetsOnDelete)
            context.memory.expectations.delete(keyOf(previous));
          context.enqueueObject(next);
        },
        delete(set, context) {
          if (policies.forgetsOnDelete) context.memory.expectations.delete(keyOf(set));
          context.enqueueObject(set);
        },
      }),
      watch('Pod', podHandlers<Memory>(kind)),
    ],
    *sync(key, sync) {
      const view = sync.use((context) => {
        const set = context.get(kind, key);
        if (!set) {
          context.memory.expectations.delete(key);
          return context.cancelTimer(key);
        }
        const satisfied = expectationsSatisfied(context, kind, key, policies.expectationsTimeout);
        const terminating =
          policies.countsTerminating && kind === 'ReplicaSet' ? countTerminating(context, set) : undefined;
        return { set, satisfied, terminating, candidates: claimable(context, 'Pod', set).filter(policies.counts) };
      });
      if (!view) return;
      const { set } = view;
      const pods = yield* claim(set, view.candidates, (pod) => selects(set, pod));

      const missing = set.spec.replicas - pods.length;
      let failure: Failure | undefined;
      if (missing !== 0 && view.satisfied && !isTerminating(set)) {
        failure = yield* missing > 0
          ? createMissing(sync, set, Math.min(missing, BURST))
          : deleteSurplus(sync, set, pods, policies);
      }

      const now = sync.now();
      const counted = statusOf(set, pods, failure, now);
      const status = view.terminating === undefined ? counted : { ...counted, terminatingReplicas: view.terminating };
      const due = set.spec.minReadySeconds ? nextAvailability(pods, set.spec.minReadySeconds, now) : Infinity;
      if (!deepEqual(status, set.status)) {
        sync.narrow(status, failure, due);
        yield* writeStatus(set, status);
      }
      if (failure) throw new Retry(failure);
      sync.use((context) =>
        due === Infinity ? context.cancelTimer(key) : context.enqueueAfter(key, due - context.now),
      );
    },
  };
}

type Definition = ControllerDefinition<{ readonly replicaSet: ReplicaSetPolicies }>;

function define(name: string, kind: Owner['kind']): Definition {
  return {
    name,
    summary: `Keeps each ${kind} at its number of active pods, adopting and releasing pods by their labels.`,
    omits: 'Events. The requests of one batch are sent one after another.',
    needs: [kind],
    makes: ['Pod'],
    create: (policies) => createController(name, kind, policies.replicaSet),
  };
}

export const replicaSetController = define('replicaset-controller', 'ReplicaSet');
export const replicationController = define('replicationcontroller-controller', 'ReplicationController');
