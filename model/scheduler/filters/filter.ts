// What a filter plugin is: a test of nodes, and hints as to which events could change its answer.
import type { Node } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import type { KnownNode, Snapshot } from '../snapshot.ts';

export interface Rejection {
  /** The plugin's upstream name. */
  readonly filter: string;
  /** As upstream words them in a pod's condition. */
  readonly reasons: readonly string[];
  /** Whether taking pods off the node could help. */
  readonly resolvable: boolean;
  /** It is about the pod alone, so no node was tried and none is counted. */
  readonly ofEveryNode?: boolean;
}

export type NodeTest = (info: KnownNode) => Rejection | undefined;

export interface FilterPlugin {
  readonly name: string;
  /** A PreFilter that turns the pod down before any node is tried. */
  refuse?(pod: Pod, snapshot: Snapshot): Rejection | undefined;
  /** Upstream's PreFilter. Nothing, if the plugin has no say about this pod. */
  prepare(pod: Pod, snapshot: Snapshot): NodeTest | undefined;
  afterNodeChange?(pod: Pod, previous: Node | undefined, next: Node | undefined): boolean;
  /** For a pod on a node. Absent if the filter ignores other pods. */
  afterPodChange?(pod: Pod, previous: Pod | undefined, next: Pod | undefined): boolean;
  afterOwnChange?(previous: Pod, next: Pod): boolean;
  /** Whether `afterNodeChange` judges a change of taints. For any other filter, upstream retries after every such change. */
  readonly readsTaints?: boolean;
  /** Whether another pod's arrival or labels can make a node feasible. */
  readonly readsPodLabels?: boolean;
}

export function rejection(filter: string, resolvable: boolean, ...reasons: string[]): Rejection {
  return { filter, reasons, resolvable };
}

/** Tolerations can only be added. */
export function gainedToleration(previous: Pod, next: Pod): boolean {
  return previous.spec.tolerations?.length !== next.spec.tolerations?.length;
}
