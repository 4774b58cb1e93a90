// Kubelets, and the machines under them.
import { plainRejection } from '../../invariants/diagnosis/kubelet-refusals.ts';
import { getObject } from '../../model/apiserver/store.ts';
import type { FactOf } from '../../model/client/facts.ts';
import { USER } from '../../model/environment/world.ts';
import type { StopCause } from '../../model/kubelet/facts.ts';
import { ExitCode } from '../../model/objects/behaviour.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { keyOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { formatDuration } from '../../model/objects/time.ts';
import { nameOf, type Remark, Weight, withoutPeriod, type Wording } from './remark.ts';

function onPod(pod: Pod, text: string, weight: Weight): Remark {
  return { text, weight, about: [idOf(pod)] };
}

function onNode(node: string, text: string, weight: Weight = Weight.key): Remark {
  return { text, weight, about: [`Node/${node}`] };
}

/** The other causes have a fact of their own. */
function stopped(pod: Pod, cause: StopCause, exitCode: number): Remark {
  const name = nameOf(pod);
  if (cause === 'crashed') return onPod(pod, `the containers of ${name} crash (exit code ${exitCode})`, Weight.key);
  if (cause === 'exited') return onPod(pod, `sees ${name} exit with code ${exitCode}`, Weight.minor);
  if (cause === 'deadline') return onPod(pod, `stops ${name}, which is past its activeDeadlineSeconds`, Weight.key);
  if (cause === 'rejected') return onPod(pod, `kills the running containers of ${name}`, Weight.key);
  if (cause === 'removed') return onPod(pod, `stops ${name}, which the API no longer shows as live`, Weight.notable);
  if (exitCode === 0 && ['evicted', 'preempted', 'shutdown'].includes(cause))
    return onPod(pod, `sees ${name} exit with code 0, so it ends as Succeeded`, Weight.notable);
  return onPod(pod, `stops the containers of ${name}`, Weight.routine);
}

const containerOf = ({ pod, container }: { pod: Pod; container: string }): string =>
  `container ${container} of ${nameOf(pod)}`;

function stopping(fact: FactOf<'container-stopping'>): Remark | undefined {
  const { pod, cause, grace, hook = 0, takes, exitCode } = fact;
  const subject = containerOf(fact);
  if (cause === 'livenessProbe' || cause === 'startupProbe')
    return onPod(pod, `kills ${subject}, which fails its ${cause}`, Weight.key);
  if (cause === 'changed') return onPod(pod, `stops ${subject} to start it with its new spec`, Weight.notable);
  if (hook > grace && cause === 'deleted') {
    const text = `gives ${subject} ${formatDuration(grace)} to stop, and its preStop hook takes ${formatDuration(hook)}`;
    return onPod(pod, text, Weight.key);
  }
  if (takes === 0) return undefined;
  const end = exitCode === ExitCode.killed ? 'until it is killed' : 'to exit';
  const why = hook > 0 ? `runs the preStop hook of ${subject}` : `sends SIGTERM to ${subject}`;
  return onPod(pod, `${why}, which takes ${formatDuration(takes)} ${end}`, Weight.notable);
}

export const kubeletWording: Wording = {
  'pod-admitted': ({ pod }) => onPod(pod, `admits ${nameOf(pod)}`, Weight.routine),
  'pod-rejected': ({ pod, reason, message }) =>
    onPod(pod, `rejects ${nameOf(pod)} as ${reason}: ${plainRejection(message)}`, Weight.key),
  'container-waiting': (fact) =>
    onPod(fact.pod, `cannot start ${containerOf(fact)} (${fact.reason}): ${fact.message}`, Weight.key),
  'container-stopping': stopping,
  'container-exited': (fact) =>
    fact.cause === 'out-of-memory'
      ? onPod(fact.pod, `sees ${containerOf(fact)} killed at its memory limit (OOMKilled)`, Weight.key)
      : undefined,
  'pod-over-limit': ({ pod, message }) =>
    onPod(pod, `evicts ${nameOf(pod)}: ${withoutPeriod(message.trim())}`, Weight.key),
  'machine-shutdown': ({ node }, { action }) =>
    onNode(node, `${node} begins to shut down`, action.verb === 'do' ? Weight.routine : Weight.key),
  'pod-started'({ pod, restarts }, { world }) {
    if (restarts > 0) return onPod(pod, `starts ${nameOf(pod)} again (restart ${restarts})`, Weight.minor);
    const stored = getObject(world.store, 'Pod', keyOf(pod));
    if (stored?.metadata.uid === pod.metadata.uid) return onPod(pod, `starts ${nameOf(pod)}`, Weight.routine);
    return onPod(pod, `starts ${stored ? 'the old ' : ''}${nameOf(pod)}, which has left the store`, Weight.notable);
  },
  'pod-stopped': ({ pod, cause, exitCode }) => stopped(pod, cause, exitCode),
  'pod-evicted': ({ pod, pressure }) => onPod(pod, `evicts ${nameOf(pod)} to relieve ${pressure} pressure`, Weight.key),
  'pod-displaced': ({ pod, by }) =>
    onPod(pod, `stops ${nameOf(pod)} to make room for the critical pod ${nameOf(by)}`, Weight.key),
  'pressure-noticed': ({ node, pressure, on }) =>
    onNode(node, on ? `notices the ${pressure} pressure` : `finds the ${pressure} pressure over`, Weight.routine),
  'machine-pressure': ({ node, pressure, on }) => {
    const resource = pressure === 'pid' ? 'process ids' : pressure;
    return onNode(node, on ? `${node} runs short of ${resource}` : `${node} has enough ${resource} again`);
  },
  'machine-power': ({ node, on }, { action }) =>
    action.actor === USER
      ? onNode(node, `powers ${node} ${on ? 'on' : 'off'}`, action.verb === 'do' ? Weight.routine : Weight.key)
      : onNode(node, on ? `${node} is powered on again` : `${node} loses power`),
  'machine-partition': ({ node, on }) =>
    onNode(node, on ? `${node} is cut off from the API server, and runs on` : `${node} reaches the API server again`),
};
