import { podsOf, workloadOf } from '../../model/apiserver/ownership.ts';
import { type Change, listObjects } from '../../model/apiserver/store.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { allObjects } from '../../model/environment/scenario.ts';
import type { World } from '../../model/environment/world.ts';
import { replicasOf } from '../../model/objects/apps.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { idOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { controllerOf, uidOf } from '../../model/objects/meta.ts';
import type { Node } from '../../model/objects/node.ts';
import { isActive, type Pod, type TopologySpreadConstraint } from '../../model/objects/pod.ts';
import { hardConstraints, measureSpread, type Spread } from '../../model/scheduler/filters/spread.ts';
import { knownNode, type Snapshot } from '../../model/scheduler/snapshot.ts';
import { domainOf, spreadSelects } from '../../model/scheduler/topology.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { inPodSpec } from '../site.ts';
import { storeSnapshot } from './store-snapshot.ts';
import { describeId, plural } from '../wording.ts';

interface State {
  /** Whether a node came, went or changed what pods it takes. */
  nodesChanged: boolean;
  /** Whether a controller acted without having seen its own pods. It then makes too many, and drops any of them. */
  actedBlindly: boolean;
  /** Pods that something other than a rollout placed or removed, by UID. A constraint that counts one is not judged. */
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
  const [before, after] = [previous as Pod | undefined, next as Pod | undefined];
  if (!before) return after?.spec.nodeName ? [after] : [];
  if (!before.spec.nodeName || !isActive(before)) return [];
  if (!after || !isActive(after)) return ROLLERS.test(actor) ? [] : [before];
  return ROLLERS.test(actor) || deepEqual(before.metadata.labels, after.metadata.labels) ? [] : [before];
}

function advise(constraint: TopologySpreadConstraint, pod: Pod, selected: readonly Pod[]): [string, string] {
  const carries = (other: Pod): boolean => hardConstraints(other).some((c) => c.topologyKey === constraint.topologyKey);
  if (!selected.every(carries)) {
    return [
      'unconstrained-pods',
      'The selector also counts pods that lack the constraint: narrow it, or give them the constraint too.',
    ];
  }
  const hash = ['pod-template-hash', 'controller-revision-hash'].find((key) => pod.metadata.labels?.[key]);
  const remedy =
    hash && !constraint.matchLabelKeys?.includes(hash)
      ? `The scheduler counts the old pods of a rollout, which then leave. Add matchLabelKeys: [${hash}] to the constraint.`
      : 'The scheduler checks a constraint only when it places a pod. Run a descheduler, or raise maxSkew.';
  return ['skewed', remedy];
}

function describeSkew(world: World, pod: Pod, { constraint, counts, minimum }: Spread, domain: string): Violation {
  const selected = listObjects(world.store, 'Pod').filter(
    (other) => other.spec.nodeName && isActive(other) && spreadSelects(constraint, pod, other),
  );
  const object = idOf(workloadOf(world.store, pod));
  const emptiest = [...counts].find(([, count]) => count === minimum)?.[0] ?? 'a domain that minDomains asks for';
  const [cause, remedy] = advise(constraint, pod, selected);
  const message = `${describeId(object)} allows a skew of ${constraint.maxSkew} over ${constraint.topologyKey}, but at rest ${domain} has ${plural(counts.get(domain) ?? 0, 'matching pod')} and ${emptiest} has ${minimum}.`;
  const index = pod.spec.topologySpreadConstraints?.findIndex(
    (each) => each.topologyKey === constraint.topologyKey && each.whenUnsatisfiable === constraint.whenUnsatisfiable,
  );
  const site = inPodSpec('topologySpreadConstraints', index ?? 0);
  return { cause, message, remedy, site, object, involved: [object, ...selected.map(idOf)] };
}

function judgePods(judge: Judge<State>, snapshot: Snapshot, pods: readonly Pod[]): Violation | undefined {
  const { world, state } = judge;
  const [sample] = pods;
  if (!sample || !inFocus(world, sample)) return undefined;
  const disturbed = [...state.disturbed.values()];
  for (const spread of measureSpread(snapshot, sample)) {
    const { constraint, counts, minimum } = spread;
    // A pod that its own selector does not match is only steered by others, and promises nothing about them.
    if (!spreadSelects(constraint, sample, sample)) continue;
    if (disturbed.some((other) => spreadSelects(constraint, sample, other))) continue;
    judge.exercised();
    for (const pod of pods) {
      const domain = domainOf(knownNode(snapshot, pod.spec.nodeName)?.node, constraint.topologyKey);
      if (domain !== undefined && (counts.get(domain) ?? 0) - minimum > constraint.maxSkew)
        return describeSkew(world, pod, spread, domain);
    }
  }
  return undefined;
}

export const spreadHolds: Property<State> = {
  id: 'spread-holds',
  summary: 'At rest, DoNotSchedule spread constraints hold.',
  explanation:
    'The scheduler checks a constraint only as it places a pod, so a rollout can leave it broken. Judged in runs whose ' +
    'only faults are rollouts and whose nodes stay as they were at the start. A constraint is passed over once one of ' +
    'its pods was scaled away, deleted, evicted, preempted, relabelled or has finished, or was bound without the scheduler. ' +
    'So is a run in which a watch lagged for so long that a controller made its pods twice.',
  remedy:
    "Add matchLabelKeys with the revision's label to the constraint, or rebalance with a descheduler: a constraint is checked only when a pod is scheduled.",
  applies: (scenario) =>
    allObjects(scenario).some((object) => {
      const template = podTemplateOf(object);
      return template !== undefined && hardConstraints(template).length > 0;
    }),
  state({ store }) {
    const placed = listObjects(store, 'Pod').filter((pod) => pod.spec.nodeName);
    return {
      nodesChanged: false,
      actedBlindly: false,
      disturbed: new Map(placed.map((pod) => [uidOf(pod), pod])),
      bootedAt: store.revision,
    };
  },
  on: {
    write({ actor, change }, { world, state }) {
      if (change.revision <= state.bootedAt) return undefined;
      if (change.kind === 'Node') state.nodesChanged ||= !takesSamePods(change.previous as Node, change.next as Node);
      else for (const pod of disturbedBy(world, actor, change)) state.disturbed.set(uidOf(pod), pod);
      return undefined;
    },
    'expectations-expired'(_fact, { state }) {
      state.actedBlindly = true;
      return undefined;
    },
  },
  atRest(judge) {
    const { world, state } = judge;
    if (state.nodesChanged || state.actedBlindly || world.injected.some(({ verb }) => verb !== 'rollout'))
      return undefined;
    // A controller's pods share their constraints, so one measurement serves them all.
    const siblings = new Map<string, Pod[]>();
    for (const pod of listObjects(world.store, 'Pod')) {
      if (!pod.spec.nodeName || !isActive(pod) || hardConstraints(pod).length === 0) continue;
      const family = `${controllerOf(pod)?.uid ?? uidOf(pod)} ${pod.metadata.labels?.['controller-revision-hash']}`;
      const pods = siblings.get(family);
      if (pods) pods.push(pod);
      else siblings.set(family, [pod]);
    }
    const snapshot = storeSnapshot(world.store);
    return [...siblings.values()].flatMap((pods) => judgePods(judge, snapshot, pods) ?? []);
  },
};
