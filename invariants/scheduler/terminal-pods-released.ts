import { listObjects } from '../../model/apiserver/store.ts';
import { isCaughtUp } from '../../model/client/informer.ts';
import { uidOf } from '../../model/objects/meta.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Judge, Property, Violation } from '../property.ts';
import {
  isChargedTo,
  isSchedulerWatch,
  podName,
  schedulerFault,
  schedulerInformer,
  schedulerMemory,
  storedPod,
} from './scheduler-view.ts';

/** The terminal pods that have yet to be judged, by UID. */
type State = Map<string, Pod>;

function judgePending(judge: Judge<State>): Violation | undefined {
  const { world, state } = judge;
  const informer = state.size > 0 ? schedulerInformer(world, 'Pod') : undefined;
  if (!informer || !isCaughtUp(informer)) return undefined;
  let violation: Violation | undefined;
  for (const [uid, ended] of state) {
    const cached = schedulerMemory(world)?.cached.get(uid);
    // The bind's reply settles such an assumption.
    if (cached?.stage === 'binding') continue;
    state.delete(uid);
    const pod = storedPod(world, ended);
    if (!pod || !isTerminal(pod)) continue;
    judge.exercised();
    const node = cached?.node ?? pod.spec.nodeName;
    if (node === undefined || !isChargedTo(world, pod, node)) continue;
    const { phase, reason } = pod.status ?? {};
    const message = `${podName(pod)} is ${phase}${reason ? ` (${reason})` : ''}, yet the scheduler, which has seen every event, still counts it on ${node}.`;
    violation ??= schedulerFault('terminal-pod-counted', message, [pod], node);
  }
  return violation;
}

function judgeAll(judge: Judge<State>): Violation | undefined {
  for (const pod of listObjects(judge.world.store, 'Pod')) if (isTerminal(pod)) judge.state.set(uidOf(pod), pod);
  return judgePending(judge);
}

export const terminalPodsReleased: Property<State> = {
  id: 'terminal-pods-released',
  summary: 'Once the scheduler has caught up, Failed, Evicted and Succeeded pods hold nothing.',
  explanation:
    "Each pod that turns terminal is looked up in the scheduler's cache as soon as the scheduler's pod watch has no event " +
    'left to deliver. Until then the pod may still be counted.',
  remedy:
    'The scheduler must release a pod when it ends, as its watch does by leaving out the phases Succeeded and Failed.',
  state: () => new Map(),
  on: {
    write({ change: { kind, previous, next } }, judge) {
      if (kind !== 'Pod' || !next || !isTerminal(next as Pod) || (previous && isTerminal(previous as Pod))) return;
      judge.state.set(uidOf(next), next as Pod);
      return judgePending(judge);
    },
    delivered: (fact, judge) => (isSchedulerWatch(fact, 'Pod') ? judgePending(judge) : undefined),
    relisted: (fact, judge) => (isSchedulerWatch(fact, 'Pod') ? judgePending(judge) : undefined),
    told: ({ actor }, judge) => (actor === SCHEDULER ? judgePending(judge) : undefined),
    started: ({ process }, judge) => (process === SCHEDULER ? judgeAll(judge) : undefined),
  },
  atRest: judgeAll,
};
