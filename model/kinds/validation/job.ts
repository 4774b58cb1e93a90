// A Job's spec. Upstream: pkg/apis/batch/validation.
import type { Job, PodFailureRule } from '../../objects/batch.ts';
import type { PodTemplate } from '../../objects/pod.ts';
import {
  all,
  among,
  at,
  cached,
  each,
  type Errors,
  fail,
  inRange,
  NONE,
  nonNegative,
  oneOf,
  refuse,
  required,
  some,
} from './errors.ts';
import { immutable } from './immutable.ts';
import { qualifiedName } from './names.ts';
import { checkTemplate } from './pod.ts';
import { checkSelects } from './workloads.ts';

type JobSpec = Job['spec'];

const GENERATED_LABEL = /^(batch\.kubernetes\.io\/)?(controller-uid|job-name)$/;

function checkExitCodes(codes: PodFailureRule['onExitCodes'], { template }: JobSpec): Errors {
  if (!codes) return NONE;
  const { containerName, operator, values = [] } = codes;
  const containers = [...template.spec.containers, ...(template.spec.initContainers ?? [])];
  const known = containerName === undefined || containers.some(({ name }) => name === containerName);
  const ascending = values.every((value, index) => value > (values[index - 1] ?? -Infinity));
  return all(
    at('operator', all(required(operator), oneOf(operator, 'In', 'NotIn'))),
    refuse(!known, 'containerName', 'must name a container of the template'),
    refuse(values.length === 0 || !ascending, 'values', 'must hold exit codes in ascending order, each once'),
    refuse(operator === 'In' && values.includes(0), 'values', 'may not hold 0 with In'),
  );
}

function checkFailureRule({ action, onExitCodes, onPodConditions }: PodFailureRule, spec: JobSpec): Errors {
  return all(
    at('action', all(required(action), oneOf(action, 'FailJob', 'FailIndex', 'Ignore', 'Count'))),
    refuse(action === 'FailIndex' && spec.backoffLimitPerIndex === undefined, 'action', 'needs backoffLimitPerIndex'),
    !onExitCodes === !onPodConditions?.length ? fail('needs exactly one of onExitCodes and onPodConditions') : NONE,
    at('onExitCodes', checkExitCodes(onExitCodes, spec)),
    at(
      'onPodConditions',
      each(onPodConditions, ({ type, status }) =>
        all(at('type', qualifiedName(type)), at('status', among(status, 'True', 'False', 'Unknown'))),
      ),
    ),
  );
}

function checkFailurePolicy(spec: JobSpec): Errors {
  if (!spec.podFailurePolicy) return NONE;
  return all(
    refuse(
      spec.template.spec.restartPolicy !== 'Never',
      'template.spec.restartPolicy',
      'must be Never with a podFailurePolicy',
    ),
    refuse(
      spec.podReplacementPolicy === 'TerminatingOrFailed',
      'podReplacementPolicy',
      'must be Failed with a podFailurePolicy',
    ),
    at(
      'podFailurePolicy.rules',
      each(spec.podFailurePolicy.rules, (rule) => checkFailureRule(rule, spec)),
    ),
  );
}

/** How many indexes a text such as `1,3-5` names. Undefined unless they ascend, and stay below `completions`. */
export function countIndexes(text: string, completions: number): number | undefined {
  let count = 0;
  let last = -1;
  for (const range of text ? text.split(',') : []) {
    const [, from, to] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
    const [first, end] = [Number(from), Number(to ?? from)];
    if (!(first > last && end < completions) || (to !== undefined && end <= first)) return undefined;
    count += end - first + 1;
    last = end;
  }
  return count;
}

const MOST_INDEXES = 100_000;

function checkIndexed(spec: JobSpec): Errors {
  const { completions, maxFailedIndexes, backoffLimitPerIndex, successPolicy } = spec;
  if (completions === undefined) return at('completions', fail('is required when completionMode is Indexed'));
  const checkSuccess = ({
    succeededIndexes,
    succeededCount,
  }: Readonly<{ succeededIndexes?: string; succeededCount?: number }>): Errors => {
    if ((succeededIndexes ?? succeededCount) === undefined) return fail('needs succeededIndexes or succeededCount');
    const most = succeededIndexes === undefined ? completions : countIndexes(succeededIndexes, completions);
    if (most === undefined)
      return at('succeededIndexes', fail('must be ascending indexes below completions, as in 1,3-5'));
    return at('succeededCount', inRange(succeededCount, 0, most));
  };
  return all(
    at('parallelism', inRange(spec.parallelism, 0, MOST_INDEXES)),
    at('backoffLimitPerIndex', inRange(backoffLimitPerIndex, 0)),
    at('maxFailedIndexes', inRange(maxFailedIndexes, 0, Math.min(completions, MOST_INDEXES))),
    refuse(
      maxFailedIndexes !== undefined && backoffLimitPerIndex === undefined,
      'maxFailedIndexes',
      'needs backoffLimitPerIndex',
    ),
    refuse(
      completions > MOST_INDEXES && backoffLimitPerIndex !== undefined && maxFailedIndexes === undefined,
      'maxFailedIndexes',
      `is required with backoffLimitPerIndex and more than ${MOST_INDEXES} completions`,
    ),
    successPolicy
      ? at('successPolicy.rules', all(some(successPolicy.rules), each(successPolicy.rules, checkSuccess)))
      : NONE,
  );
}

