import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import { getObject } from '../../model/apiserver/store.ts';
import { USER_CONTROLLER } from '../../model/client/user-controller.ts';
import { DESCHEDULER } from '../../model/descheduler/policy.ts';
import type { World } from '../../model/environment/world.ts';
import { statedUsage } from '../../model/objects/behaviour.ts';
import { idOf, isKind, podTemplateOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { formatAmount } from '../../model/objects/quantity.ts';
import { podRequests } from '../../model/objects/resources.ts';
import { type Taint, tolerates } from '../../model/objects/taints.ts';
import { deschedulerLoop } from '../diagnosis/descheduler-loop.ts';
import type { Property, Violation } from '../property.ts';
import { inPodSpec, inSpec } from '../site.ts';
import { describeId } from '../wording.ts';

export const noChurn: Property = {
  id: 'no-churn',
  summary: 'While the outside world stands still, the cluster comes to rest.',
  explanation:
    'Judged in a fair run with no new faults, first while what is broken stays broken and again once it is healed. ' +
    'A loop counts only if it still repeats after every pending timer has fired and no bounded counter advances. ' +
    "Loops that Kubernetes slows down and cleans up after (CrashLoopBackOff, a DaemonSet's back-off, a CronJob) are rest. " +
    'Ties between nodes are held fixed, so a loop through the scheduler lasts only while that node scores highest. ' +
    "A user's controller also loops when its writes differ only in a time or a counter, or when it repeats a request " +
    'without a pause. What its timers of a second or more bring about is rest.',
  remedy: 'Keep new pods from the node that fails or deletes them, or stop what does so.',
  on: {
    'controller-spun': ({ subject, times }) => ({
      cause: `repeated:${subject.replace(/\/.*/, '')}`,
      message: `The controller sends "${subject}" ${times} times with no pause and no end in sight.`,
      remedy: 'Wait for an event or a timer before trying again, and look for what exists before creating another.',
      involved: [],
    }),
  },
};

export interface Loop {
  /** The workload that replaces pods, or the object that is rewritten. */
  readonly subject: ApiObject;
  /** The last pod that it lost, and who ended it. Absent for a rewritten object. */
  lost?: { readonly pod: Pod; readonly actor: string };
  readonly writers: Set<string>;
  /** The steps of its first lap. */
  readonly lap: readonly [from: number, to: number];
  /** Laps since anything outside the loops last changed a pod. */
  quietLaps: number;
}

type Advice = Pick<Violation, 'remedy' | 'site'>;

function tolerationAdvice(pod: Pod, taints: readonly Taint[]): Advice | undefined {
  for (const taint of taints.filter(({ key }) => key.endsWith('-pressure'))) {
    const index = pod.spec.tolerations?.findIndex((each) => tolerates(each, taint)) ?? -1;
    const toleration = pod.spec.tolerations?.[index];
    if (!toleration) continue;
    const effect = toleration.effect ? `, effect: ${toleration.effect}` : '';
    const named = toleration.key
      ? `the toleration for ${toleration.key}`
      : `the blanket toleration {operator: Exists${effect}}`;
    return {
      remedy: `Remove ${named}, or narrow it to the taints that the pod needs: it lets the scheduler ignore ${taint.key}, which the kubelet does not.`,
      site: inPodSpec('tolerations', index),
    };
  }
  return undefined;
}

function overuseAdvice(pod: Pod): Advice | undefined {
  const used = statedUsage(pod, 'memory') ?? 0;
  if (pod.status?.reason !== 'Evicted' || used <= (podRequests(pod.spec).memory ?? 0)) return undefined;
  return {
    remedy: `Request the ${formatAmount('memory', used)} of memory that each pod uses, and add nodes if they then lack room: the scheduler counts requests, the kubelet use.`,
    site: inPodSpec('containers', 0, 'resources'),
  };
}

/** Why the next pod meets the same fate, and how to keep it from that. */
function routeOf(world: World, subject: ApiObject, pod: Pod, node: string): Advice & { route: string } {
  if (podTemplateOf(subject)?.spec.nodeName !== undefined) {
    return {
      route: `nodeName sends the next to ${node} again`,
      remedy:
        'Replace spec.nodeName with a nodeSelector on kubernetes.io/hostname: the scheduler then keeps the pod Pending while the node cannot take it.',
      site: inPodSpec('nodeName'),
    };
  }
  if (isKind(subject, 'DaemonSet')) {
    const surges = Boolean(subject.spec.updateStrategy.rollingUpdate?.maxSurge);
    return {
      route: `it is made again for ${node}${surges ? ', with no back-off because of maxSurge' : ''}`,
      remedy: surges
        ? 'Set maxSurge to 0, which brings the back-off for failed pods back, or give the pods priorityClassName system-node-critical, which the kubelet admits under pressure.'
        : undefined,
      site: surges ? inSpec('updateStrategy', 'rollingUpdate', 'maxSurge') : undefined,
    };
  }
  return {
    route: `the scheduler picks ${node} again for as long as it scores highest`,
    ...overuseAdvice(pod),
    ...tolerationAdvice(pod, getObject(world.store, 'Node', node)?.spec?.taints ?? []),
  };
}

function replacementLoop(world: World, { subject }: Loop, { pod, actor }: NonNullable<Loop['lost']>): Violation {
  const node = pod.spec.nodeName;
  const reason = pod.status?.reason ?? pod.status?.phase;
  const byKubelet = actor.startsWith('kubelet');
  const detail = pod.status?.message ? ` (${pod.status.message.trim().replace(/\.$/, '')})` : '';
  const descheduled = actor === DESCHEDULER ? deschedulerLoop(world, pod) : undefined;
  const fate = byKubelet
    ? `the kubelet on ${node} fails each one as ${reason}${detail}`
    : (descheduled?.fate ?? `the ${actor} deletes each one`);
  const next = node === undefined ? undefined : routeOf(world, subject, pod, node);
  return {
    cause: byKubelet ? `failed:${reason}` : `deleted:${actor}`,
    message: `${describeId(idOf(subject))} replaces pods without end: ${fate}${next ? `, and ${next.route}` : ''}.`,
    remedy: descheduled?.remedy ?? next?.remedy,
    site: descheduled?.site ?? next?.site,
    object: idOf(subject),
    involved: [idOf(subject), ...(node === undefined ? [] : [`Node/${node}`])],
  };
}

/** The violations for confirmed loops. Replacing pods rewrites other objects too, which is then no finding of its own. */
export function churnViolations(world: World, loops: readonly Loop[]): { violation: Violation; loop: Loop }[] {
  const replacing = loops.flatMap((loop) =>
    loop.lost ? { loop, violation: replacementLoop(world, loop, loop.lost) } : [],
  );
  if (replacing.length > 0) return replacing;
  return loops.map((loop) => ({
    loop,
    violation: {
      cause: `rewritten:${loop.subject.kind}`,
      message: `${describeId(idOf(loop.subject))} is written without end by ${[...loop.writers].join(' and ')}, and keeps returning to the same state${loop.writers.has(USER_CONTROLLER) ? ', times and counters aside' : ''}.`,
      remedy: 'Write only when something differs, and give each field a single owner.',
      object: workloadIdOf(world.store, loop.subject),
      involved: [idOf(loop.subject)],
    },
  }));
}
