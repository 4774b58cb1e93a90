// Which nodes need a daemon pod, and which pods must go. Upstream: podsShouldBeOnNode in daemon_controller.go.
import type { Context } from '../../client/context.ts';
import type { DaemonSet } from '../../objects/apps.ts';
import { isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import { isActive, isAvailable, isReady, type Pod } from '../../objects/pod.ts';
import { MINUTE, SECOND } from '../../objects/time.ts';
import { revisionLabelOf } from '../shared/history.ts';
import { type Changes, placementOn, type View } from './pods.ts';
import { allowsSurge } from './rolling-update.ts';

/** By DaemonSet key, then by incarnation and node. */
export type FailedPodBackoffs = Map<string, Map<string, Readonly<{ delay: number; since: number }>>>;

const FIRST_BACKOFF = SECOND;
const LONGEST_BACKOFF = 15 * MINUTE;
/** Enough for the delay to outgrow the five minutes for which a kubelet goes on reporting pressure that has ended. */
const ROUNDS_PER_NODE = 11;

/**
 * Whether a failed pod on this node may be deleted now. If it is `alone` there, that brings a replacement,
 * and a kubelet may reject every one for ever.
 */
export function backoffAllows(
  context: Context<{ readonly backoffs: FailedPodBackoffs }>,
  daemonSet: DaemonSet,
  node: string,
  alone: boolean,
): boolean {
  const { now, memory } = context;
  const key = keyOf(daemonSet);
  let backoffs = memory.backoffs.get(key);
  if (!backoffs) memory.backoffs.set(key, (backoffs = new Map()));
  const id = `${uidOf(daemonSet)} ${daemonSet.status?.observedGeneration ?? 0} ${node}`;
  const last = backoffs.get(id);
  if (last && now - last.since < last.delay) {
    context.enqueueAfter(key, last.delay);
    return false;
  }
  if (last && alone && !context.anotherRound(key, ROUNDS_PER_NODE * backoffs.size)) return false;
  const recent = last && now - last.since <= 2 * LONGEST_BACKOFF;
  backoffs.set(id, { delay: recent ? Math.min(2 * last.delay, LONGEST_BACKOFF) : FIRST_BACKOFF, since: now });
  return true;
}

/** With surge a node may hold one old and one new pod, until the old one is of no more use. */
function surplusWithSurge({ daemonSet, hash, now }: View, running: readonly Pod[]): Pod[] {
  const fresh = running.find((pod) => revisionLabelOf(pod) === hash);
  const old = running.find((pod) => revisionLabelOf(pod) !== hash);
  const replaced = fresh && old && (!isReady(old) || isAvailable(fresh, daemonSet.spec.minReadySeconds, now));
  return running.filter((pod) => pod !== fresh && (pod !== old || replaced));
}

export function planPlacement(view: View, mayDeleteFailed: (node: string, alone: boolean) => boolean): Changes {
  const { daemonSet, nodes } = view;
  const surge = allowsSurge(daemonSet);
  const creates: string[] = [];
  const deletes: Pod[] = [];
  let placed = 0;
  for (const node of nodes) {
    const { name } = node.metadata;
    const placement = placementOn(node, daemonSet);
    const pods = view.pods.get(name);
    if (!pods) {
      if (placement === 'run') creates.push(name);
      continue;
    }
    placed++;
    for (const pod of pods) {
      if (isTerminating(pod)) continue;
      const phase = pod.status?.phase;
      if (
        placement === 'leave' ||
        phase === 'Succeeded' ||
        (phase === 'Failed' && mayDeleteFailed(name, pods.length === 1))
      ) {
        deletes.push(pod);
      }
    }
    if (placement === 'leave') continue;
    const running = pods.filter(isActive);
    if (running.length > 1) deletes.push(...(surge ? surplusWithSurge(view, running) : running.slice(1)));
    // With surge a failed pod does not hold its node, so the back-off slows only the deletions.
    else if (running.length === 0 && surge && placement === 'run') creates.push(name);
  }
  if (placed < view.pods.size) {
    // Bound pods of a node that is gone are left to the pod garbage collector.
    const known = new Set(nodes.map((node) => node.metadata.name));
    for (const [name, pods] of view.pods) {
      if (!known.has(name)) deletes.push(...pods.filter((pod) => !pod.spec.nodeName));
    }
  }
  return { creates, deletes };
}
