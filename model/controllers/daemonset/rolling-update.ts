// Replacing old daemon pods within maxUnavailable or maxSurge. Upstream: pkg/controller/daemon/update.go.
import { Retry } from '../../client/sync.ts';
import { type DaemonSet, scaledValue } from '../../objects/apps.ts';
import { isTerminating } from '../../objects/meta.ts';
import { isAvailable, type Pod } from '../../objects/pod.ts';
import { type Changes, isUpdated, placementOn, type View } from './pods.ts';

export interface RollingLimits {
  readonly maxSurge: number;
  readonly maxUnavailable: number;
}

export function allowsSurge({ spec: { updateStrategy } }: DaemonSet): boolean {
  return updateStrategy.type === 'RollingUpdate' && scaledValue(updateStrategy.rollingUpdate?.maxSurge, 1, 'up') > 0;
}

/** Unlike a Deployment's, both round up. */
export function rollingLimits(daemonSet: DaemonSet, desired: number): RollingLimits {
  const { rollingUpdate } = daemonSet.spec.updateStrategy;
  const maxSurge = scaledValue(rollingUpdate?.maxSurge, desired, 'up');
  const maxUnavailable = scaledValue(rollingUpdate?.maxUnavailable, desired, 'up');
  return { maxSurge, maxUnavailable: desired > 0 && maxSurge + maxUnavailable === 0 ? 1 : maxUnavailable };
}

/** Takes `count` of the nodes. Upstream's pick follows the order of a Go map. */
export type PickNodes = (nodes: readonly string[], count: number) => readonly string[];

interface NodeState {
  readonly name: string;
  readonly fresh: Pod | undefined;
  readonly old: Pod | undefined;
  /** It has two pods of one sort, which the placement pass has yet to settle. */
  readonly crowded: boolean;
}

function stateOf({ daemonSet, hash, pods }: View, name: string): NodeState {
  const live = pods.get(name)?.filter((pod) => !isTerminating(pod)) ?? [];
  const fresh = live.find((pod) => isUpdated(pod, daemonSet, hash));
  const old = live.find((pod) => !isUpdated(pod, daemonSet, hash));
  return { name, fresh, old, crowded: live.some((pod) => pod !== fresh && pod !== old) };
}

function available({ daemonSet, now }: View, pod: Pod | undefined): boolean {
  return pod !== undefined && isAvailable(pod, daemonSet.spec.minReadySeconds, now);
}

function replaceInPlace(view: View, states: readonly NodeState[], maxUnavailable: number, pick: PickNodes): Changes {
  const deletes: Pod[] = [];
  const candidates = new Map<string, Pod>();
  let unavailable = 0;
  for (const { name, fresh, old, crowded } of states) {
    if (crowded || (fresh && old)) unavailable++;
    else if (!available(view, fresh ?? old)) {
      unavailable++;
      if (old) deletes.push(old);
    } else if (old) candidates.set(name, old);
  }
  for (const name of pick([...candidates.keys()], maxUnavailable - unavailable)) {
    deletes.push(candidates.get(name) as Pod);
  }
  return { creates: [], deletes };
}

function replaceBySurge(
  view: View,
  states: readonly NodeState[],
  wanted: ReadonlySet<string>,
  maxSurge: number,
  pick: PickNodes,
): Changes {
  const creates: string[] = [];
  const deletes: Pod[] = [];
  const candidates: string[] = [];
  const unwanted: Pod[] = [];
  let surging = 0;
  let serving = 0;
  for (const { name, fresh, old, crowded } of states) {
    if (crowded) {
      surging++;
      continue;
    }
    if (available(view, old ?? fresh)) serving++;
    if (!old) continue;
    if (fresh) {
      if (available(view, fresh)) deletes.push(old);
      else surging++;
    } else if (wanted.has(name)) (available(view, old) ? candidates : creates).push(name);
    else if (view.nodes.some((node) => node.metadata.name === name)) {
      (available(view, old) ? unwanted : deletes).push(old);
    } else throw new Retry();
  }
  deletes.push(...unwanted.slice(0, Math.max(0, serving - wanted.size)));
  creates.push(...pick(candidates, maxSurge - surging));
  return { creates, deletes };
}

/** Undefined when every pod is up to date. */
export function planRollingUpdate(view: View, limitsOf: typeof rollingLimits, pick: PickNodes): Changes | undefined {
  const { daemonSet, hash } = view;
  let outdated = false;
  for (const pods of view.pods.values()) outdated ||= pods.some((pod) => !isUpdated(pod, daemonSet, hash));
  if (!outdated) return undefined;
  const eligible = view.nodes.filter((node) => placementOn(node, daemonSet) === 'run');
  const wanted = new Set(eligible.map((node) => node.metadata.name));
  const states = [...new Set([...wanted, ...view.pods.keys()])].map((name) => stateOf(view, name));
  const { maxSurge, maxUnavailable } = limitsOf(daemonSet, wanted.size);
  return maxSurge === 0
    ? replaceInPlace(view, states, maxUnavailable, pick)
    : replaceBySurge(view, states, wanted, maxSurge, pick);
}
