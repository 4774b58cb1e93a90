import type { World } from '../../model/environment/world.ts';
import { uidOf } from '../../model/objects/meta.ts';
import { heldRequests } from '../../model/objects/resize.ts';
import { addAmounts } from '../../model/objects/resources.ts';
import type { Charge } from '../../model/scheduler/facts.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { describeAmount, isChargedTo, podName, schedulerFault, schedulerMemory } from './scheduler-view.ts';

/** The node that each pod was last charged to, by UID. */
type State = Map<string, string>;

function judgeTotals(world: World, node: string): Violation | undefined {
  const info = schedulerMemory(world)?.snapshot.nodes.get(node);
  if (!info) return undefined;
  const sums: Record<string, number> = { cpu: 0, memory: 0 };
  for (const pod of info.pods) addAmounts(sums, heldRequests(pod));
  for (const resource in { ...sums, ...info.requested }) {
    const total = info.requested[resource] ?? 0;
    const sum = sums[resource] ?? 0;
    // Past 2^53 (8 Pi of memory), the model's own sums round.
    if (total === sum || !Number.isSafeInteger(sum)) continue;
    const message = `The scheduler counts ${describeAmount(resource, total)} on ${node}, but the pods that it lists there request ${describeAmount(resource, sum)}.`;
    return schedulerFault('totals-differ', message, info.pods, node);
  }
  return undefined;
}

function judgeCharge({ pod, node }: Charge, judge: Judge<State>): Violation | undefined {
  const { world, state } = judge;
  judge.exercised();
  const uid = uidOf(pod);
  const before = state.get(uid);
  state.set(uid, node);
  let times = 0;
  for (const other of schedulerMemory(world)?.snapshot.nodes.get(node)?.pods ?? []) {
    if (other.metadata.uid === uid) times++;
  }
  if (times > 1)
    return schedulerFault('counted-twice', `The scheduler counts ${podName(pod)} twice on ${node}.`, [pod], node);
  if (times > 0 && before !== undefined && before !== node && isChargedTo(world, pod, before)) {
    const message = `The scheduler counts ${podName(pod)} on both ${before} and ${node}.`;
    return schedulerFault('counted-twice', message, [pod], before, node);
  }
  return judgeTotals(world, node);
}

function judgeRefund({ pod, node }: Charge, { world, state }: Judge<State>): Violation | undefined {
  if (!isChargedTo(world, pod, node)) state.delete(uidOf(pod));
  return judgeTotals(world, node);
}

export const noDoubleCount: Property<State> = {
  id: 'no-double-count',
  summary: "The scheduler counts each pod at most once, on one node, and a node's totals are the sum of its pods.",
  explanation:
    "Judged on the scheduler's cache whenever it charges or refunds a pod, and for every node at rest. The cache need " +
    'not agree with the store: it runs ahead by what the scheduler has assumed, and behind by what its watch has yet to show.',
  remedy:
    'The scheduler must forget an assumption before it tries the pod again, and take back exactly what it charged.',
  state: () => new Map(),
  on: {
    assumed: judgeCharge,
    confirmed: judgeCharge,
    released: judgeRefund,
    forgotten: judgeRefund,
    expired: judgeRefund,
  },
  atRest: ({ world }) =>
    [...(schedulerMemory(world)?.snapshot.nodes.keys() ?? [])].flatMap((node) => judgeTotals(world, node) ?? []),
};
