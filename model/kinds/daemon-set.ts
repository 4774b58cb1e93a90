// Upstream: pkg/registry/apps/daemonset, and pkg/apis/apps.
import { type DaemonSet, TEMPLATE_GENERATION } from '../objects/apps.ts';
import { type Json, withFields, within } from '../objects/edit.ts';
import { deepEqual } from '../objects/equality.ts';
import { memoize } from '../objects/memo.ts';
import type { ApiObject } from '../objects/meta.ts';
import { AGE } from './columns/cells.ts';
import { reportedStatus, statusShape } from './defaults/status.ts';
import { rollingDefaults, workloadDefaults } from './defaults/workloads.ts';
import { type KindDefinition, specRules } from './kind.ts';
import { all, at, cached, countOrPercent, type Errors, NONE, nonNegative, oneOf, refuse } from './validation/errors.ts';
import { checkCounts } from './validation/status.ts';
import { checkWorkload, isZero, keepsSelector } from './validation/workloads.ts';

function daemonSetSpec(given: Json): Json {
  const spec = workloadDefaults(given, { updateStrategy: {}, revisionHistoryLimit: 10 });
  return within(spec, 'updateStrategy', (strategy) => rollingDefaults(strategy, { maxUnavailable: 1, maxSurge: 0 }));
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

function checkDaemonSet(spec: DaemonSet['spec']): Errors {
  return all(
    checkWorkload(spec),
    at('updateStrategy', checkDaemonStrategy(spec.updateStrategy)),
    nonNegative(spec, 'revisionHistoryLimit'),
  );
}

/** A DaemonSet counts its templates in an annotation, which clients cannot change. */
function withTemplateGeneration(daemonSet: DaemonSet, generation: number): DaemonSet {
  const annotations = withFields(daemonSet.metadata.annotations ?? {}, { [TEMPLATE_GENERATION]: String(generation) });
  return withFields(daemonSet, { metadata: withFields(daemonSet.metadata, { annotations }) });
}

const templateGeneration = ({ metadata }: ApiObject): number =>
  Number(metadata.annotations?.[TEMPLATE_GENERATION] ?? 0);

export const daemonSetKind: KindDefinition<DaemonSet> = {
  kind: 'DaemonSet',
  specDefaults: memoize(daemonSetSpec),
  ...reportedStatus(
    statusShape('updatedNumberScheduled numberAvailable numberUnavailable', {
      currentNumberScheduled: 0,
      numberMisscheduled: 0,
      desiredNumberScheduled: 0,
      numberReady: 0,
    }),
  ),
  ...specRules<DaemonSet>(checkDaemonSet, keepsSelector),
  checkStatusUpdate: checkCounts(),
  prepareForCreate: (daemonSet) => withTemplateGeneration(daemonSet, Math.max(1, templateGeneration(daemonSet))),
  prepareForStatusUpdate: (next, previous) => withTemplateGeneration(next, templateGeneration(previous)),
  prepareForUpdate(next, previous) {
    const same = deepEqual(next.spec?.template, previous.spec.template);
    return withTemplateGeneration(next, templateGeneration(previous) + (same ? 0 : 1));
  },
  columns: {
    DESIRED: ({ status }) => status?.desiredNumberScheduled,
    CURRENT: ({ status }) => status?.currentNumberScheduled,
    READY: ({ status }) => status?.numberReady,
    'UP-TO-DATE': ({ status }) => status?.updatedNumberScheduled,
    AVAILABLE: ({ status }) => status?.numberAvailable,
    AGE,
  },
  gaps: [],
};
