// Defects of the Job and CronJob controllers.
import { Retry } from '../client/sync.ts';
import { isTracked } from '../controllers/job/pass.ts';
import type { Defect } from './defect.ts';

export const jobDefects: readonly Defect[] = [
  {
    id: 'job-counts-pod-twice',
    summary: 'A Job counts a finished pod a second time.',
    explanation:
      'The controller notes a finished pod in the status, removes its finalizer and raises the counter. If the Job ' +
      'cache then catches up and the pod cache does not, the pod seems to await counting still. The fix remembers ' +
      'which finalizers were removed.',
    breaks: 'job-completes',
    report: 'https://github.com/kubernetes/kubernetes/issues/105200',
    policies: { job: { awaitsCounting: isTracked } },
  },
  {
    id: 'job-recounts-gone-pod',
    summary:
      'A Job counts a pod again and again when the pod has left the store and its cache still shows it finished.',
    explanation:
      'The controller remembers each finalizer that it removes, but forgets one whose patch fails, even with 404. A pod ' +
      'that it deleted as surplus just after it had finished is then counted at every sync, until the cache catches up. ' +
      'Kubernetes 1.34 does this; no manifest can avoid it, so the stock model does not.',
    breaks: 'job-completes',
    open: true,
    policies: { job: { remembersGonePod: false } },
  },
  {
    id: 'job-finalizer-leak',
    summary: 'The pod of a deleted Job keeps its finalizer for ever.',
    explanation:
      "The pod's last event finds the Job still cached, and queues the Job. By the time of that sync the Job is gone, " +
      "and in 1.23 nothing else looked at its pods. The fix queues a deleted Job's pods for clean-up.",
    breaks: 'deletions-finish',
    report: 'https://github.com/kubernetes/kubernetes/pull/108752',
    policies: { job: { releasesLeftovers: false } },
  },
  {
    id: 'cronjob-forgets-job',
    summary: 'A CronJob whose status write fails never records the Job that it has started.',
    explanation:
      'The controller creates the Job and then lists it in status.active. If that write failed, every retry got ' +
      'AlreadyExists and ended there, until 2023. concurrencyPolicy goes by that list, so it does not see the Job.',
    breaks: 'status-tracks-children',
    report: 'https://github.com/kubernetes/kubernetes/pull/120649',
    policies: {
      cronJob: {
        existingJob() {
          throw new Retry();
        },
      },
    },
  },
];
