// The Deployment controller's replaceable rules.
import { type Deployment, type ReplicaSet, scaledValue } from '../../objects/apps.ts';
import { isTerminal, type Pod, type PodTemplate } from '../../objects/pod.ts';
import { templateHash } from '../shared/template-hash.ts';

export interface DeploymentPolicies {
  /** How far the sets' replicas together may exceed the Deployment's. */
  maxSurge(deployment: Deployment): number;
  /** How far the available pods may fall short of them. */
  maxUnavailable(deployment: Deployment): number;
  /** How many of the set's available pods a scale-down may count on. Its status lags behind its size. */
  dependable(set: ReplicaSet): number;
  /** Whether Recreate waits for this old pod. */
  blocksRecreate(pod: Pod): boolean;
  templateHash(template: PodTemplate, collisionCount: number | undefined): string;
  /** Whether an active set that a scaling leaves as it is learns the Deployment's new size. Upstream leaves it, and stalls. */
  readonly notesUnchangedSize: boolean;
  /** Whether the status has `terminatingReplicas`. */
  readonly countsTerminating: boolean;
}

function maxSurge({ spec: { strategy, replicas } }: Deployment): number {
  return strategy.type === 'RollingUpdate' ? scaledValue(strategy.rollingUpdate?.maxSurge, replicas, 'up') : 0;
}

function maxUnavailable(deployment: Deployment): number {
  const { strategy, replicas } = deployment.spec;
  if (strategy.type !== 'RollingUpdate') return 0;
  const allowed = scaledValue(strategy.rollingUpdate?.maxUnavailable, replicas, 'down');
  // Rounding must not leave the rollout with no room on either side.
  return Math.min(replicas, allowed === 0 && maxSurge(deployment) === 0 ? 1 : allowed);
}

export const deploymentPolicies: DeploymentPolicies = {
  maxSurge,
  maxUnavailable,
  dependable: ({ spec, status }) => Math.min(spec.replicas, status?.availableReplicas ?? 0),
  blocksRecreate: (pod) => !isTerminal(pod),
  templateHash,
  notesUnchangedSize: true,
  countsTerminating: false,
};
