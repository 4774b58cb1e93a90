// Creates, removes and updates a StatefulSet's pods in order. Upstream: updateStatefulSet in stateful_set_control.go.
import { type Reply, success } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import type { StatefulSet } from '../../objects/apps.ts';
import { isTerminating } from '../../objects/meta.ts';
import { isAvailable, isTerminal, type Pod } from '../../objects/pod.ts';
import { caught } from '../shared/caught.ts';
import { templateIn } from '../shared/history.ts';
import { anyOrder, type BatchOrder, slowStart } from '../shared/pod-control.ts';
import { applyRetentionPolicy, createClaims, hasStaleClaim } from './claims.ts';
import {
  hasIdentity,
  hasStorage,
  isHealthy,
  isInRange,
  ordinalOf,
  startOrdinal,
  statefulPod,
  withIdentity,
  withStorage,
} from './identity.ts';
import type { Revisions } from './revisions.ts';
import { oneAtATime, withinMaxUnavailable } from './rolling-update.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** A rolling update deletes `pod`. `set` and `pods` are what the controller's caches held at `now`. */
    'statefulset-rolled': { set: StatefulSet; pods: readonly Pod[]; pod: Pod; now: number };
  }
}

export const statefulSetPolicies = {
  /** Gracefully, so that the name stays taken until the kubelet has stopped the pod. */
  deletePod: (pod: Pod): Reconcile<Reply<Pod>> => api.delete(pod),
  /** Whether the pods after this one may be started, or those before it be updated. */
  mayPass: isHealthy,
  labelsIndex: true,
  /** Whether a rollout goes by how many pods are unavailable, and not by the next one down. From 1.37. */
  honoursMaxUnavailable: false,
  /** Whether a status that met a conflict is written again on another StatefulSet of the same name. */
  retriesOnNamesake: false,
};
export type StatefulSetPolicies = typeof statefulSetPolicies;

export interface Pass {
  readonly sync: Sync<unknown>;
  readonly policies: StatefulSetPolicies;
  readonly set: StatefulSet;
  readonly revisions: Revisions;
  readonly pods: readonly Pod[];
  readonly now: number;
}

type Continuation = 'go on' | 'stop';

function newPod({ set, revisions, policies }: Pass, index: number): Pod {
  const { type, rollingUpdate } = set.spec.updateStrategy;
  // Without a `rollingUpdate` block, the pods that the rollout has yet to reach come back as they were.
  const unreached = type === 'RollingUpdate' ? set.status?.currentReplicas : 0;
  const held = (rollingUpdate ? rollingUpdate.partition : unreached) ?? 0;
  const revision = index < held ? revisions.current : revisions.update;
  const template = templateIn(revision) ?? set.spec.template;
  const pod = statefulPod(set, template, revision.metadata.name, startOrdinal(set) + index);
  return withIdentity(pod, policies.labelsIndex);
}

function* createReplica(pass: Pass, index: number): Reconcile<Continuation> {
  const { sync, set } = pass;
  const pod = newPod(pass, index);
  if (hasStaleClaim(sync, set, pod)) return 'stop';
  yield* createClaims(sync, set, pod);
  orRetry(yield* api.create(pod));
  yield* applyRetentionPolicy(sync, set, pod);
  return 'stop';
}

function* tendReplica({ sync, set, policies, now }: Pass, pod: Pod, ordered: boolean): Reconcile<Continuation> {
  if (isTerminal(pod)) {
    // Its successor needs the name, and so waits for the sync that sees it gone.
    if (!isTerminating(pod)) orRetry(yield* policies.deletePod(pod));
    return 'stop';
  }
  const pending = pod.status?.phase === 'Pending';
  if (pending) {
    yield* createClaims(sync, set, pod);
    yield* applyRetentionPolicy(sync, set, pod);
  }
  if (ordered && !policies.mayPass(pod, set, now)) return 'stop';
  if (!pending) yield* applyRetentionPolicy(sync, set, pod);
  if (!hasStorage(set, pod)) {
    yield* createClaims(sync, set, pod);
    orRetry(yield* api.update(withStorage(set, withIdentity(pod, policies.labelsIndex))));
  } else if (!hasIdentity(pod)) orRetry(yield* api.update(withIdentity(pod, policies.labelsIndex)));
  return 'go on';
}

