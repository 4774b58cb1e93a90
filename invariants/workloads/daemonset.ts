// DaemonSets. The bounds are worked out here afresh, so that a fault in the controller's arithmetic shows.
import { controlledBy } from '../../model/apiserver/ownership.ts';
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import type { FactOf } from '../../model/client/facts.ts';
import { isUpdated, placementOn, podsByNode, targetNode } from '../../model/controllers/daemonset/pods.ts';
import { holdsTemplate, revisionLabelOf } from '../../model/controllers/shared/history.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { inFocus } from '../../model/environment/focus.ts';
import type { World } from '../../model/environment/world.ts';
import { type DaemonSet, scaledValue } from '../../model/objects/apps.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isTerminating } from '../../model/objects/meta.ts';
import type { Node } from '../../model/objects/node.ts';
import { isActive, isAvailable, isReady, type Pod } from '../../model/objects/pod.ts';
import type { Judge, Verdict } from '../property.ts';
import { inPodSpec, maxUnavailableSite } from '../site.ts';
import { describeId, plural } from '../wording.ts';
import type { Diagnosis, Rollout, WorkloadRules } from './rules.ts';

function eligible(daemonSet: DaemonSet, nodes: readonly Node[]): string[] {
  return nodes.filter((node) => placementOn(node, daemonSet) === 'run').map((node) => node.metadata.name);
}

const wantedNodes = (daemonSet: DaemonSet, { store }: World): string[] =>
  eligible(daemonSet, listObjects(store, 'Node'));

function boundsOf({ spec }: DaemonSet, nodes: number): NonNullable<Rollout['bounds']> {
  const surge = scaledValue(spec.updateStrategy.rollingUpdate?.maxSurge, nodes, 'up');
  const unavailable = scaledValue(spec.updateStrategy.rollingUpdate?.maxUnavailable, nodes, 'up');
  return { surge, unavailable: surge + unavailable === 0 ? 1 : unavailable };
}

function updatedPods(daemonSet: DaemonSet, pods: readonly Pod[], { store }: World): Pod[] {
  const revisions = controlledBy(store, 'ControllerRevision', daemonSet);
  const current = revisions.find((revision) => holdsTemplate(revision, daemonSet.spec.template));
  return pods.filter((pod) => isUpdated(pod, daemonSet, current && revisionLabelOf(current)));
}

function trueStatus(daemonSet: DaemonSet, _pods: readonly Pod[], world: World): Record<string, number> {
  const byNode = podsByNode(controlledBy(world.store, 'Pod', daemonSet));
  const wanted = wantedNodes(daemonSet, world);
  const placed = wanted.flatMap((node) => byNode.get(node)?.[0] ?? []);
  const occupied = listObjects(world.store, 'Node').filter((node) => byNode.has(node.metadata.name));
  return {
    desiredNumberScheduled: wanted.length,
    currentNumberScheduled: placed.length,
    numberMisscheduled: occupied.length - placed.length,
    numberReady: placed.filter(isReady).length,
    numberAvailable: placed.filter((pod) => isAvailable(pod, daemonSet.spec.minReadySeconds, world.now)).length,
    updatedNumberScheduled: updatedPods(daemonSet, placed, world).length,
  };
}

/** The controller counts such a pod against a rollout's bounds, although it no longer wants one there. */
function strandedPod(daemonSet: DaemonSet, pods: readonly Pod[], world: World): Diagnosis | undefined {
  if (pods.some((pod) => !isReady(pod)) || updatedPods(daemonSet, pods, world).length === pods.length) return undefined;
  const stranded = controlledBy(world.store, 'Pod', daemonSet).find((pod) => !isReady(pod));
  if (!stranded) return undefined;
  const node = targetNode(stranded);
  return {
    cause: 'stranded-pod',
    message: `${describeId(idOf(stranded))} is not ready and holds up the others, although a NoSchedule taint now keeps the DaemonSet off ${node}`,
    remedy: 'Delete that pod, or raise maxUnavailable.',
    site: maxUnavailableSite(daemonSet),
    involved: [idOf(stranded), `Node/${node}`],
  };
}

