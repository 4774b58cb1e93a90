// Settles the conflicts between a plan's choices, so that the cluster is one about which Kubernetes keeps every default
// property. Each rule here says what would really go wrong without it. None may hide a fault of the model.
import { SECOND } from '../../model/objects/time.ts';
import { SETTLE_HORIZON } from '../../model/transitions.ts';
import type { ChangePlan, ClusterPlan, WorkloadPlan } from './plan.ts';

export interface Workload extends WorkloadPlan {
  readonly name: string;
  readonly namespace: string;
  /** The range within which it may be scaled. */
  readonly fewest: number;
  readonly most: number;
  /** Its `kubeweave/min-available`. */
  readonly minimum: number | undefined;
}

export interface SoundCluster extends Omit<ClusterPlan, 'workloads'> {
  readonly workloads: readonly Workload[];
}

export const TENANT = 'team';
const NAMES = ['web', 'api', 'db', 'cache', 'queue', 'mail', 'search', 'auth'];
const MOST_REPLICAS = 5;
/** The loader makes up no fewer. */
export const ASSUMED_NODES = 3;
const SCALABLE = ['Deployment', 'StatefulSet', 'ReplicaSet', 'ReplicationController'];
/** These promise nothing about how many pods stay ready. */
const HARSH: readonly ChangePlan['what'][] = ['scale', 'delete-pod', 'delete', 'taint', 'power-cut', 'pressure'];

export const isScalable = ({ kind }: WorkloadPlan): boolean => SCALABLE.includes(kind);
export const isBatch = ({ kind }: WorkloadPlan): boolean => kind === 'Job' || kind === 'CronJob';
export const hasClaim = ({ storage }: WorkloadPlan): boolean => storage === 'claim' || storage === 'late-claim';
export const rolls = ({ kind }: WorkloadPlan): boolean => ['Deployment', 'StatefulSet', 'DaemonSet'].includes(kind);
const isOnePerNode = ({ placement }: WorkloadPlan): boolean => placement === 'apart' || placement === 'host-port';

function withSoundStorage(plan: WorkloadPlan): WorkloadPlan {
  if (!hasClaim(plan) || plan.kind === 'StatefulSet') return plan;
  // A disk attaches to one node, so whoever else has one runs a single pod, and stops it before it starts the next.
  if (plan.kind === 'Deployment') return { ...plan, replicas: 1, update: 'all-at-once', isAutoscaled: undefined };
  return plan.kind === 'Pod' ? plan : { ...plan, storage: 'scratch' };
}

function withSoundPlacement(plan: WorkloadPlan): WorkloadPlan {
  const { kind, placement } = plan;
  // A DaemonSet's surge pod would wait for the port of the pod that it is to replace.
  if (kind === 'DaemonSet' && placement === 'host-port') return { ...plan, update: 'in-place' };
  const isHard = isOnePerNode(plan) || placement === 'zone-spread' || placement === 'host-spread';
  // A disk ties its pod to a zone, where a hard rule may leave it no node.
  return isHard && (!isScalable(plan) || hasClaim(plan)) ? { ...plan, placement: undefined } : plan;
}

/** A DaemonSet that surges has no back-off, so it loops on a node under disk pressure unless the kubelet must admit it. */
function withSoundPriority(plan: WorkloadPlan): WorkloadPlan {
  return plan.kind === 'DaemonSet' && plan.update === 'surge' ? { ...plan, priority: 'system-node-critical' } : plan;
}

/** How many of its pods are sure to stay ready through a rollout. */
function readyInRollout({ kind, update, replicas }: WorkloadPlan): number {
  if (kind === 'StatefulSet') return replicas - 1;
  if (kind !== 'Deployment') return replicas;
  const down = { default: Math.floor(replicas / 4), surge: 0, 'in-place': 1, halves: Math.floor(replicas / 2) };
  return update === 'all-at-once' ? 0 : replicas - down[update];
}

/** How many are sure to stay ready through a drain. */
function readyInDrain({ budget, replicas }: WorkloadPlan): number {
  if (budget === undefined) return 0;
  if (budget === 'one-up') return 1;
  return budget === 'half-down' ? Math.floor(replicas / 2) : replicas - 1;
}

function soundWorkload(drawn: WorkloadPlan, index: number, cluster: ClusterPlan): Workload {
  const placed = withSoundPriority(withSoundPlacement(withSoundStorage(drawn)));
  const isSingle = placed.kind === 'Deployment' && hasClaim(placed);
  // One node stays free, for a surge pod or an evicted one.
  const most = isSingle ? 1 : isOnePerNode(placed) ? cluster.nodeCount - 1 : MOST_REPLICAS;
  const replicas = Math.min(placed.replicas, most);
  // A budget must allow an eviction, and can count only the pods of a workload that has replicas.
  const asked = isScalable(placed) ? placed.budget : undefined;
  const budget = replicas === 1 && (asked === 'one-up' || asked === 'all-but-one') ? 'one-down' : asked;
  const fewest = budget === 'all-but-one' ? replicas : budget === 'one-up' ? 2 : 1;
  // An autoscaler needs a request to compare the load with.
  const isAutoscaled = placed.isAutoscaled && isScalable(placed) && placed.millicores > 0 && replicas < most;
  const plan: WorkloadPlan = { ...placed, replicas, budget, isAutoscaled: isAutoscaled || undefined };

  const mayBePreempted =
    cluster.nodes !== 'roomy' && cluster.workloads.some((each) => withSoundPriority(each).priority);
  // `settle` does not wait out a long minReadySeconds, so the next change could overtake a rollout.
  const mayOverlap = cluster.changes.length > 0 && (plan.minReadySeconds ?? 0) * SECOND > SETTLE_HORIZON;
  const isCalm =
    !mayBePreempted && !isAutoscaled && !mayOverlap && !cluster.changes.some(({ what }) => HARSH.includes(what));
  const minimum = Math.min(readyInRollout(plan), readyInDrain(plan));
  return {
    ...plan,
    name: NAMES[index] ?? `app-${index}`,
    namespace: plan.isTenant ? TENANT : 'default',
    service: isBatch(plan) ? undefined : plan.service,
    fewest,
    most,
    minimum: plan.statesMinimum && isCalm && minimum > 0 ? minimum : undefined,
  };
}

export function soundCluster(drawn: ClusterPlan): SoundCluster {
  const plan = drawn.nodes === 'assumed' ? { ...drawn, nodeCount: ASSUMED_NODES, hasDedicatedNode: undefined } : drawn;
  const workloads = plan.workloads.map((each, index) => soundWorkload(each, index, plan));
  const hasDisks = workloads.some(hasClaim);
  const hasMinimum = workloads.some(({ minimum }) => minimum !== undefined);
  return {
    ...plan,
    workloads,
    // A pod that is evicted needs another node in its disk's zone, with room for all that is tied to that zone.
    zones: Math.min(plan.zones, hasDisks ? Math.floor(plan.nodeCount / 2) : plan.nodeCount),
    nodes: plan.nodes === 'snug' && (hasDisks || workloads.some(({ placement }) => placement)) ? 'roomy' : plan.nodes,
    // A drain and a rollout know nothing of each other, and each may take the one pod that can be spared.
    changes: hasMinimum ? plan.changes.map((change) => ({ ...change, settlesFirst: true })) : plan.changes,
  };
}
