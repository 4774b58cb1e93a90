// Upstream: pkg/apis/autoscaling/validation/validation.go, with scaling to zero switched off as it is by default.
import {
  type HorizontalPodAutoscaler,
  type MetricSpec,
  type MetricTarget,
  type MetricValue,
  resourceSourceOf,
  type ScalingRules,
} from '../objects/autoscaling.ts';
import { fill, isEmpty, isRecord, type Json, withFields, within } from '../objects/edit.ts';
import { memoize } from '../objects/memo.ts';
import { parseQuantity, type Quantity } from '../objects/quantity.ts';
import { autoscalerV1 } from './autoscaler-v1.ts';
import { AGE } from './columns/cells.ts';
import { gap, type KindDefinition, specRules } from './kind.ts';
import {
  all,
  among,
  at,
  each,
  type Errors,
  fail,
  inRange,
  NONE,
  oneOf,
  refuse,
  required,
} from './validation/errors.ts';
import { dnsLabel } from './validation/names.ts';
import { containerResource } from './validation/resources.ts';

const SOURCES = {
  Resource: 'resource',
  ContainerResource: 'containerResource',
  Pods: 'pods',
  Object: 'object',
  External: 'external',
} as const;

const given = (value: string | undefined, ...allowed: string[]): Errors =>
  all(required(value), oneOf(value, ...allowed));

function positive(quantity: Quantity | undefined): Errors {
  return quantity === undefined || (parseQuantity(quantity, 9) ?? 0n) > 0n ? NONE : fail('must be positive');
}

function checkTarget(target: MetricTarget | undefined, isResource: boolean): Errors {
  if (!target) return required(undefined);
  const { averageUtilization, averageValue, value } = target;
  const isAmbiguous = isResource && (averageUtilization === undefined) === (averageValue === undefined);
  return all(
    at('type', given(target.type, 'Utilization', 'Value', 'AverageValue')),
    at('averageUtilization', inRange(averageUtilization, 1)),
    at('averageValue', positive(averageValue)),
    at('value', positive(value)),
    isAmbiguous ? fail('must have either averageUtilization or averageValue') : NONE,
  );
}

function checkMetric(metric: MetricSpec): Errors {
  const wrongType = at('type', given(metric.type, ...Object.keys(SOURCES)));
  if (wrongType.length > 0) return wrongType;
  const field = SOURCES[metric.type as keyof typeof SOURCES];
  const other = Object.values(SOURCES).find((name) => name !== field && metric[name] !== undefined);
  if (other) return at(other, fail(`may not be set for type ${metric.type}`));
  if (!metric[field]) return at(field, required(undefined));
  if (field !== 'resource' && field !== 'containerResource') {
    const source = metric[field];
    const { value, averageValue } = source.target ?? {};
    const described = (source as Partial<Record<'describedObject', Readonly<{ kind?: string; name?: string }>>>)
      .describedObject;
    return at(
      field,
      all(
        at('metric.name', required(source.metric?.name)),
        at('target', checkTarget(source.target, false)),
        at('target.averageValue', required(field === 'pods' ? averageValue : (averageValue ?? value))),
        refuse(
          field === 'external' && value !== undefined && averageValue !== undefined,
          'target.value',
          'may not be set beside averageValue',
        ),
        refuse(
          field === 'object' && !(described?.kind && described.name),
          'describedObject',
          'needs a kind and a name',
        ),
      ),
    );
  }
  const { name, container, target } = metric[field];
  const unnamed = field === 'containerResource' ? at('container', all(required(container), dnsLabel(container))) : NONE;
  const unknown = field === 'containerResource' && name ? containerResource(name) : NONE;
  return at(field, all(at('name', all(required(name), unknown)), unnamed, at('target', checkTarget(target, true))));
}

function checkRules(rules: ScalingRules | undefined): Errors {
  if (!rules) return NONE;
  const policies = each(rules.policies, ({ type, value, periodSeconds }) =>
    all(
      at('type', given(type, 'Pods', 'Percent')),
      at('value', inRange(value ?? 0, 1)),
      at('periodSeconds', inRange(periodSeconds ?? 0, 1, 1800)),
    ),
  );
  return all(
    at('stabilizationWindowSeconds', inRange(rules.stabilizationWindowSeconds, 0, 3600)),
    at('selectPolicy', among(rules.selectPolicy, 'Max', 'Min', 'Disabled')),
    refuse(rules.policies.length === 0, 'policies', 'must hold at least one policy'),
    at('policies', policies),
  );
}

