// The fields of the batch/v1 workloads that the model reads.
import type { Resource } from './apps.ts';
import type { Condition, ObjectMeta, Timestamp } from './meta.ts';
import type { PodTemplate } from './pod.ts';
import type { LabelSelector } from './selectors.ts';

export type PodFailureRule = Readonly<{
  action: 'FailJob' | 'FailIndex' | 'Ignore' | 'Count';
  onExitCodes?: Readonly<{ containerName?: string; operator: 'In' | 'NotIn'; values: readonly number[] }>;
  onPodConditions?: readonly Readonly<{ type: string; status?: string }>[];
}>;

export type Job = Resource<
  'Job',
  {
    template: PodTemplate;
    selector?: LabelSelector;
    manualSelector?: boolean;
    parallelism?: number;
    completions?: number;
    completionMode?: 'NonIndexed' | 'Indexed';
    backoffLimit?: number;
    backoffLimitPerIndex?: number;
    maxFailedIndexes?: number;
    successPolicy?: Readonly<{ rules?: readonly Readonly<{ succeededIndexes?: string; succeededCount?: number }>[] }>;
    activeDeadlineSeconds?: number;
    ttlSecondsAfterFinished?: number;
    suspend?: boolean;
    podReplacementPolicy?: 'TerminatingOrFailed' | 'Failed';
    podFailurePolicy?: Readonly<{ rules: readonly PodFailureRule[] }>;
    managedBy?: string;
  },
  {
    conditions: readonly Condition[];
    startTime: Timestamp;
    completionTime: Timestamp;
    active: number;
    ready: number;
    terminating: number;
    succeeded: number;
    failed: number;
    completedIndexes: string;
    failedIndexes: string;
    uncountedTerminatedPods: Readonly<{ succeeded?: readonly string[]; failed?: readonly string[] }>;
  }
>;

export type ObjectReference = Readonly<{
  apiVersion?: string;
  kind?: string;
  namespace?: string;
  name?: string;
  uid?: string;
  resourceVersion?: string;
}>;

export type CronJob = Resource<
  'CronJob',
  {
    schedule: string;
    timeZone?: string;
    concurrencyPolicy?: 'Allow' | 'Forbid' | 'Replace';
    startingDeadlineSeconds?: number;
    suspend?: boolean;
    successfulJobsHistoryLimit?: number;
    failedJobsHistoryLimit?: number;
    jobTemplate: Readonly<{ metadata?: Partial<ObjectMeta>; spec: Job['spec'] }>;
  },
  { active: readonly ObjectReference[]; lastScheduleTime: Timestamp; lastSuccessfulTime: Timestamp }
>;

/** The Job's Complete or Failed condition, once it has one. */
export function finishedCondition(job: Job): Condition | undefined {
  return job.status?.conditions?.find(
    ({ type, status }) => (type === 'Complete' || type === 'Failed') && status === 'True',
  );
}

/** Whether `spec.managedBy` leaves the Job to some other controller. */
export function isManagedElsewhere({ spec: { managedBy } }: Pick<Job, 'spec'>): boolean {
  return managedBy !== undefined && managedBy !== 'kubernetes.io/job-controller';
}

/** The annotation and label that give a pod of an Indexed Job its index. */
export const COMPLETION_INDEX = 'batch.kubernetes.io/job-completion-index';

/** The UIDs of the finished pods that a Job has noted and not yet counted. */
export function uncountedPods({ status }: Job): string[] {
  const { succeeded = [], failed = [] } = status?.uncountedTerminatedPods ?? {};
  return [...succeeded, ...failed];
}
