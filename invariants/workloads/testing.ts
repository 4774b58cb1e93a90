// Inputs that the tests of the workload properties share.
import { loadScenario } from '../../manifests/load.ts';
import { node, workload } from '../../model/testing.ts';
import { explore } from '../../catalogue/testing.ts';

export const nodes = (count, options = {}) =>
  Array.from({ length: count }, (_, index) => node(`node-${index + 1}`, options));

export const web = (spec = {}, podOptions = {}) => workload('Deployment', 'web', { replicas: 3, ...spec }, podOptions);

export const rolling = (maxSurge, maxUnavailable) => ({ strategy: { rollingUpdate: { maxSurge, maxUnavailable } } });

export const onePerNode = {
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { labelSelector: { matchLabels: { app: 'web' } }, topologyKey: 'kubernetes.io/hostname' },
      ],
    },
  },
};

/** Searches with the workload properties, by default without faults. `lines` are the user's, or objects that they apply. */
export async function check(objects, { lines = [], faults = ['none'], set, focus, bugs, ...options }: any = {}) {
  const properties = ['replicas-converge', 'rollout-completes', 'rollout-bounds', 'min-available'];
  const steps = lines.map((line) => (typeof line === 'string' ? { do: line } : { then: { objects: [line] } }));
  const { scenario } = loadScenario([{ objects }], { steps, faults, set, bugs, properties });
  const { counterexamples } = await explore({ ...scenario, focus: focus ?? [] }, { runs: 6, ...options });
  return counterexamples.map(({ finding }) => finding);
}

export const causes = (findings) => findings.map(({ property, cause }) => `${property} ${cause}`);
