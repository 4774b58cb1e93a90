// Generated clusters that are sound: whatever the search reports about one is a false alarm.
import * as fc from 'fast-check';
import type { Arbitrary } from 'fast-check';
import { stringify } from 'yaml';
import { stepsOf } from './changes.ts';
import { type ClusterPlan, clusterPlans } from './plan.ts';
import { type SoundCluster, soundCluster } from './sound.ts';
import { nodesOf, prerequisitesOf } from './infrastructure.ts';
import { companionsOf, type Manifest, workloadManifest } from './workloads.ts';

export type { Manifest };

/** As a file would hold them, with no field that is undefined. */
function asWritten(manifests: readonly Manifest[]): Manifest[] {
  return JSON.parse(JSON.stringify(manifests)) as Manifest[];
}

function objectsOf(cluster: SoundCluster): Manifest[] {
  const workloads = cluster.workloads.flatMap((workload) => [...companionsOf(workload), workloadManifest(workload)]);
  return [...nodesOf(cluster), ...prerequisitesOf(cluster), ...workloads];
}

function documentsOf(plan: ClusterPlan): Manifest[] {
  const cluster = soundCluster(plan);
  const spec = { steps: stepsOf(cluster), set: cluster.electsLeaders && { 'leader-elect': true } };
  const scenario = { apiVersion: 'kubeweave/v1', kind: 'Scenario', metadata: { name: 'generated' }, spec };
  return asWritten([scenario, ...objectsOf(cluster)]);
}

/** A Scenario document with the user's steps, and then the objects. */
export const soundClusters: Arbitrary<Manifest[]> = fc.noBias(clusterPlans().map(documentsOf));

/** Exactly `count` workloads with what they need, and no nodes, steps or Scenario: to put beside another input. */
export function soundWorkloads(count: number): Arbitrary<Manifest[]> {
  const plans = clusterPlans({ minLength: count, maxLength: count });
  return fc.noBias(plans.map((plan) => asWritten(objectsOf(soundCluster({ ...plan, nodes: 'assumed', changes: [] })))));
}

/** The value that fast-check draws first from this seed. */
export function drawn<T>(arbitrary: Arbitrary<T>, seed: number): T {
  return fc.sample(arbitrary, { seed, numRuns: 1 })[0] as T;
}

export function toYaml(documents: readonly object[]): string {
  return documents.map((document) => stringify(document, { version: '1.1', lineWidth: 0 })).join('---\n');
}
