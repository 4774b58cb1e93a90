// Defects that were written, with their scenarios, after the search had been tuned and before it was run on any of them.
// They measure how general it is, so tune nothing against them.
import type { Defect } from './defect.ts';

export const defectsAfterTuning: readonly Defect[] = [
  {
    id: 'claim-protection-trusts-cache',
    summary: 'A deleted claim loses its protection while a pod uses it.',
    explanation:
      "The controller looked for a claim's users only in its pod cache, which may not yet show a pod that has been " +
      'scheduled. Since 2019 it asks the API server too before it removes the finalizer.',
    breaks: 'storage-protected',
    report: 'https://github.com/kubernetes/kubernetes/pull/80492',
    policies: { storageProtection: { confirmsUnused: false } },
  },
  {
    id: 'daemonset-awaits-skipped-pods',
    summary: 'After a failed create, a DaemonSet waits for pods that it never asked for.',
    explanation:
      'The controller expects all its new pods, creates them in growing batches, and stops at a failure. Until 2019 it ' +
      'went on expecting those that it had skipped. Nothing is queued when the expectations expire, so the nodes go ' +
      'without their pods until its next event or the resync.',
    breaks: 'no-lost-wakeup',
    report: 'https://github.com/kubernetes/kubernetes/pull/74856',
    policies: { daemonSet: { forgetsSkippedCreates: false } },
  },
  {
    id: 'restart-forgets-attachment',
    summary: 'A controller manager that restarts in the middle of an attach or detach leaves the volume on that node.',
    explanation:
      "A new attach-detach controller learnt what is attached only from the Nodes' status, which lists a volume after " +
      'it is attached and drops it before it is detached. If the pod has left by then, nothing detaches the volume. ' +
      'The fix reads the VolumeAttachments too.',
    breaks: 'volume-attached-once',
    report: 'https://github.com/kubernetes/kubernetes/pull/96617',
    policies: { attachDetach: { recoversUnreported: false } },
  },
  {
    id: 'kubelet-ignores-status-drift',
    summary: "What if the kubelet reported a pod's status only when its containers change?",
    explanation:
      'The kubelet is not the only writer of that status. The node lifecycle controller marks the pods of a silent node ' +
      'unready, and may do so just after the node is back. Unless the kubelet compares what its watch shows with what ' +
      'it knows, a healthy pod then stays unready.',
    breaks: 'replicas-converge',
    // It takes a node that returns between its being marked Unknown and its pods' being marked, and a Node watch that lags.
    missed: true,
    policies: { kubelet: { reconcilesStatus: false } },
  },
  {
    id: 'balancer-before-finalizer',
    summary: 'What if a Service got its finalizer only once its load balancer had been made?',
    explanation:
      'There seems to be nothing to protect before then. But a Service that is deleted between the two goes at once, ' +
      'and its balancer stays in the cloud with nothing in the cluster to tell of it.',
    breaks: 'load-balancers-match-services',
    policies: { loadBalancers: { protectsBeforeCreate: false } },
  },
];
