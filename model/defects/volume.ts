import type { Defect } from './defect.ts';

export const volumeDefects: readonly Defect[] = [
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
];
