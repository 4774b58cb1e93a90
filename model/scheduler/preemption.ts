// Which pods to delete so that a more important one fits. Upstream: plugins/defaultpreemption, framework/preemption.
// It tries every node, where upstream tries a random tenth of them, and at least 100.
import { findCondition, isTerminating } from '../objects/meta.ts';
import { type Pod, priorityOf } from '../objects/pod.ts';
import type { PodDisruptionBudget } from '../objects/policy.ts';
import { matchesSelector } from '../objects/selectors.ts';
import { fromTimestamp } from '../objects/time.ts';
import { type Diagnosis, fitError, nodeTest } from './feasibility.ts';
import { type Rejection, rejection } from './filters/filter.ts';
import type { Scheduler } from './memory.ts';
import { charge, type KnownNode, knownNode, listNodes, refund } from './snapshot.ts';

export const PREEMPTED = 'PreemptionByScheduler';

export interface Candidate {
  readonly node: string;
  /** Most important first. */
  readonly victims: readonly Pod[];
  /** How many of them a disruption budget would have protected. */
  readonly violations: number;
}

export interface Preemption {
  /** Equally good, by node name. */
  readonly candidates: readonly Candidate[];
  /** What upstream appends to the pod's condition when there is no candidate. */
  readonly message?: string;
  readonly keepsNomination?: boolean;
}

// The plugin for resource claims has its say first, whether or not the pod has any.
const PREFIX = 'no new claims to deallocate, preemption:';
const NO_VICTIMS = rejection('DefaultPreemption', false, 'No preemption victims found for incoming pod');
const NOT_HELPFUL = rejection('DefaultPreemption', false, 'Preemption is not helpful for scheduling');

/** A pod that has not started counts as the youngest. */
function startOf(pod: Pod): number {
  return pod.status?.startTime ? fromTimestamp(pod.status.startTime) : Number.MAX_SAFE_INTEGER;
}

function byImportance(a: Pod, b: Pod): number {
  return priorityOf(b) - priorityOf(a) || startOf(a) - startOf(b);
}

function covers({ metadata, spec: { selector }, status }: PodDisruptionBudget, pod: Pod): boolean {
  const { namespace, name, labels = {} } = pod.metadata;
  const isEmpty = !selector?.matchExpressions?.length && Object.keys(selector?.matchLabels ?? {}).length === 0;
  if (isEmpty || metadata.namespace !== namespace || Object.keys(labels).length === 0) return false;
  return matchesSelector(selector, labels) && !Object.hasOwn(status?.disruptedPods ?? {}, name);
}

function protectedPods(pods: readonly Pod[], budgets: readonly PodDisruptionBudget[]): Set<Pod> {
  return new Set(
    budgets.flatMap((budget) => pods.filter((pod) => covers(budget, pod)).slice(budget.status?.disruptionsAllowed)),
  );
}

/** Takes off every less important pod, then puts back each that can stay. The snapshot ends as it began. */
function selectVictims({ context, memory }: Scheduler, pod: Pod, info: KnownNode): Candidate | Rejection {
  const { snapshot } = memory;
  if (snapshot.priorityFloor >= priorityOf(pod)) return NO_VICTIMS;
  const lower = info.pods.filter((other) => priorityOf(other) < priorityOf(pod)).sort(byImportance);
  if (lower.length === 0) return NO_VICTIMS;
  for (const other of lower) refund(snapshot, other, info.name);
  const rejected = nodeTest(memory, pod)(info);
  if (rejected) {
    for (const other of lower) charge(snapshot, other, info.name);
    return rejected;
  }
  const guarded = protectedPods(lower, context.list('PodDisruptionBudget'));
  const victims = lower
    .toSorted((a, b) => Number(guarded.has(b)) - Number(guarded.has(a)))
    .filter((other) => {
      charge(snapshot, other, info.name);
      const mustGo = nodeTest(memory, pod)(info) !== undefined;
      if (mustGo) refund(snapshot, other, info.name);
      return mustGo;
    });
  for (const victim of victims) charge(snapshot, victim, info.name);
  const violations = victims.filter((victim) => guarded.has(victim)).length;
  return { node: info.name, victims: victims.sort(byImportance), violations };
}

/** Each breaks the ties that those before it leave. Lower is better. */
const HARM: readonly ((candidate: Candidate) => number)[] = [
  ({ violations }) => violations,
  ({ victims: [first] }) => (first ? priorityOf(first) : 0),
  // The offset keeps more victims of negative priority from looking cheaper.
  ({ victims }) => victims.reduce((sum, victim) => sum + priorityOf(victim) + 2 ** 31, 0),
  ({ victims }) => victims.length,
  ({ victims: [first] }) => (first ? -startOf(first) : 0),
];

function leastHarmful(candidates: Candidate[]): Candidate[] {
  return HARM.reduce((left, harm) => {
    const least = Math.min(...left.map(harm));
    return left.filter((candidate) => harm(candidate) === least);
  }, candidates);
}

function whyIneligible({ memory, policies }: Scheduler, pod: Pod, { rejected }: Diagnosis): string | undefined {
  if (pod.spec.preemptionPolicy === 'Never') return 'not eligible due to preemptionPolicy=Never.';
  const nominated = knownNode(memory.snapshot, pod.status?.nominatedNodeName);
  if (!nominated || !rejected.get(nominated)?.resolvable) return undefined;
  const isLeaving = (other: Pod): boolean => {
    if (!isTerminating(other) || priorityOf(other) >= priorityOf(pod)) return false;
    const mark = findCondition(other.status?.conditions, 'DisruptionTarget');
    return !policies.marksVictims || (mark?.status === 'True' && mark.reason === PREEMPTED);
  };
  return nominated.pods.some(isLeaving) ? 'not eligible due to a terminating pod on the nominated node.' : undefined;
}

export function planPreemption(scheduler: Scheduler, pod: Pod, diagnosis: Diagnosis): Preemption {
  const ineligible = whyIneligible(scheduler, pod, diagnosis);
  if (ineligible) return { candidates: [], message: `${PREFIX} ${ineligible}`, keepsNomination: true };
  const candidates: Candidate[] = [];
  const refusals: Rejection[] = [];
  for (const [info, { resolvable }] of diagnosis.rejected) {
    if (!resolvable) continue;
    const result = selectVictims(scheduler, pod, info);
    if ('victims' in result) candidates.push(result);
    else refusals.push(result);
  }
  if (candidates.length > 0) return { candidates: leastHarmful(candidates).sort((a, b) => (a.node < b.node ? -1 : 1)) };
  const nodes = listNodes(scheduler.memory.snapshot).length;
  return { candidates, message: `${PREFIX} ${fitError(nodes, refusals, NOT_HELPFUL)}` };
}
