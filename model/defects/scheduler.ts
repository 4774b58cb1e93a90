// Defects of the scheduler's cache and event handlers.
import { isTerminating } from '../objects/meta.ts';
import { SECOND } from '../objects/time.ts';
import type { Defect } from './defect.ts';

export const schedulerDefects: readonly Defect[] = [
  {
    id: 'assumed-pod-expiry',
    summary: 'The scheduler drops an assumed pod if its watch has not confirmed the bind within 30 s.',
    explanation:
      'Until 1.25 an assumption had a lifetime. When the pod watch lagged past it, the scheduler gave the room of a ' +
      'bound pod to another, and the kubelet had to reject one of the two. It takes nodes that are nearly full.',
    breaks: 'no-overcommit',
    report: 'https://github.com/kubernetes/kubernetes/issues/106361',
    policies: { scheduler: { assumedPodTtl: 30 * SECOND } },
  },
  {
    id: 'failed-bind-stays-assumed',
    summary: 'After a failed bind the scheduler retries the pod without forgetting its assumption.',
    explanation:
      'The scheduler charges a pod to a node before it sends the bind. Early releases did not take that back when the ' +
      'bind failed, so the next attempt charged the same pod a second time.',
    breaks: 'no-double-count',
    report: 'https://github.com/kubernetes/kubernetes/issues/28883',
    policies: { scheduler: { forgetsFailedBind: false } },
  },
  {
    id: 'node-delete-drops-pods',
    summary: 'When a Node is deleted, the scheduler forgets the pods that are still on it.',
    explanation:
      "Pods outlive their Node object. If the cache discards them with it and the node registers again, the node's " +
      'room looks free and is given out twice. The fix keeps a ghost entry until the last pod has gone. It takes two ' +
      'nodes that are nearly full.',
    breaks: 'no-overcommit',
    report: 'https://github.com/kubernetes/kubernetes/pull/93938',
    policies: { scheduler: { keepsPodsOfDeletedNode: false } },
  },
  {
    id: 'uid-change-as-update',
    summary: 'The scheduler takes a pod that was deleted and made again under its name for the same pod.',
    explanation:
      'An informer keys pods by name, so a delete and a create during a watch gap arrive as one update. The cache keys ' +
      'them by UID and refuses it: the old pod stays charged for good, and the new one never is. It takes a name that ' +
      "is used again, as a StatefulSet's or a bare Pod's is and a Deployment's is not.",
    breaks: 'no-lost-delete',
    report: 'https://github.com/kubernetes/kubernetes/issues/85726',
    open: true,
    policies: { scheduler: { splitsChangedUid: false } },
  },
  {
    id: 'tombstone-ignored',
    summary: "The scheduler's pod handler ignores a deletion that it learns of from a relist.",
    explanation:
      'A pod that went while the watch was down reaches the handler wrapped in DeletedFinalStateUnknown. A handler ' +
      'that expects a plain pod returns at once, and its own bookkeeping keeps the pod for good.',
    breaks: 'no-lost-delete',
    report: 'https://github.com/koordinator-sh/koordinator/issues/2910',
    policies: { scheduler: { unwrapsTombstones: false } },
  },
  {
    id: 'assumed-pod-outlives-tombstone',
    summary: 'The scheduler keeps the room of an assumed pod that was deleted during a watch gap.',
    explanation:
      'A tombstone carries the last state that the informer knew. If the watch broke before it showed the bind, that ' +
      'is a pod without a node, which until 1.23 was taken out of the queue alone. Pods that would fit then stay ' +
      'Pending. The fix offers this as the likely cause of an incident. In those releases the assumption would have ' +
      'expired in the end; here, as in 1.34, it does not.',
    breaks: 'schedulable-pods-get-scheduled',
    report: 'https://github.com/kubernetes/kubernetes/pull/106102',
    policies: { scheduler: { distrustsTombstones: false } },
  },
  {
    id: 'unfiltered-pod-watch',
    summary: 'What if the scheduler watched all pods, and released one only when it is deleted?',
    explanation:
      'The scheduler has no code for finished pods. Its watch leaves out the phases Succeeded and Failed, so a pod that ' +
      'ends arrives as a delete. Without that selector, Evicted and completed pods would hold their room until someone ' +
      'removed them.',
    breaks: 'terminal-pods-released',
    policies: { scheduler: { podFilter: undefined } },
  },
  {
    id: 'release-on-deletion-timestamp',
    summary: 'What if the scheduler released a pod as soon as it is Terminating?',
    explanation:
      "A Terminating pod's containers run on through its grace period, and its kubelet still counts them. A scheduler " +
      'that gave the room away at once would bind pods that the kubelet then rejects.',
    breaks: 'terminating-pods-held',
    policies: { scheduler: { occupiesNode: (pod) => !isTerminating(pod) } },
  },
];
