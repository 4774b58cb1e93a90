import { isTerminating, keyOf } from '../../model/objects/meta.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { type Query, select } from '../../model/objects/table.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Judge, Property, Violation } from '../property.ts';
import {
  isChargedTo,
  isSchedulerWatch,
  podName,
  schedulerFault,
  schedulerInformer,
  storedPod,
} from './scheduler-view.ts';

/** `seen` is the copy in the scheduler's informer. */
function judgeSeen(seen: Pod | undefined, judge: Judge<unknown>): Violation | undefined {
  const node = seen?.spec.nodeName;
  if (!seen || !node) return undefined;
  const pod = storedPod(judge.world, seen);
  if (!pod || !isTerminating(pod) || isTerminal(pod)) return undefined;
  judge.exercised();
  if (isChargedTo(judge.world, pod, node)) return undefined;
  const message = `${podName(pod)} is Terminating and may still run on ${node}, yet the scheduler no longer counts it there.`;
  return schedulerFault('terminating-pod-not-counted', message, [pod], node);
}

function judgeKey(key: string, judge: Judge<unknown>): Violation | undefined {
  return judgeSeen(schedulerInformer(judge.world, 'Pod')?.cache.objects.get(key) as Pod | undefined, judge);
}

function judgeAll(judge: Judge<unknown>, query?: Query): Violation[] {
  const seen = select(schedulerInformer(judge.world, 'Pod')?.cache, query) as Pod[];
  return seen.flatMap((pod) => judgeSeen(pod, judge) ?? []);
}

export const terminatingPodsHeld: Property = {
  id: 'terminating-pods-held',
  summary:
    'A Terminating pod whose binding the scheduler has seen is counted until it is terminal or leaves the store.',
  explanation:
    "Its containers run on through the grace period, so its room is not free. Judged on the scheduler's cache when the " +
    "pod's deletion begins, at each event about it or its node that reaches the scheduler, and after a restart.",
  remedy: 'The scheduler must count a Terminating pod until it has ended or left the store.',
  on: {
    write: ({ change: { kind, key, next } }, judge) =>
      kind === 'Pod' && next && isTerminating(next) ? judgeKey(key, judge) : undefined,
    delivered(fact, judge) {
      const { key, object } = fact.delta;
      if (isSchedulerWatch(fact, 'Node')) return judgeAll(judge, { node: key });
      return isSchedulerWatch(fact, 'Pod') && (object as Pod).spec.nodeName ? judgeKey(key, judge) : undefined;
    },
    forgotten: ({ pod }, judge) => judgeKey(keyOf(pod), judge),
    expired: ({ pod }, judge) => judgeKey(keyOf(pod), judge),
    started: ({ process }, judge) => (process === SCHEDULER ? judgeAll(judge) : undefined),
  },
};
