// Whether a Job's fate is decided, and why. Upstream: syncJob in pkg/controller/job/job_controller.go.
import type { Job } from '../../objects/batch.ts';
import { type Condition, findCondition } from '../../objects/meta.ts';
import { fromTimestamp, SECOND, toTimestamp } from '../../objects/time.ts';
import { hasFailed, hasRestartedTooOften, judgeFailure } from './failures.ts';
import { metSuccessRule } from './indexes.ts';
import type { Pass } from './pass.ts';

/** `type` is the condition that announces it. Complete or Failed follows once no pod is left running. */
export type JobResult = Readonly<{ type: 'SuccessCriteriaMet' | 'FailureTarget'; reason?: string; message?: string }>;

export const COMPLETIONS_REACHED: JobResult = {
  type: 'SuccessCriteriaMet',
  reason: 'CompletionsReached',
  message: 'Reached expected number of succeeded pods',
};

export function jobCondition(fields: Omit<Condition, 'status'>, status: Condition['status'], now: number): Condition {
  const { type, reason, message } = fields;
  return { type, status, lastProbeTime: toTimestamp(now), lastTransitionTime: toTimestamp(now), reason, message };
}

export function announcedOutcome(job: Job): JobResult | undefined {
  for (const type of ['SuccessCriteriaMet', 'FailureTarget'] as const) {
    const condition = findCondition(job.status?.conditions, type);
    if (condition?.status === 'True') return { type, reason: condition.reason, message: condition.message };
  }
  return undefined;
}

const failure = (reason: string, message: string | undefined): JobResult => ({
  type: 'FailureTarget',
  reason,
  message,
});

function indexedOutcome({ job, indexes }: Pass): JobResult | undefined {
  if (!indexes) return undefined;
  const failed = indexes.failed?.size ?? 0;
  if (failed > (job.spec.maxFailedIndexes ?? Infinity)) {
    return failure('MaxFailedIndexesExceeded', 'Job has exceeded the specified maximal number of failed indexes');
  }
  if (failed > 0 && failed + indexes.succeeded.size >= (job.spec.completions ?? 0)) {
    return failure('FailedIndexes', 'Job has failed indexes');
  }
  const rule = metSuccessRule(job, indexes.succeeded);
  if (rule < 0) return undefined;
  return { type: 'SuccessCriteriaMet', reason: 'SuccessPolicy', message: `Matched rules at index ${rule}` };
}

/** An outcome that ends the Job while pods may still be active. Sets the deadline's timer otherwise. */
export function earlyOutcome(pass: Pass): JobResult | undefined {
  const { job, pods, now } = pass;
  const { backoffLimit = 6, activeDeadlineSeconds, podFailurePolicy, suspend } = job.spec;
  const announced = announcedOutcome(job);
  if (announced) return announced;
  for (const pod of podFailurePolicy ? pods : []) {
    const verdict = hasFailed(pod, job) ? judgeFailure(pod, job) : undefined;
    if (verdict?.action === 'FailJob') return failure('PodFailurePolicy', verdict.message);
  }
  if (pass.failed > backoffLimit || hasRestartedTooOften(job, pods, backoffLimit)) {
    return failure('BackoffLimitExceeded', 'Job has reached the specified backoff limit');
  }
  if (activeDeadlineSeconds !== undefined && !suspend) {
    const left = (fromTimestamp(job.status?.startTime) || now) + activeDeadlineSeconds * SECOND - now;
    if (left <= 0) return failure('DeadlineExceeded', 'Job was active longer than specified deadline');
    pass.sync.enqueueAfter(pass.key, left);
  }
  return indexedOutcome(pass);
}
