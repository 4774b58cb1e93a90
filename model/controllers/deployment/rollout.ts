// What one sync of a Deployment knows, and the writes that keep that knowledge up to date.
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import type { Deployment, ReplicaSet } from '../../objects/apps.ts';
import type { Labels } from '../../objects/meta.ts';
import { DeploymentAnnotation, hasTemplateOf } from '../../objects/revisions.ts';
import { byAge } from '../shared/history.ts';
import type { DeploymentPolicies } from './policies.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** The Deployment controller is about to resize a ReplicaSet, knowing this much of it and its siblings. */
    'replicaset-scaling': { replicaSet: ReplicaSet; to: number; known: readonly ReplicaSet[] };
    /** The Deployment controller resized a ReplicaSet, or created one (`from` is 0). */
    'replicaset-scaled': {
      deployment: Deployment;
      replicaSet: ReplicaSet;
      from: number;
      /** The Deployment's sets as the cache had them when the sync began. */
      seen: readonly ReplicaSet[];
      /** The same after the sync's writes so far, this one included. */
      known: readonly ReplicaSet[];
    };
  }
}

export interface Memory {
  /** Syncs that failed in a row, by key. */
  readonly failures: Map<string, number>;
  /** The Recreate Deployments that upstream would be syncing in a tight loop. See `scheduleDeadline`. */
  readonly polling: Set<string>;
}

export interface Rollout {
  readonly sync: Sync<Memory>;
  readonly policies: DeploymentPolicies;
  readonly seen: readonly ReplicaSet[];
  deployment: Deployment;
  /** The set with the Deployment's template, once there is one. */
  newSet: ReplicaSet | undefined;
  /** Oldest first. */
  readonly oldSets: ReplicaSet[];
  wroteStatus?: boolean;
  failedScaleDown: boolean;
}

export function beginRollout(
  sync: Sync<Memory>,
  policies: DeploymentPolicies,
  deployment: Deployment,
  seen: readonly ReplicaSet[],
): Rollout {
  const sorted = seen.length > 1 ? seen.toSorted(byAge) : seen;
  const newSet = sorted.find((set) => hasTemplateOf(deployment, set));
  const oldSets = sorted.filter((set) => set !== newSet);
  return { sync, policies, seen, deployment, newSet, oldSets, failedScaleDown: false };
}

export const wanted = (set: ReplicaSet): number => set.spec.replicas;
export const existing = (set: ReplicaSet): number => set.status?.replicas ?? 0;
export const available = (set: ReplicaSet): number => set.status?.availableReplicas ?? 0;
export const isActiveSet = (set: ReplicaSet): boolean => set.spec.replicas > 0;

export function allSets({ oldSets, newSet }: Rollout): ReplicaSet[] {
  return newSet ? [...oldSets, newSet] : [...oldSets];
}

export function total({ oldSets, newSet }: Rollout, count: (set: ReplicaSet) => number): number {
  let sum = newSet ? count(newSet) : 0;
  for (const set of oldSets) sum += count(set);
  return sum;
}

export function sizeAnnotations({ deployment, policies }: Rollout): Labels {
  const { replicas } = deployment.spec;
  return {
    [DeploymentAnnotation.desiredReplicas]: String(replicas),
    [DeploymentAnnotation.maxReplicas]: String(replicas + policies.maxSurge(deployment)),
  };
}

export function recordScaling(rollout: Rollout, replicaSet: ReplicaSet, from: number): void {
  const { sync, deployment, seen } = rollout;
  if (wanted(replicaSet) === from) return;
  sync.record({ type: 'replicaset-scaled', deployment, replicaSet, from, seen, known: allSets(rollout) });
}

/** Writes the set's size, and notes on it the size that the Deployment has. */
export function* scaleSet(rollout: Rollout, set: ReplicaSet, replicas: number): Reconcile {
  rollout.sync.record({ type: 'replicaset-scaling', replicaSet: set, to: replicas, known: allSets(rollout) });
  const annotations = { ...set.metadata.annotations, ...sizeAnnotations(rollout) };
  const scaled = orRetry(
    yield* api.update({ ...set, metadata: { ...set.metadata, annotations }, spec: { ...set.spec, replicas } }),
  );
  if (set === rollout.newSet) rollout.newSet = scaled;
  else rollout.oldSets[rollout.oldSets.indexOf(set)] = scaled;
  recordScaling(rollout, scaled, wanted(set));
}

/**
 * Upstream drops the reply, so that a second write in one sync always conflicts and the next sync makes it.
 * Going on from the reply takes fewer steps. Only the counts wait for that next sync, as they may have moved by then.
 */
export function* writeStatus(rollout: Rollout, deployment: Deployment): Reconcile {
  rollout.deployment = orRetry(yield* api.updateStatus(deployment));
  rollout.wroteStatus = true;
}
