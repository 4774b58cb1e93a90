// Defects of the kubelet's admission, its reports and its final delete.
import type { Defect } from './defect.ts';

export const kubeletDefects: readonly Defect[] = [
  {
    id: 'terminal-phase-before-teardown',
    summary: 'The kubelet reports a pod as Succeeded while its own admission still counts it.',
    explanation:
      'In 1.22 the kubelet published the phase first, and began the teardown when its own watch showed that phase. ' +
      'The scheduler gives the room away at once, so the next pod can arrive before the teardown ends, and fails ' +
      'with OutOfcpu. It takes short pods on a node that is nearly full.',
    breaks: 'scheduled-pods-are-admitted',
    report: 'https://github.com/kubernetes/kubernetes/issues/106884',
    policies: { kubelet: { tearsDownFirst: false } },
  },
  {
    id: 'restart-counts-finished-pods',
    summary: 'A kubelet that restarts counts finished pods, and so kills running ones.',
    explanation:
      'A new kubelet process admits every pod again, oldest first. In 1.22 it counted each as active until its worker ' +
      'had run once, so Succeeded pods used up the room, and a younger pod that was running failed with OutOfcpu.',
    breaks: 'restart-keeps-running-pods',
    report: 'https://github.com/kubernetes/kubernetes/issues/105523',
    policies: { kubelet: { recognisesFinished: false } },
  },
  {
    id: 'kubelet-deletes-by-name',
    summary: "The kubelet's final delete removes a new pod that has taken the old one's name.",
    explanation:
      'When a Terminating pod has stopped, its kubelet deletes it with no grace period. Until 2016 that request named ' +
      'no UID, so if the pod had gone meanwhile and been made again, the new one was removed at once.',
    breaks: 'deletes-hit-intended-uid',
    report: 'https://github.com/kubernetes/kubernetes/pull/25224',
    policies: { kubelet: { deleteOptions: () => ({ gracePeriodSeconds: 0 }) } },
  },
  {
    id: 'kubelet-ignores-status-drift',
    summary: "What if the kubelet reported a pod's status only when its containers change?",
    explanation:
      'The kubelet is not the only writer of that status. The node lifecycle controller marks the pods of a silent node ' +
      'unready, and may do so just after the node is back. Unless the kubelet compares what its watch shows with what ' +
      'it knows, a healthy pod then stays unready.',
    breaks: 'replicas-converge',
    policies: { kubelet: { reconcilesStatus: false } },
  },
];
