import type { Assumption } from '../assumptions.ts';

export const replicasKnown: Assumption = {
  id: 'replicas-known',
  summary: "No program of the input, such as a cluster-proportional autoscaler, sets the workload's replicas.",
  isBroken: ({ object }, { config: { scenario } }) =>
    object !== undefined && (scenario.targeted?.[object]?.some((id) => id.startsWith('Deployment/')) ?? false),
};
