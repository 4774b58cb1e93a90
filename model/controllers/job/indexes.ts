// Indexed Jobs: completion indexes, their own failure limits, and the success policy.
// Upstream: pkg/controller/job/indexed_job_utils.go and success_policy.go.
import { COMPLETION_INDEX, type Job } from '../../objects/batch.ts';
import { memoize } from '../../objects/memo.ts';
import type { Container, Pod, PodSpec } from '../../objects/pod.ts';
import { finishedAt, hasFailed, isIgnored, judgeFailure } from './failures.ts';

const FAILURE_COUNT = 'batch.kubernetes.io/job-index-failure-count';
const IGNORED_COUNT = 'batch.kubernetes.io/job-index-ignored-failure-count';
const LONGEST_PREFIX = 58;

export const isIndexed = (job: Job): boolean => job.spec.completionMode === 'Indexed';

function numberIn(pod: Pod | undefined, annotation: string): number | undefined {
  const text = pod?.metadata.annotations?.[annotation];
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}

/** Undefined for a pod without an index, or with one beyond the Job's completions. */
export function indexOf(pod: Pod, job: Job): number | undefined {
  const index = numberIn(pod, COMPLETION_INDEX);
  return index !== undefined && index < (job.spec.completions ?? 0) ? index : undefined;
}

export function indexesOf(pods: readonly Pod[], job: Job): number[] {
  return pods.flatMap((pod) => indexOf(pod, job) ?? []);
}

/** Reads `0,2-4`. */
export function parseIndexes(text: string | undefined, job: Job): number[] {
  const indexes: number[] = [];
  for (const range of text ? text.split(',') : []) {
    const [first = NaN, last = first] = range.split('-').map(Number);
    for (let index = first; index <= last && index < (job.spec.completions ?? 0); index++) indexes.push(index);
  }
  return indexes;
}

/** Three or more in a row make a range. */
export function formatIndexes(indexes: ReadonlySet<number>): string {
  const parts: string[] = [];
  for (const first of [...indexes].filter((index) => !indexes.has(index - 1)).sort((a, b) => a - b)) {
    let last = first;
    while (indexes.has(last + 1)) last++;
    parts.push(last === first ? `${first}` : `${first}${last === first + 1 ? ',' : '-'}${last}`);
  }
  return parts.join(',');
}

/** How many pods of its index failed before this one, ignored failures included. */
export function earlierFailures(pod: Pod): number {
  return (numberIn(pod, FAILURE_COUNT) ?? 0) + (numberIn(pod, IGNORED_COUNT) ?? 0);
}

export function failsItsIndex(pod: Pod, job: Job): boolean {
  if (!hasFailed(pod, job)) return false;
  const { action } = judgeFailure(pod, job);
  const exhausted = (numberIn(pod, FAILURE_COUNT) ?? 0) >= (job.spec.backoffLimitPerIndex ?? Infinity);
  return action === 'FailIndex' || (action !== 'Ignore' && exhausted);
}

/** The last failed pod of each index that is not `taken`. It holds the count, so it stays until it has a successor. */
export function lastFailures(failed: readonly Pod[], job: Job, taken: ReadonlySet<number>): Map<number, Pod> {
  const last = new Map<number, Pod>();
  for (const pod of failed) {
    const index = indexOf(pod, job);
    if (index === undefined || taken.has(index)) continue;
    const rival = last.get(index);
    if (!rival || (earlierFailures(rival) <= earlierFailures(pod) && finishedAt(rival) <= finishedAt(pod))) {
      last.set(index, pod);
    }
  }
  return last;
}

/** The position of the first rule of the success policy that is met, or -1. */
export function metSuccessRule(job: Job, succeeded: ReadonlySet<number>): number {
  if (succeeded.size === 0) return -1;
  return (job.spec.successPolicy?.rules ?? []).findIndex(({ succeededIndexes, succeededCount = Infinity }) => {
    if (succeededIndexes === undefined) return succeeded.size >= succeededCount;
    const wanted = parseIndexes(succeededIndexes, job);
    const met = wanted.filter((index) => succeeded.has(index)).length;
    return wanted.length > 0 && met >= Math.min(wanted.length, succeededCount);
  });
}

const INDEX_VARIABLE = {
  name: 'JOB_COMPLETION_INDEX',
  valueFrom: { fieldRef: { fieldPath: `metadata.labels['${COMPLETION_INDEX}']` } },
};

function withVariable(container: Container): Container {
  const { env = [] } = container;
  return env.some(({ name }) => name === INDEX_VARIABLE.name)
    ? container
    : { ...container, env: [...env, INDEX_VARIABLE] };
}

const withVariables = memoize((spec: PodSpec): PodSpec => ({
  ...spec,
  containers: spec.containers.map(withVariable),
  initContainers: spec.initContainers?.map(withVariable),
}));

function failureCounts(job: Job, replaced: Pod | undefined): Record<string, string> {
  if (job.spec.backoffLimitPerIndex === undefined) return {};
  const wasIgnored = replaced && isIgnored(replaced, job);
  const counted = (numberIn(replaced, FAILURE_COUNT) ?? 0) + Number(wasIgnored === false);
  const ignored = (numberIn(replaced, IGNORED_COUNT) ?? 0) + Number(wasIgnored === true);
  return { [FAILURE_COUNT]: String(counted), ...(ignored > 0 && { [IGNORED_COUNT]: String(ignored) }) };
}

export function withIndex(pod: Pod, job: Job, index: number, replaced: Pod | undefined, labelled: boolean): Pod {
  const suffix = `-${index}-`;
  const metadata = {
    ...pod.metadata,
    generateName: job.metadata.name.slice(0, LONGEST_PREFIX - suffix.length) + suffix,
    labels: labelled ? { ...pod.metadata.labels, [COMPLETION_INDEX]: String(index) } : pod.metadata.labels,
    annotations: { ...pod.metadata.annotations, [COMPLETION_INDEX]: String(index), ...failureCounts(job, replaced) },
  };
  return { ...pod, metadata, spec: { ...withVariables(pod.spec), hostname: `${job.metadata.name}-${index}` } };
}
