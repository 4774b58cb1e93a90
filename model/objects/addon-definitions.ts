// Stand-ins for the add-ons' CustomResourceDefinitions, which are seldom in the input. They describe only the fields
// that the model reads, and let all others through.
import type { Schema } from './definitions.ts';
import type { ApiObject } from './meta.ts';

const text: Schema = { type: 'string' };
const flag: Schema = { type: 'boolean' };
const count: Schema = { type: 'integer', minimum: 0 };
const percent: Schema = { ...count, maximum: 100 };
const intOrString: Schema = { 'x-kubernetes-int-or-string': true };
const listOf = (items: Schema): Schema => ({ type: 'array', items });
const mapOf = (additionalProperties: Schema): Schema => ({ type: 'object', additionalProperties });

function record(properties: Record<string, Schema> = {}, ...required: string[]): Schema {
  return { type: 'object', properties, required, 'x-kubernetes-preserve-unknown-fields': true };
}

function definition(apiVersion: string, kind: string, scope: string, spec: Schema, scale?: object): ApiObject {
  const [group, name] = apiVersion.split('/');
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: record({ spec }, 'spec') };
  const version = { name, served: true, storage: true, schema, subresources: { status: {}, scale } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions: [version] },
  };
}

const scalingRules = record({ policies: listOf(record({ type: text, value: count, periodSeconds: count })) });
const scaledObject = record(
  {
    scaleTargetRef: record({ apiVersion: text, kind: text, name: text }, 'name'),
    minReplicaCount: count,
    maxReplicaCount: count,
    triggers: listOf(record({ type: text, metricType: text, metadata: record() }, 'type')),
    advanced: record({
      horizontalPodAutoscalerConfig: record({
        name: text,
        behavior: record({ scaleUp: scalingRules, scaleDown: scalingRules }),
      }),
    }),
  },
  'scaleTargetRef',
);

const requirements = listOf(record({ key: text, operator: text, values: listOf(text) }, 'key', 'operator'));
const canaryStep = record({
  setWeight: count,
  pause: record({ duration: intOrString }),
  setCanaryScale: record({ replicas: count, weight: percent }),
});
const canary = record({
  steps: listOf(canaryStep),
  maxSurge: intOrString,
  maxUnavailable: intOrString,
  canaryService: text,
  stableService: text,
  trafficRouting: record(),
  scaleDownDelaySeconds: count,
});
const blueGreen = record(
  {
    activeService: text,
    previewService: text,
    previewReplicaCount: count,
    autoPromotionEnabled: flag,
    autoPromotionSeconds: count,
    scaleDownDelaySeconds: count,
  },
  'activeService',
);
const rollout = record(
  {
    replicas: count,
    minReadySeconds: count,
    paused: flag,
    selector: record({ matchLabels: mapOf(text), matchExpressions: requirements }),
    template: record({ spec: record({ containers: listOf(record({ name: text }, 'name')) }) }),
    workloadRef: record({ kind: text, name: text, scaleDown: text }, 'name'),
    strategy: record({ canary, blueGreen }),
  },
  'strategy',
);

const nodePool = record(
  {
    template: record({
      metadata: record({ labels: mapOf(text) }),
      spec: record({ requirements, taints: listOf(record({ key: text, value: text, effect: text }, 'key', 'effect')) }),
    }),
    limits: record(),
    weight: count,
    disruption: record({
      consolidationPolicy: text,
      consolidateAfter: text,
      budgets: listOf(record({ nodes: intOrString, reasons: listOf(text) })),
    }),
  },
  'template',
);

export const addonDefinitions: readonly ApiObject[] = [
  definition('keda.sh/v1alpha1', 'ScaledObject', 'Namespaced', scaledObject),
  definition('argoproj.io/v1alpha1', 'Rollout', 'Namespaced', rollout, {
    specReplicasPath: '.spec.replicas',
    statusReplicasPath: '.status.HPAReplicas',
    labelSelectorPath: '.status.selector',
  }),
  definition('karpenter.sh/v1', 'NodePool', 'Cluster', nodePool),
];
