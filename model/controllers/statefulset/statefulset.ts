// Gives each StatefulSet its numbered pods and their claims, and rolls them from the top down.
// Upstream: pkg/controller/statefulset/stateful_set.go. Leaves out Events.
import { api } from '../../client/api.ts';
import { enqueueSelf, type Reconcile, watch } from '../../client/controller.ts';
import { Retry, type Sync } from '../../client/sync.ts';
import type { StatefulSet } from '../../objects/apps.ts';
import { isTerminating, keyOf } from '../../objects/meta.ts';
import { isAvailable, isReady, type Pod } from '../../objects/pod.ts';
import { SECOND } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';
import { caught } from '../shared/caught.ts';
import { claim, claimable } from '../shared/claim.ts';
import { dependentHandlers, nextAvailability } from '../shared/handlers.ts';
import { revisionLabelOf } from '../shared/history.ts';
import { selects } from '../shared/owners.ts';
import { isMemberOf } from './identity.ts';
import { manageReplicas, type Pass, type StatefulSetPolicies } from './replicas.ts';
import { claimRevisions, resolveRevisions, truncateHistory } from './revisions.ts';

export { statefulSetPolicies } from './replicas.ts';

type Status = NonNullable<StatefulSet['status']>;

/** Pods made in this sync are not counted yet. `rolled` is how many it deleted of the current revision. */
function statusOf({ set, revisions, pods, now }: Pass, rolled: number): Status {
  const updateRevision = revisions.update.metadata.name;
  let currentRevision = revisions.current.metadata.name;
  let ready = 0;
  let available = 0;
  let current = 0 - rolled;
  let updated = 0;
  for (const pod of pods) {
    if (pod.status?.phase === 'Running' && isReady(pod)) {
      ready++;
      if (isAvailable(pod, set.spec.minReadySeconds, now)) available++;
    }
    if (isTerminating(pod)) continue;
    if (revisionLabelOf(pod) === currentRevision) current++;
    if (revisionLabelOf(pod) === updateRevision) updated++;
  }
  const { replicas, updateStrategy } = set.spec;
  if (
    updateStrategy.type === 'RollingUpdate' &&
    updated === replicas &&
    ready === replicas &&
    pods.length === replicas
  ) {
    current = updated;
    currentRevision = updateRevision;
  }
  return {
    observedGeneration: set.metadata.generation,
    replicas: pods.length,
    readyReplicas: ready || undefined,
    currentReplicas: current || undefined,
    updatedReplicas: updated || undefined,
    currentRevision,
    updateRevision,
    collisionCount: revisions.collisionCount,
    availableReplicas: available,
  };
}

const COMPARED = [
  'replicas',
  'readyReplicas',
  'currentReplicas',
  'updatedReplicas',
  'availableReplicas',
  'currentRevision',
  'updateRevision',
] as const;
const STATUS_ATTEMPTS = 5;

function* updateStatus({ sync, set, policies }: Pass, status: Status): Reconcile {
  const observed = (set.status?.observedGeneration ?? 0) >= (status.observedGeneration ?? 0);
  if (observed && COMPARED.every((field) => (status[field] ?? 0) === (set.status?.[field] ?? 0))) return;
  for (let base = set, attempt = 1; ; attempt++) {
    const reply = yield* api.updateStatus({ ...base, status });
    if (reply.ok) return;
    // A conflict is retried on the cache's copy, which is of use only if the cache has moved on.
    const cached = sync.get('StatefulSet', keyOf(set));
    if (reply.reason !== 'Conflict' || !cached || cached === base || attempt === STATUS_ATTEMPTS)
      throw new Retry(reply);
    if (cached.metadata.uid !== set.metadata.uid && !policies.retriesOnNamesake) throw new Retry(reply);
    base = cached;
  }
}

function* syncStatefulSet(key: string, sync: Sync<unknown>, policies: StatefulSetPolicies): Reconcile {
  const set = sync.get('StatefulSet', key);
  if (!set) return;
  const history = yield* claimRevisions(sync, set);
  const candidates = sync.use((context) => claimable(context, 'Pod', set));
  const pods = yield* claim(set, candidates, (pod) => selects(set, pod) && isMemberOf(set, pod));
  const revisions = yield* resolveRevisions(set, history);
  const pass: Pass = { sync, policies, set, revisions, pods, now: sync.now() };

  const rolled = isTerminating(set) ? 0 : yield* caught(manageReplicas(pass));
  const written = yield* caught(updateStatus(pass, statusOf(pass, rolled instanceof Retry ? 0 : rolled)));
  yield* truncateHistory(set, revisions, pods);
  if (rolled instanceof Retry) throw rolled;
  if (written instanceof Retry) throw written;

  // Upstream polls while any replica is unavailable; only one that is ready can become available unannounced.
  const { minReadySeconds } = set.spec;
  if (minReadySeconds && nextAvailability(pods, minReadySeconds, pass.now) < Infinity) {
    sync.enqueueAfter(key, minReadySeconds * SECOND);
  }
}

const statefulPodHandlers = dependentHandlers<'StatefulSet', Pod, unknown>('StatefulSet', {
  updated(set, previous, next, context) {
    const { minReadySeconds } = set.spec;
    if (minReadySeconds && isReady(next) && !isReady(previous)) {
      context.enqueueAfter(keyOf(set), (minReadySeconds + 1) * SECOND);
    }
  },
});

export const statefulSetController: ControllerDefinition<{ readonly statefulSet: StatefulSetPolicies }> = {
  name: 'statefulset-controller',
  summary: 'Gives each StatefulSet its numbered pods and their claims, and rolls them from the top down.',
  omits: 'Events.',
  needs: ['StatefulSet'],
  makes: ['ControllerRevision', 'PersistentVolumeClaim'],
  create: ({ statefulSet: policies }) => ({
    name: 'statefulset-controller',
    watches: [
      watch('StatefulSet', enqueueSelf),
      watch('Pod', statefulPodHandlers),
      watch('ControllerRevision'),
      watch('PersistentVolumeClaim'),
    ],
    memory: () => undefined,
    sync: (key, sync) => syncStatefulSet(key, sync, policies),
  }),
};
