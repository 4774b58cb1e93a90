// Kubelets, and the machines under them.
import { getObject } from '../../model/apiserver/store.ts';
import { USER } from '../../model/environment/world.ts';
import type { StopCause } from '../../model/kubelet/facts.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { keyOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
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
  return onPod(pod, `stops the containers of ${name}`, Weight.routine);
}

export const kubeletWording: Wording = {
  'pod-admitted': ({ pod }) => onPod(pod, `admits ${nameOf(pod)}`, Weight.routine),
  'pod-rejected': ({ pod, reason, message }) =>
    onPod(
      pod,
      `rejects ${nameOf(pod)} as ${reason}: ${withoutPeriod(message.replace(/^Pod was rejected: /, ''))}`,
      Weight.key,
    ),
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
