// Upstream: pkg/registry/apps/deployment, and pkg/apis/apps.
import type { Deployment } from '../objects/apps.ts';
import { type Json, withFields, within } from '../objects/edit.ts';
import { deepEqual } from '../objects/equality.ts';
import { memoize } from '../objects/memo.ts';
import { AGE } from './columns/cells.ts';
import { reportedStatus, statusShape } from './defaults/status.ts';
import { rollingDefaults, workloadDefaults } from './defaults/workloads.ts';
import { type KindDefinition, specChanged, specRules } from './kind.ts';
import { all, at, cached, countOrPercent, type Errors, nonNegative, oneOf, refuse } from './validation/errors.ts';
import { checkCounts, READINESS } from './validation/status.ts';
import { checkReplicaSet, isZero, keepsSelector } from './validation/workloads.ts';

function deploymentSpec(given: Json): Json {
  const spec = workloadDefaults(given, {
    replicas: 1,
    strategy: {},
    revisionHistoryLimit: 10,
    progressDeadlineSeconds: 600,
  });
  return within(spec, 'strategy', (strategy) => rollingDefaults(strategy, { maxUnavailable: '25%', maxSurge: '25%' }));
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

function checkDeployment(spec: Deployment['spec']): Errors {
  const tooSoon = (spec.progressDeadlineSeconds ?? Infinity) <= (spec.minReadySeconds ?? 0);
  return all(
    checkReplicaSet(spec),
    at('strategy', checkDeploymentStrategy(spec.strategy)),
    nonNegative(spec, 'revisionHistoryLimit', 'progressDeadlineSeconds'),
    refuse(tooSoon, 'progressDeadlineSeconds', 'must be greater than minReadySeconds'),
  );
}

export const deploymentKind: KindDefinition<Deployment> = {
  kind: 'Deployment',
  specDefaults: memoize(deploymentSpec),
  ...reportedStatus(statusShape('replicas updatedReplicas readyReplicas availableReplicas unavailableReplicas')),
  ...specRules<Deployment>(checkDeployment, keepsSelector),
  checkStatusUpdate: checkCounts(...READINESS, ['updatedReplicas', 'replicas']),
  scalable: true,
  // Its annotations are copied to its ReplicaSets.
  isNewGeneration: (next, previous) =>
    specChanged(next, previous) || !deepEqual(next.metadata.annotations, previous.metadata.annotations),
  prepareForStatusUpdate: (next, { metadata: { labels } }) =>
    withFields(next, { metadata: withFields(next.metadata, { labels }) }),
  columns: {
    READY: ({ spec, status }) => `${status?.readyReplicas ?? 0}/${spec.replicas}`,
    'UP-TO-DATE': ({ status }) => status?.updatedReplicas,
    AVAILABLE: ({ status }) => status?.availableReplicas,
    AGE,
  },
  gaps: [],
};
