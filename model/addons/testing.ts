// Builders and a driver for tests of the add-ons.
import { loadScenario } from '../../manifests/load.ts';
import { assemble, createWorld } from '../assembly.ts';
import { workload } from '../testing.ts';

export const scaledObject = (spec = {}, metadata = {}) => ({
  apiVersion: 'keda.sh/v1alpha1',
  kind: 'ScaledObject',
  metadata: { name: 'web', ...metadata },
  spec: { scaleTargetRef: { name: 'web' }, triggers: [{ type: 'kafka', metadata: {} }], ...spec },
});

export const argoRollout = (strategy, spec = {}, podOptions = {}) => ({
  ...workload('Rollout', 'web', { replicas: 4, strategy, ...spec }, podOptions),
  apiVersion: 'argoproj.io/v1alpha1',
});

export const nodePool = (spec = {}) => ({
  apiVersion: 'karpenter.sh/v1',
  kind: 'NodePool',
  metadata: { name: 'spare' },
  spec: { template: {}, ...spec },
});

export const service = (name = 'web', spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name },
  spec: { selector: { app: 'web' }, ports: [{ port: 80 }], ...spec },
});

export const budget = (spec, app = 'web') => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: { name: app },
  spec: { selector: { matchLabels: { app } }, ...spec },
});

export const load = (objects, options = {}) => loadScenario([{ objects }], options).scenario;
export const start = (objects, options = {}) => createWorld(assemble(load(objects, options)));
