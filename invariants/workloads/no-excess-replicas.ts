import { controlledBy, storedControllerOf, workloadIdOf } from '../../model/apiserver/ownership.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { inFocus } from '../../model/environment/focus.ts';
import type { ReplicaSet, ReplicationController } from '../../model/objects/apps.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { isActive, type Pod } from '../../model/objects/pod.ts';
import type { Property } from '../property.ts';
import { describeId, plural } from '../wording.ts';
import { brings } from './survey.ts';

type Owner = ReplicaSet | ReplicationController;

const CAUSES = {
  'expectations-expired': 'its controller gave up waiting to see the pods that it had made, and counted without them',
  'reply-lost': 'a create went through although its reply was lost, so its controller made the pod again',
  'stale-pods': "its controller's cache did not show them all",
  'stale-replicas': 'its controller decided before it saw the set scaled down',
} as const;
type Cause = keyof typeof CAUSES;

/** By a set's id, why its controller last stopped waiting for a pod that may exist. */
type State = Map<string, Cause>;

function isSet(object: ApiObject | undefined): object is Owner {
  return object !== undefined && (isKind(object, 'ReplicaSet') || isKind(object, 'ReplicationController'));
}

function causeOf(set: Owner, state: State): Cause {
  // No sync has finished since the spec last changed.
  const rescaled = (set.metadata.generation ?? 1) > Math.max(1, set.status?.observedGeneration ?? 0);
  return state.get(idOf(set)) ?? (rescaled ? 'stale-replicas' : 'stale-pods');
}

export const noExcessReplicas: Property<State> = {
  id: 'no-excess-replicas',
  summary: 'No ReplicaSet creates a pod while it has spec.replicas active ones.',
  explanation:
    'Judged on the store, at each create. Stock Kubernetes breaks this when the pod watch lags for over five minutes, ' +
    "when a create's reply is lost, and when a scale-down overtakes a create. The surplus is deleted later, which " +
    'replicas-converge judges, so this is off by default. ReplicationControllers are judged too.',
  remedy:
    'Leave room for a surplus pod, which is deleted again. If two must never run at once, use a StatefulSet or a lock.',
  offByDefault: true,
  applies: (scenario) => brings(scenario, (object) => isSet(object) || isKind(object, 'Deployment')),
  state: () => new Map(),
  on: {
    'expectations-expired': ({ kind, key }, { state }) => void state.set(`${kind}/${key}`, 'expectations-expired'),
    request({ request, reply, fate }, { world, state, exercised }) {
      if (request.verb !== 'create' || request.kind !== 'Pod' || !reply.ok) return undefined;
      const pod = reply.value as Pod;
      const set = storedControllerOf(world.store, pod);
      if (!isSet(set) || !inFocus(world, set)) return undefined;
      exercised();
      const active = controlledBy(world.store, 'Pod', set).filter(isActive);
      const cause = active.length > set.spec.replicas ? causeOf(set, state) : undefined;
      if (fate === 'reply-lost') state.set(idOf(set), fate);
      if (!cause) return undefined;
      return {
        cause,
        message: `${describeId(idOf(set))} has ${plural(active.length, 'active pod')} where it wants ${set.spec.replicas}: ${CAUSES[cause]}.`,
        object: workloadIdOf(world.store, set),
        involved: [idOf(set), ...active.map(idOf)],
        witness: CONTROLLER_MANAGER,
      };
    },
  },
};