function diagnose(daemonSet: DaemonSet, pods: readonly Pod[], world: World): Diagnosis | undefined {
  const failed = pods.find((pod) => pod.status?.phase === 'Failed' && !isTerminating(pod));
  if (!failed) return strandedPod(daemonSet, pods, world);
  const node = targetNode(failed);
  return {
    cause: 'keeps-failing',
    message: `each pod that it makes for ${node} fails (${failed.status?.reason ?? 'Error'}), and the next waits longer`,
    remedy:
      'A daemon pod that must run on a node that is full or under pressure needs priorityClassName: system-node-critical.',
    site: inPodSpec('priorityClassName'),
    involved: [idOf(failed), `Node/${node}`],
  };
}

function breachOf({
  view,
  changes,
}: FactOf<'daemonset-rolled'>): readonly [cause: string, message: string] | undefined {
  const { daemonSet, hash, now } = view;
  const wanted = eligible(daemonSet, view.nodes);
  const bounds = boundsOf(daemonSet, wanted.length);
  let unserved = 0;
  let surging = 0;
  let takesAway = false;
  let adds = false;
  for (const node of wanted) {
    const live = view.pods.get(node)?.filter((pod) => !isTerminating(pod)) ?? [];
    const serving = live.filter((pod) => isAvailable(pod, daemonSet.spec.minReadySeconds, now));
    const left = serving.filter((pod) => !changes.deletes.includes(pod));
    const created = changes.creates.includes(node);
    if (left.length === 0) {
      unserved++;
      takesAway ||= serving.length > 0;
    } else if (left.some((pod) => !isUpdated(pod, daemonSet, hash)) && (created || live.length > 1)) {
      surging++;
      adds ||= created;
    }
  }
  if (takesAway && unserved > bounds.unavailable) {
    return [
      'max-unavailable',
      `${plural(unserved, 'node')} without an available pod, above maxUnavailable ${bounds.unavailable}`,
    ];
  }
  if (!adds || surging <= bounds.surge) return undefined;
  return [
    'max-surge',
    `${plural(surging, 'node')} with a new pod beside an available old one, above maxSurge ${bounds.surge}`,
  ];
}

function judgeRoll(fact: FactOf<'daemonset-rolled'>, judge: Judge<unknown>): Verdict {
  const { daemonSet } = fact.view;
  if (!inFocus(judge.world, daemonSet)) return undefined;
  judge.exercised();
  const breach = breachOf(fact);
  if (!breach) return undefined;
  const object = idOf(daemonSet);
  return {
    cause: breach[0],
    message: `By its own view, the controller of ${describeId(object)} left ${breach[1]}.`,
    object,
    involved: [object, ...fact.changes.deletes.map(idOf)],
    witness: CONTROLLER_MANAGER,
  };
}

export const daemonSetRules: WorkloadRules<DaemonSet> = {
  kind: 'DaemonSet',
  controller: 'daemonset-controller',
  desired: (daemonSet, world) => wantedNodes(daemonSet, world).length,
  reported: ({ status }) => ({ ready: status?.numberReady ?? 0, desired: status?.desiredNumberScheduled ?? 0 }),
  // A NoSchedule taint that came later leaves the pod where it is, neither wanted nor surplus.
  excuses(daemonSet, pod, { store }) {
    const node = getObject(store, 'Node', targetNode(pod));
    return node !== undefined && !isTerminating(pod) && placementOn(node, daemonSet) === 'stay';
  },
  trueStatus,
  rollout(daemonSet, pods, world) {
    if (daemonSet.spec.updateStrategy.type !== 'RollingUpdate') return undefined;
    const updated = updatedPods(daemonSet, pods, world);
    if (pods.every((pod) => !isActive(pod) || updated.includes(pod))) return undefined;
    return { updated, bounds: boundsOf(daemonSet, wantedNodes(daemonSet, world).length) };
  },
  diagnose,
  bounds: { 'daemonset-rolled': judgeRoll },
};
