// Workloads that keep pods running. Upstream: apps/validation, and core/validation for ReplicationController.
import type { DaemonSet, Deployment, ReplicaSet, ReplicationController, StatefulSet } from '../../objects/apps.ts';
import type { IntOrString } from '../../objects/meta.ts';
import type { PodTemplate } from '../../objects/pod.ts';
import { type LabelSelector, matchesSelector } from '../../objects/selectors.ts';
import {
  all,
  at,
  cached,
  countOrPercent,
  each,
  type Errors,
  fail,
  inRange,
  NONE,
  nonNegative,
  oneOf,
  quote,
  refuse,
  required,
} from './errors.ts';
import { immutable, immutableExcept } from './immutable.ts';
import { checkSelector } from './metadata.ts';
import { dnsLabel } from './names.ts';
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

function checkLongRunning(template: PodTemplate | undefined, claimTemplates?: readonly string[]): Errors {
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

function checkWorkload({ selector, template, minReadySeconds }: Omit<ReplicaSet['spec'], 'replicas'>): Errors {
  return all(
    checkSelects(selector, template),
    at('template', template ? checkSharedTemplate(template) : required(template)),
    at('minReadySeconds', inRange(minReadySeconds, 0)),
  );
}

export function checkReplicaSet(spec: ReplicaSet['spec']): Errors {
  return all(at('replicas', inRange(spec.replicas, 0)), checkWorkload(spec));
}

export function checkReplicationController(spec: ReplicationController['spec']): Errors {
  return checkReplicaSet({ ...spec, selector: { matchLabels: spec.selector } });
}

function isZero(value: IntOrString | undefined): boolean {
  return value !== undefined && Number.parseInt(String(value), 10) === 0;
}

const checkDeploymentStrategy = cached(({ type, rollingUpdate }: Deployment['spec']['strategy']) => {
  if (type === 'Recreate') return refuse(!!rollingUpdate, 'rollingUpdate', 'may not be set when type is Recreate');
  const { maxSurge, maxUnavailable } = rollingUpdate ?? {};
  return all(
    at('type', oneOf(type, 'RollingUpdate', 'Recreate')),
    at('rollingUpdate.maxSurge', countOrPercent(maxSurge, Infinity)),
    at('rollingUpdate.maxUnavailable', countOrPercent(maxUnavailable)),
    refuse(
      isZero(maxSurge) && isZero(maxUnavailable),
      'rollingUpdate.maxUnavailable',
      'may not be 0 when maxSurge is 0',
    ),
  );
});

export function checkDeployment(spec: Deployment['spec']): Errors {
  const tooSoon = (spec.progressDeadlineSeconds ?? Infinity) <= (spec.minReadySeconds ?? 0);
  return all(
    checkReplicaSet(spec),
    at('strategy', checkDeploymentStrategy(spec.strategy)),
    nonNegative(spec, 'revisionHistoryLimit', 'progressDeadlineSeconds'),
    refuse(tooSoon, 'progressDeadlineSeconds', 'must be greater than minReadySeconds'),
  );
}

const checkDaemonStrategy = cached(({ type, rollingUpdate }: DaemonSet['spec']['updateStrategy']) => {
  if (type === 'OnDelete') return NONE;
  const { maxSurge = 0, maxUnavailable = 1 } = rollingUpdate ?? {};
  return all(
    at('type', oneOf(type, 'RollingUpdate', 'OnDelete')),
    at('rollingUpdate.maxSurge', countOrPercent(maxSurge)),
    at('rollingUpdate.maxUnavailable', countOrPercent(maxUnavailable)),
    refuse(
      isZero(maxSurge) === isZero(maxUnavailable),
      'rollingUpdate',
      'exactly one of maxSurge (by default 0) and maxUnavailable (by default 1) must be 0',
    ),
  );
});

export function checkDaemonSet(spec: DaemonSet['spec']): Errors {
  return all(
    checkWorkload(spec),
    at('updateStrategy', checkDaemonStrategy(spec.updateStrategy)),
    nonNegative(spec, 'revisionHistoryLimit'),
  );
}

type ClaimSpec = Readonly<{ accessModes?: readonly string[]; resources?: { requests?: { storage?: unknown } } }>;

function checkClaim({ accessModes, resources }: ClaimSpec = {}): Errors {
  const modes = ['ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'];
  return all(
    at('accessModes', accessModes?.length ? each(accessModes, (mode) => oneOf(mode, ...modes)) : required(undefined)),
    at('resources.requests.storage', required(resources?.requests?.storage)),
  );
}

export function checkStatefulSet(spec: StatefulSet['spec']): Errors {
  const { updateStrategy: strategy, volumeClaimTemplates: claims = [] } = spec;
  const retention = spec.persistentVolumeClaimRetentionPolicy;
  const claimNames = claims.map((claim) => claim.metadata?.name);
  return all(
    nonNegative(spec, 'replicas', 'minReadySeconds'),
    checkSelects(spec.selector, spec.template),
    at('template', checkLongRunning(spec.template, claimNames)),
    at('serviceName', dnsLabel(spec.serviceName)),
    at('podManagementPolicy', oneOf(spec.podManagementPolicy, 'OrderedReady', 'Parallel')),
    at('ordinals.start', inRange(spec.ordinals?.start, 0)),
    at('updateStrategy.type', oneOf(strategy?.type, 'RollingUpdate', 'OnDelete')),
    refuse(
      strategy?.type === 'OnDelete' && !!strategy.rollingUpdate,
      'updateStrategy.rollingUpdate',
      'may not be set with OnDelete',
    ),
    at('updateStrategy.rollingUpdate.partition', inRange(strategy?.rollingUpdate?.partition, 0)),
    at('persistentVolumeClaimRetentionPolicy.whenDeleted', oneOf(retention?.whenDeleted, 'Retain', 'Delete')),
    at('persistentVolumeClaimRetentionPolicy.whenScaled', oneOf(retention?.whenScaled, 'Retain', 'Delete')),
    at(
      'volumeClaimTemplates',
      each(claims, ({ metadata, spec: claim }) =>
        all(at('metadata.name', required(metadata?.name)), at('spec', checkClaim(claim as ClaimSpec | undefined))),
      ),
    ),
  );
}

export function keepsSelector<Spec extends { selector: unknown }>(next: Spec, previous: Spec): Errors {
  return next.selector === previous.selector ? NONE : immutable(next, previous, 'selector');
}

export function checkStatefulSetUpdate(next: StatefulSet['spec'], previous: StatefulSet['spec']): Errors {
  return immutableExcept(next, previous, [
    ...['replicas', 'ordinals', 'template', 'updateStrategy', 'minReadySeconds'],
    ...['revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy'],
  ]);
}
