// The scheduler keeps a spread constraint as it places pods. Nothing restores one after pods or nodes have gone.
import { podsOf } from '../../model/apiserver/ownership.ts';
import { type Change, getObject, listObjects } from '../../model/apiserver/store.ts';
import type { World } from '../../model/environment/world.ts';
import { replicasOf } from '../../model/objects/apps.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { splitId } from '../../model/objects/kinds.ts';
import { uidOf } from '../../model/objects/meta.ts';
import type { Node } from '../../model/objects/node.ts';
import { isActive, type Pod } from '../../model/objects/pod.ts';
import { hardConstraints } from '../../model/scheduler/filters/spread.ts';
import { spreadSelects } from '../../model/scheduler/topology.ts';
import { type Assumption, injectedFaults } from '../assumptions.ts';

interface State {
  /** Whether a node came, went or changed what pods it takes, or a controller made its pods twice and dropped any. */
  anyMayHaveMoved: boolean;
  /** Pods that something other than a rollout placed or removed, by UID. */
  readonly disturbed: Map<string, Pod>;
  /** The store's revision once the run had booted. */
  readonly bootedAt: number;
}

/** The controllers that delete pods in a rollout. */
const ROLLERS = /^(replicaset|replicationcontroller|statefulset|daemonset)-controller$/;

function takesSamePods(a: Node | undefined, b: Node | undefined): boolean {
  return (
    a !== undefined &&
    b !== undefined &&
    deepEqual(a.metadata.labels, b.metadata.labels) &&
    deepEqual(a.spec?.taints ?? [], b.spec?.taints ?? [])
  );
}

function disturbedBy(world: World, actor: string, { kind, previous, next }: Change): readonly Pod[] {
  if (kind !== 'Pod') {
    const shrank =
      previous && (replicasOf(next) ?? 0) < (replicasOf(previous) ?? 0) && actor !== 'deployment-controller';
    return shrank ? podsOf(world.store, previous) : [];
  }
  const before = previous as Pod | undefined;
  const after = next as Pod | undefined;
  if (!before) return after?.spec.nodeName ? [after] : [];
  if (!before.spec.nodeName || !isActive(before)) return [];
  if (!after || !isActive(after)) return ROLLERS.test(actor) ? [] : [before];
  return ROLLERS.test(actor) || deepEqual(before.metadata.labels, after.metadata.labels) ? [] : [before];
}

function countsAny(pod: Pod, others: readonly Pod[]): boolean {
  return hardConstraints(pod).some((constraint) => others.some((other) => spreadSelects(constraint, pod, other)));
}

export const onlyRolloutsMovePods: Assumption<State> = {
  id: 'only-rollouts-move-pods',
  summary:
    'The nodes stay as they were, and the pods that a constraint counts are placed by the scheduler and removed only by rollouts.',
  state({ store }) {
    const placed = listObjects(store, 'Pod').filter((pod) => pod.spec.nodeName);
    const disturbed = new Map(placed.map((pod) => [uidOf(pod), pod]));
    return { anyMayHaveMoved: false, disturbed, bootedAt: store.revision };
  },
  on: {
    write({ actor, change }, { world, state }) {
      if (change.revision <= state.bootedAt) return undefined;
      if (change.kind === 'Node')
        state.anyMayHaveMoved ||= !takesSamePods(change.previous as Node, change.next as Node);
      else for (const pod of disturbedBy(world, actor, change)) state.disturbed.set(uidOf(pod), pod);
      return undefined;
    },
    'expectations-expired'(_fact, { state }) {
      state.anyMayHaveMoved = true;
      return undefined;
    },
  },
  isBroken({ involved = [] }, world, { anyMayHaveMoved, disturbed }) {
    const struck = injectedFaults(world, ({ id, strikes }) => strikes === 'cluster' && id !== 'rollout');
    if (anyMayHaveMoved || struck.length > 0) return true;
    const others = [...disturbed.values()];
    return involved.map(splitId).some(({ kind, key }) => {
      const pod = kind === 'Pod' ? getObject(world.store, 'Pod', key) : undefined;
      return pod !== undefined && countsAny(pod, others);
    });
  },
};
