// Upstream: pkg/registry/batch/job/strategy.go.
import type { Job } from '../../objects/batch.ts';
import { deepEqual } from '../../objects/equality.ts';
import { uidOf } from '../../objects/meta.ts';
import { fill } from '../edit.ts';
import type { Strategy } from './strategy.ts';

/** Unless the user chose the selector, a Job selects its pods by its own UID. */
function withGeneratedSelector(job: Job): Job {
  const { spec, metadata } = job;
  if (spec.manualSelector) return job;
  const uid = uidOf(job);
  const given = spec.template.metadata?.labels;
  const labels = fill(given ?? {}, {
    'batch.kubernetes.io/controller-uid': uid,
    'batch.kubernetes.io/job-name': metadata.name,
    'controller-uid': uid,
    'job-name': metadata.name,
  });
  const matchLabels = fill(spec.selector?.matchLabels ?? {}, { 'batch.kubernetes.io/controller-uid': uid });
  return {
    ...job,
    // A Job without labels has its template's: upstream shares the one map, so the new labels show in both.
    metadata: metadata.labels === given ? { ...metadata, labels } : metadata,
    spec: {
      ...spec,
      selector: { ...spec.selector, matchLabels },
      template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
    },
  };
}

export const jobStrategy: Strategy<Job> = {
  initialStatus: () => ({}),
  prepareForCreate: withGeneratedSelector,
  isNewGeneration: (next, previous) => !deepEqual(next.spec, previous.spec),
  orphansByDefault: true,
};
