// What the workloads that keep pods running share. Upstream: apps/validation, and core/validation for ReplicationController.
import type { ReplicaSet } from '../../objects/apps.ts';
import type { IntOrString } from '../../objects/meta.ts';
import type { PodTemplate } from '../../objects/pod.ts';
import { type LabelSelector, matchesSelector } from '../../objects/selectors.ts';
import { all, at, cached, type Errors, fail, inRange, NONE, quote, refuse, required } from './errors.ts';
import { immutable } from './immutable.ts';
import { checkSelector } from './metadata.ts';
import { checkTemplate } from './pod.ts';

export function checkSelects(selector: LabelSelector | undefined, template: PodTemplate | undefined): Errors {
  if (!selector) return at('selector', required(selector));
  const errors = checkSelector(selector);
  if (errors.length > 0) return at('selector', errors);
  if (!selector.matchExpressions?.length && Object.keys(selector.matchLabels ?? {}).length === 0)
    return at('selector', fail('must not be empty'));
  const labels = template?.metadata?.labels;
  if (!template || matchesSelector(selector, labels)) return NONE;
  return at('template.metadata.labels', fail(`the selector does not match the labels ${quote(labels ?? {})}`));
}

export function checkLongRunning(template: PodTemplate | undefined, claimTemplates?: readonly string[]): Errors {
  const errors = checkTemplate(template, claimTemplates);
  if (!template || errors.length > 0) return errors;
  const { restartPolicy, activeDeadlineSeconds } = template.spec;
  return all(
    refuse(
      !!restartPolicy && restartPolicy !== 'Always',
      'spec.restartPolicy',
      'must be Always; use a Job to run once',
    ),
    refuse(activeDeadlineSeconds !== undefined, 'spec.activeDeadlineSeconds', 'may be set only in a Job or a Pod'),
  );
}

const checkSharedTemplate = cached((template: PodTemplate) => checkLongRunning(template));

export function checkWorkload({ selector, template, minReadySeconds }: Omit<ReplicaSet['spec'], 'replicas'>): Errors {
  return all(
    checkSelects(selector, template),
    at('template', template ? checkSharedTemplate(template) : required(template)),
    at('minReadySeconds', inRange(minReadySeconds, 0)),
  );
}

export function checkReplicaSet(spec: ReplicaSet['spec']): Errors {
  return all(at('replicas', inRange(spec.replicas, 0)), checkWorkload(spec));
}

export function isZero(value: IntOrString | undefined): boolean {
  return value !== undefined && Number.parseInt(String(value), 10) === 0;
}

export function keepsSelector<Spec extends { selector: unknown }>(next: Spec, previous: Spec): Errors {
  return next.selector === previous.selector ? NONE : immutable('ReplicaSetSpec', next, previous, 'selector');
}
