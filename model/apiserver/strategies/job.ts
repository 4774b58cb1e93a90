// Upstream: pkg/registry/batch/job/strategy.go.
import type { Job } from '../../objects/batch.ts';
import { deepEqual } from '../../objects/equality.ts';
import { uidOf } from '../../objects/meta.ts';
import { fill } from '../edit.ts';
import type { ApiServer } from '../server.ts';
import type { Strategy } from './strategy.ts';

/** Unless the user chose the selector, a Job selects its pods by its own UID. Without labels it takes its template's. */
function withGeneratedSelector(job: Job, { config }: ApiServer, hasOwnLabels: boolean): Job {
  const { spec, metadata } = job;
  if (spec.manualSelector) return job;
  const given = spec.template.metadata?.labels;

  const uid = uidOf(job);
  const prefixes = config.policies.apiServer.jobLabelPrefixes;
  const labels = prefixes.reduce(
    (known, prefix) => fill(known, { [`${prefix}controller-uid`]: uid, [`${prefix}job-name`]: metadata.name }),
    given ?? {},
  );
  const matchLabels = fill(spec.selector?.matchLabels ?? {}, { [`${prefixes[0]}controller-uid`]: uid });
  return {
    ...job,
    // Upstream's default is the template's own map, so it gains what the template gains.
    metadata: hasOwnLabels ? metadata : { ...metadata, labels },
    spec: {
      ...spec,
      selector: { ...spec.selector, matchLabels },
      template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
    },
  };
}

export const jobStrategy: Strategy<Job> = {
  initialStatus: () => ({}),
  prepareForCreate(defaulted, server, sent) {
    const job = withGeneratedSelector(defaulted, server, Object.keys(sent.metadata.labels ?? {}).length > 0);
    const added = server.config.policies.apiServer.jobAnnotations;
    return added
      ? { ...job, metadata: { ...job.metadata, annotations: { ...job.metadata.annotations, ...added } } }
      : job;
  },
  isNewGeneration: (next, previous) => !deepEqual(next.spec, previous.spec),
};
