import type { Defect } from './defect.ts';

export const daemonSetAwaitsSkippedPods: Defect = {
  id: 'daemonset-awaits-skipped-pods',
  summary: 'After a failed create, a DaemonSet waits for pods that it never asked for.',
  explanation:
    'The controller expects all its new pods, creates them in growing batches, and stops at a failure. Until 2019 it ' +
    'went on expecting those that it had skipped. Nothing is queued when the expectations expire, so the nodes go ' +
    'without their pods until its next event or the resync.',
  breaks: 'no-lost-wakeup',
  report: 'https://github.com/kubernetes/kubernetes/pull/74856',
  policies: { daemonSet: { forgetsSkippedCreates: false } },
};
