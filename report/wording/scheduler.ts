// The scheduler's cache and queues.
import { idOf } from '../../model/objects/kinds.ts';
import { formatDuration } from '../../model/objects/time.ts';
import type { Charge, ForgetCause, ReleaseCause } from '../../model/scheduler/facts.ts';
import { series } from '../phrases.ts';
import { nameOf, type Remark, Weight, withoutPeriod, type Wording } from './remark.ts';

function charged({ pod, node }: Charge, text: string, weight: Weight): Remark {
  return { text, weight, about: [idOf(pod)], inner: true, load: { node, pod } };
}

const BECAUSE: Partial<Record<ReleaseCause | ForgetCause, string>> = {
  terminating: ', although it is only Terminating',
  'node-deleted': ', although the pod is still there',
  'bind-failed': ', as the bind failed',
};

export const schedulerWording: Wording = {
  assumed: (fact) => charged(fact, `picks ${fact.node} for ${nameOf(fact.pod)}, and assumes it there`, Weight.minor),
  confirmed(fact) {
    const { node, assumedOn } = fact;
    if (assumedOn === node) return charged(fact, 'confirms its assumption', Weight.minor);
    return charged(fact, `counts it on ${node}${assumedOn ? ` instead of ${assumedOn}` : ''}`, Weight.minor);
  },
  released(fact) {
    const because = BECAUSE[fact.why];
    return charged(
      fact,
      `stops counting ${nameOf(fact.pod)} on ${fact.node}${because ?? ''}`,
      because ? Weight.key : Weight.minor,
    );
  },
  forgotten: (fact) =>
    charged(fact, `forgets its assumption of ${nameOf(fact.pod)}${BECAUSE[fact.why] ?? ''}`, Weight.notable),
  expired: (fact) =>
    charged(
      fact,
      `expires its assumption of ${nameOf(fact.pod)}, unconfirmed after ${formatDuration(fact.after)}`,
      Weight.key,
    ),
  unschedulable: ({ pod, message }) => ({
    text: `finds no node for ${nameOf(pod)}: ${withoutPeriod(message.replace(/ (no new claims to deallocate, )?preemption: .*/, ''))}`,
    weight: Weight.key,
    about: [idOf(pod)],
  }),
  queued: ({ pod, queue, why }) => ({
    text: `queues ${nameOf(pod)}${why === 'added' ? '' : ' for another try'}${queue === 'backoff' ? ', after a back-off' : ''}`,
    weight: why === 'error' ? Weight.minor : Weight.routine,
    about: [idOf(pod)],
    inner: true,
  }),
  nominated: ({ pod, node, victims }) => ({
    text: `preempts ${series(victims.map(nameOf), 3)} on ${node} for ${nameOf(pod)}`,
    weight: Weight.key,
    about: [pod, ...victims].map(idOf),
  }),
};
