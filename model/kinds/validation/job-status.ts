// What a Job's status must keep to, whoever manages the Job. Upstream: `validateJobStatus` in pkg/apis/batch/validation.
import type { Job } from '../../objects/batch.ts';
import { findCondition } from '../../objects/meta.ts';
import { all, type Errors, refuse } from './errors.ts';
import { countIndexes } from './job.ts';

type Status = NonNullable<Job['status']>;

const has = (status: Status, type: string): boolean => findCondition(status.conditions, type)?.status === 'True';

function faultsOf({ completionMode, completions = 0, backoffLimitPerIndex }: Job['spec'], status: Status): Errors {
  const { active = 0, ready = 0, terminating, completedIndexes, failedIndexes, startTime, completionTime } = status;
  const { succeeded = [], failed = [] } = status.uncountedTerminatedPods ?? {};
  const isComplete = has(status, 'Complete');
  const isFinished = isComplete || has(status, 'Failed');
  const areIndexes = (text = ''): boolean => countIndexes(text, completions) !== undefined;
  return all(
    refuse(ready > active, 'ready', 'cannot be greater than active'),
    refuse(
      !!completedIndexes && (completionMode !== 'Indexed' || !areIndexes(completedIndexes)),
      'completedIndexes',
      'must be the ascending indexes of an Indexed Job',
    ),
    refuse(
      failedIndexes !== undefined && (backoffLimitPerIndex === undefined || !areIndexes(failedIndexes)),
      'failedIndexes',
      'must be the ascending indexes of a Job with backoffLimitPerIndex',
    ),
    refuse(isComplete !== !!completionTime, 'completionTime', 'goes with the condition Complete, and only with it'),
    refuse(
      !!startTime && !!completionTime && completionTime < startTime,
      'completionTime',
      'must not be before startTime',
    ),
    refuse(
      isComplete && (has(status, 'Failed') || has(status, 'FailureTarget')),
      'conditions',
      'cannot hold both Complete and a failure',
    ),
    refuse(
      isComplete && !has(status, 'SuccessCriteriaMet'),
      'conditions',
      'cannot hold Complete without SuccessCriteriaMet',
    ),
    refuse(
      has(status, 'Failed') && !has(status, 'FailureTarget'),
      'conditions',
      'cannot hold Failed without FailureTarget',
    ),
    refuse(isFinished && (active > 0 || !!terminating), 'active', 'must be 0 in a finished Job, as must terminating'),
    refuse(isFinished && !startTime, 'startTime', 'is required in a finished Job'),
    refuse(
      isFinished && succeeded.length + failed.length > 0,
      'uncountedTerminatedPods',
      'must be empty in a finished Job',
    ),
  );
}

/** A fault that the stored status has already is let pass. */
export function checkJobStatus({ status: next = {} }: Job, { spec, status: previous = {} }: Job): Errors {
  const known = faultsOf(spec, previous).map(({ message }) => message);
  const isElastic = spec.completionMode === 'Indexed' && spec.completions === spec.parallelism;
  const isLower = (count: 'failed' | 'succeeded'): boolean => (next[count] ?? 0) < (previous[count] ?? 0);
  return all(
    faultsOf(spec, next).filter(({ message }) => !known.includes(message)),
    refuse(isLower('failed'), 'failed', 'cannot decrease'),
    refuse(isLower('succeeded') && !isElastic, 'succeeded', 'cannot decrease'),
    refuse(
      !!previous.completionTime && next.completionTime !== previous.completionTime,
      'completionTime',
      'field is immutable',
    ),
    refuse(
      !!previous.startTime && !next.startTime && !spec.suspend,
      'startTime',
      'cannot be removed unless the Job is suspended',
    ),
    ...['Complete', 'Failed', 'FailureTarget'].map((type) =>
      refuse(has(previous, type) && !has(next, type), 'conditions', `cannot lose ${type}`),
    ),
  );
}
