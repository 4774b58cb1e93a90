// The scheduler's cache and queues.
import { isSchedulerWatch, schedulerMemory } from '../../invariants/scheduler/scheduler-view.ts';
import { series } from '../../invariants/wording.ts';
import { getObject } from '../../model/apiserver/store.ts';
import { isRemoval } from '../../model/client/informer.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { tolerates } from '../../model/objects/taints.ts';
import { formatDuration } from '../../model/objects/time.ts';
import type { Charge, ForgetCause, ReleaseCause } from '../../model/scheduler/facts.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import { nameOf, type Remark, type Scene, Weight, withoutPeriod, type Wording } from './remark.ts';

function charged({ pod, node }: Pick<Charge, 'pod' | 'node'>, text: string, weight: Weight): Remark {
  return { text, weight, about: [idOf(pod)], inner: true, load: { node, pod } };
}

const BECAUSE: Partial<Record<ReleaseCause | ForgetCause, string>> = {
  terminating: ', although it is only Terminating',
  'node-deleted': ', although the pod is still there',
  'bind-failed': ', as it takes the bind to have failed',
};

/** What the scheduler did not do leaves no fact, so its cache is asked. */
function stillCounted({ world }: Scene, uid: string | undefined, text: string): Remark | undefined {
  const cached = schedulerMemory(world)?.cached.get(uid ?? '');
  return cached && charged(cached, `${text} on ${cached.node}`, Weight.key);
}

export const schedulerWording: Wording = {
  delivered(fact, scene) {
    const { delta, previous } = fact;
    if (!isSchedulerWatch(fact, 'Pod')) return undefined;
    const { uid } = delta.object.metadata;
    if (previous && previous.metadata.uid !== uid)
      return stillCounted(scene, previous.metadata.uid, 'goes on counting the old one');
    if (!isRemoval(delta) && !isTerminal(delta.object as Pod)) return undefined;
    const queued = schedulerMemory(scene.world)?.queued.get(delta.key)?.pod;
    if (queued && queued.metadata.uid === uid)
      return { text: 'keeps it in its queue', weight: Weight.key, about: [idOf(queued)], inner: true };
    return stillCounted(scene, uid, 'goes on counting it');
  },
  write({ actor, change: { kind, previous, next } }, { world }) {
    const { nodeName, tolerations = [] } = (kind === 'Pod' && (next as Pod | undefined)?.spec) || {};
    if (actor !== SCHEDULER || !nodeName || (previous as Pod).spec.nodeName) return undefined;
    const taints = getObject(world.store, 'Node', nodeName)?.spec?.taints ?? [];
    const keys = taints.filter((taint) => tolerations.some((each) => tolerates(each, taint))).map(({ key }) => key);
    if (keys.length === 0) return undefined;
    return { text: `the pod tolerates its taint ${series([...new Set(keys)])}`, weight: Weight.minor, about: [] };
  },
  told({ actor, request, reply }, scene) {
    if (actor !== SCHEDULER || request.verb !== 'bind' || reply.ok) return undefined;
    const forgot = scene.facts.some(({ type }) => type === 'forgotten');
    return forgot ? undefined : stillCounted(scene, request.uid, 'goes on counting it');
  },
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
    weight: Weight.routine,
    about: [idOf(pod)],
    inner: true,
  }),
  nominated: ({ pod, node, victims }) => ({
    text: `preempts ${series(victims.map(nameOf), 3)} on ${node} for ${nameOf(pod)}`,
    weight: Weight.key,
    about: [pod, ...victims].map(idOf),
  }),
};
