// What fast-check draws: the choices behind a cluster, each independent of the others, so that any of them can shrink
// alone. sound.ts settles the conflicts between them. The first value of each list is the one that shrinking aims for.
import * as fc from 'fast-check';
import type { Arbitrary } from 'fast-check';

type Drawn<A> = A extends Arbitrary<infer T> ? Readonly<T> : never;

const one = <const T>(...values: T[]): Arbitrary<T> => fc.constantFrom(...values);

/** One of `values` in one draw of `oneIn`, and otherwise nothing. */
function sometimes<const T>(oneIn: number, ...values: T[]): Arbitrary<T | undefined> {
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: fc.constant(undefined), weight: oneIn - 1 },
    { arbitrary: one(...values), weight: 1 },
  );
}

const KINDS = [
  ...(['Deployment', 'Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'StatefulSet', 'StatefulSet'] as const),
  ...(['DaemonSet', 'DaemonSet', 'Job', 'Job', 'CronJob', 'ReplicaSet', 'ReplicationController', 'Pod'] as const),
];

const workload = fc.record({
  kind: one(...KINDS),
  /** For a Job, its completions. */
  replicas: fc.integer({ min: 1, max: 4 }),
  /** In the namespace that has the quota. */
  isTenant: sometimes(3, true),
  update: one('default', 'surge', 'in-place', 'halves', 'all-at-once'),
  minReadySeconds: sometimes(6, 3, 20),
  historyLimit: sometimes(6, 0, 1),
  isParallel: fc.boolean(),
  millicores: one(100, 0, 250, 500),
  isGuaranteed: sometimes(4, true),
  helpers: sometimes(3, 'init', 'sidecar', 'both', 'second'),
  habit: sometimes(2, 'probed', 'slow-start', 'pre-stop', 'slow-stop'),
  gracePeriod: sometimes(4, 0, 5, 120),
  priority: sometimes(5, 'low', 'high', 'system-node-critical'),
  tolerates: sometimes(4, 'dedicated', 'brief-outage'),
  placement: sometimes(2, 'soft-apart', 'apart', 'host-port', 'soft-spread', 'zone-spread', 'host-spread', 'linux'),
  budget: sometimes(2, 'one-down', 'half-down', 'one-up', 'all-but-one'),
  statesMinimum: sometimes(2, true),
  service: sometimes(2, 'ClusterIP', 'headless', 'NodePort', 'LoadBalancer'),
  storage: sometimes(2, 'scratch', 'config', 'claim', 'late-claim', 'late-claim'),
  deletesClaims: sometimes(3, true),
  isAutoscaled: sometimes(6, true),
  job: fc.record({
    isIndexed: fc.boolean(),
    restartPolicy: one('Never', 'OnFailure'),
    seconds: sometimes(2, 2, 40),
    ttl: sometimes(4, 0, 30),
    concurrency: one('Allow', 'Forbid', 'Replace'),
  }),
});

const CHANGES = [
  ...(['image', 'image', 'restart', 'apply', 'undo', 'pause', 'scale', 'scale', 'delete-pod', 'delete'] as const),
  ...(['drain', 'drain', 'cordon', 'taint', 'power-cut', 'pressure', 'wait'] as const),
];

const change = fc.record({
  what: one(...CHANGES),
  /** Counts round the workloads, or the nodes. */
  target: fc.nat(5),
  amount: fc.nat(4),
  settlesFirst: fc.boolean(),
});

const infrastructure = fc.record({
  /** With `assumed`, the loader makes them up. `snug` ones hold the pods with one node gone, and little more. */
  nodes: one('roomy', 'snug', 'assumed'),
  nodeCount: fc.integer({ min: 2, max: 5 }),
  zones: fc.integer({ min: 1, max: 3 }),
  hasDedicatedNode: sometimes(4, true),
  quota: sometimes(2, 'pods', 'cpu'),
  electsLeaders: sometimes(12, true),
});

export type WorkloadPlan = Drawn<typeof workload>;
export type ChangePlan = Drawn<typeof change>;
export interface ClusterPlan extends Drawn<typeof infrastructure> {
  readonly workloads: readonly WorkloadPlan[];
  readonly changes: readonly ChangePlan[];
}

export function clusterPlans(workloads: fc.ArrayConstraints = { minLength: 1, maxLength: 4 }): Arbitrary<ClusterPlan> {
  return fc
    .tuple(fc.array(workload, workloads), fc.array(change, { maxLength: 3 }), infrastructure)
    .map(([workloads, changes, around]) => ({ ...around, workloads, changes }));
}