function checkAutoscaler(spec: HorizontalPodAutoscaler['spec']): Errors {
  const { scaleTargetRef: target, minReplicas, maxReplicas } = spec;
  const lacksGroup = target?.kind !== 'ReplicationController' && !/^[^/]+\/[^/]*$/.test(target?.apiVersion ?? '');
  return all(
    at('scaleTargetRef.kind', required(target?.kind)),
    at('scaleTargetRef.name', required(target?.name)),
    refuse(lacksGroup, 'scaleTargetRef.apiVersion', 'must name an API group, as apps/v1 does'),
    at('minReplicas', inRange(minReplicas, 1)),
    at('maxReplicas', all(required(maxReplicas), inRange(maxReplicas, 1))),
    refuse(maxReplicas < minReplicas, 'maxReplicas', 'must not be less than minReplicas'),
    at('metrics', each(spec.metrics, checkMetric)),
    at('behavior.scaleUp', checkRules(spec.behavior?.scaleUp)),
    at('behavior.scaleDown', checkRules(spec.behavior?.scaleDown)),
  );
}

const CPU = [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } }];
const ALL_AT_ONCE = { type: 'Percent', value: 100, periodSeconds: 15 };
const SCALE_UP = {
  stabilizationWindowSeconds: 0,
  selectPolicy: 'Max',
  policies: [{ type: 'Pods', value: 4, periodSeconds: 15 }, ALL_AT_ONCE],
};
// Its window is left to the controller's flag.
const SCALE_DOWN = { selectPolicy: 'Max', policies: [ALL_AT_ONCE] };

function behaviorDefaults(behavior: Json): Json {
  const rules = (given: unknown, defaults: Json): unknown =>
    isRecord(given) ? fill(given, defaults) : (given ?? defaults);
  return withFields(behavior, {
    scaleUp: rules(behavior.scaleUp, SCALE_UP),
    scaleDown: rules(behavior.scaleDown, SCALE_DOWN),
  });
}

function autoscalerSpec(spec: Json): Json {
  const measured = isEmpty(spec.metrics) ? { ...spec, metrics: CPU } : spec;
  return within(fill(measured, { minReplicas: 1 }), 'behavior', behaviorDefaults);
}

export function formatMetric(value: MetricValue | undefined): string {
  if (value?.averageUtilization !== undefined) return `${value.averageUtilization}%`;
  return String(value?.averageValue ?? value?.value ?? '<unknown>');
}

function autoscalerTargets({ spec, status }: HorizontalPodAutoscaler): string {
  const cells = spec.metrics.map((metric, index) => {
    const source = resourceSourceOf(metric);
    if (!source) return `<unknown>/${formatMetric((metric.pods ?? metric.object ?? metric.external)?.target)}`;
    const reading = status?.currentMetrics?.[index];
    const { current } = reading?.resource ?? reading?.containerResource ?? {};
    return `${source.name}: ${formatMetric(current)}/${formatMetric(source.target)}`;
  });
  return cells.join(', ');
}

export const horizontalPodAutoscalerKind: KindDefinition<HorizontalPodAutoscaler> = {
  kind: 'HorizontalPodAutoscaler',
  specDefaults: memoize(autoscalerSpec),
  ...specRules<HorizontalPodAutoscaler>(checkAutoscaler),
  initialStatus: () => ({ desiredReplicas: 0 }),
  versions: { 'autoscaling/v1': autoscalerV1 },
  columns: {
    REFERENCE: ({ spec: { scaleTargetRef } }) => `${scaleTargetRef.kind}/${scaleTargetRef.name}`,
    TARGETS: autoscalerTargets,
    MINPODS: ({ spec }) => spec.minReplicas,
    MAXPODS: ({ spec }) => spec.maxReplicas,
    REPLICAS: ({ status }) => status?.currentReplicas,
    AGE,
  },
  gaps: [gap('spec metrics * pods|object|external', true)],
};