function checkIndexing(spec: JobSpec): Errors {
  if (spec.completionMode === 'Indexed') return checkIndexed(spec);
  return all(
    at('completionMode', oneOf(spec.completionMode, 'NonIndexed', 'Indexed')),
    ...(['backoffLimitPerIndex', 'maxFailedIndexes', 'successPolicy'] as const).map((field) =>
      refuse(spec[field] !== undefined, field, 'needs completionMode: Indexed'),
    ),
  );
}

export const checkJobSpec = cached((spec: JobSpec) => {
  const errors = at('template', checkTemplate(spec.template));
  if (errors.length > 0) return errors;
  const { restartPolicy = 'Always' } = spec.template.spec;
  return all(
    nonNegative(spec, 'parallelism', 'completions', 'activeDeadlineSeconds', 'backoffLimit', 'ttlSecondsAfterFinished'),
    refuse(restartPolicy === 'Always', 'template.spec.restartPolicy', 'must be OnFailure or Never in a Job'),
    at('podReplacementPolicy', oneOf(spec.podReplacementPolicy, 'TerminatingOrFailed', 'Failed')),
    checkIndexing(spec),
    checkFailurePolicy(spec),
  );
});

/** Holds both before and after the server has generated the selector. */
export function checkJob(spec: JobSpec): Errors {
  const { matchLabels = {}, matchExpressions = [] } = spec.selector ?? {};
  const keys = [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
  const handWritten = keys.some((key) => !GENERATED_LABEL.test(key));
  return all(
    checkJobSpec(spec),
    spec.manualSelector
      ? checkSelects(spec.selector, spec.template)
      : refuse(handWritten, 'selector', 'is generated by the server; remove it, or set manualSelector: true'),
  );
}

/** The name becomes a label's value, and with an index a host name. */
export function checkJobName({ metadata: { name = '' }, spec }: Job): Errors {
  const suffix = spec.completionMode === 'Indexed' && spec.completions ? `-${spec.completions - 1}` : '';
  const limit = 63 - suffix.length;
  return all(
    refuse(
      name.length > limit && (!spec.manualSelector || !!suffix),
      'metadata.name',
      `is longer than ${limit} characters`,
    ),
    refuse(!!suffix && name.includes('.'), 'metadata.name', "may not hold '.' in an Indexed Job"),
  );
}

function withoutScheduling({ metadata, spec }: PodTemplate): PodTemplate {
  const { nodeSelector, tolerations, schedulingGates, ...rest } = spec;
  return {
    metadata: { ...metadata, labels: undefined, annotations: undefined },
    spec: { ...rest, affinity: { ...spec.affinity, nodeAffinity: undefined } },
  };
}

export function checkJobUpdate(next: JobSpec, previous: JobSpec, { status }: Job): Errors {
  if (!next.template?.spec) return NONE;
  const elastic = next.completionMode === 'Indexed' && next.completions === next.parallelism;
  // Until a suspended Job first starts, where its pods go may still change.
  const unstarted = previous.suspend && status?.startTime === undefined;
  const comparable = ({ template }: JobSpec): Pick<JobSpec, 'template'> => ({
    template: unstarted ? withoutScheduling(template) : template,
  });
  const { labels = {} } = previous.template.metadata ?? {};
  const lost = Object.keys(labels).find(
    (key) => GENERATED_LABEL.test(key) && next.template.metadata?.labels?.[key] !== labels[key],
  );
  return all(
    refuse(!!lost && !next.manualSelector, ['template', 'metadata', 'labels', lost ?? ''], 'field is immutable'),
    immutable('JobSpec', next, previous, 'selector', 'completionMode', 'podFailurePolicy', 'managedBy'),
    immutable('JobSpec', next, previous, 'backoffLimitPerIndex', 'successPolicy'),
    elastic ? NONE : immutable('JobSpec', next, previous, 'completions'),
    immutable('JobSpec', comparable(next), comparable(previous), 'template'),
  );
}