function* asReply(part: Reconcile<Continuation>): Reconcile<Reply> {
  const result = yield* caught(part);
  return (result instanceof Retry && result.failure) || success(undefined);
}

/** In order until one says stop; or for `Parallel` in growing batches, which only a failure stops. */
function* forEach(
  count: number,
  ordered: boolean,
  act: (index: number) => Reconcile<Continuation>,
  order?: BatchOrder,
): Reconcile<Continuation> {
  if (ordered) {
    for (let index = 0; index < count; index++) if ((yield* act(index)) === 'stop') return 'stop';
    return 'go on';
  }
  const { failure } = yield* slowStart(count, (index) => asReply(act(index)), order);
  if (failure) throw new Retry(failure);
  return 'go on';
}

function* removeUnless(spared: boolean, pod: Pod, policies: StatefulSetPolicies): Reconcile<Continuation> {
  if (!spared) orRetry(yield* policies.deletePod(pod));
  return 'stop';
}

/** Only reached, when `ordered`, once every wanted pod is healthy. */
function* scaleDown({ sync, set, policies, pods, now }: Pass, ordered: boolean): Reconcile<Continuation> {
  const condemned = pods.filter((pod) => !isInRange(set, pod)).sort((a, b) => ordinalOf(b) - ordinalOf(a));
  if (condemned.length === 0) return 'go on';
  for (const pod of condemned) yield* applyRetentionPolicy(sync, set, pod);
  const firstUnhealthy = condemned.findLast((pod) => !isHealthy(pod, set, now));
  return yield* forEach(condemned.length, ordered, (index) => {
    const pod = condemned[index] as Pod;
    const waits = ordered && pod !== firstUnhealthy && !isAvailable(pod, set.spec.minReadySeconds, now);
    return removeUnless(waits || isTerminating(pod), pod, policies);
  });
}

/** Returns how many pods it deleted to update them. */
export function* manageReplicas(pass: Pass): Reconcile<number> {
  const { sync, set, policies, pods, now } = pass;
  const { replicas, podManagementPolicy, updateStrategy } = set.spec;
  const ordered = podManagementPolicy !== 'Parallel';
  const byIndex = new Map(pods.map((pod) => [ordinalOf(pod) - startOrdinal(set), pod]));
  const start = (index: number): Reconcile<Continuation> => {
    const pod = byIndex.get(index);
    return pod ? tendReplica(pass, pod, ordered) : createReplica(pass, index);
  };
  const missing = (index: number): string | undefined =>
    byIndex.has(index) ? undefined : `${set.metadata.name}-${startOrdinal(set) + index}`;
  const started = yield* forEach(
    replicas,
    ordered,
    start,
    byIndex.size < replicas ? anyOrder(sync, missing) : undefined,
  );
  if (started === 'stop' || (yield* scaleDown(pass, ordered)) === 'stop') return 0;
  if (updateStrategy.type === 'OnDelete') return 0;

  let remaining = pods;
  const wanted = Array.from({ length: replicas }, (_, index) => byIndex.get(index) ?? newPod(pass, index));
  const victims = (policies.honoursMaxUnavailable ? withinMaxUnavailable : oneAtATime)(pass, wanted);
  for (const pod of victims) {
    sync.record({ type: 'statefulset-rolled', set, pods: remaining, pod, now });
    const reply = yield* policies.deletePod(pod);
    if (!reply.ok && reply.reason !== 'NotFound') throw new Retry(reply);
    remaining = remaining.filter((other) => other !== pod);
  }
  return victims.length;
}
