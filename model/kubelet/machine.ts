// What exists on a node outside the kubelet's memory, and so outlives a kubelet restart.
import type { Node } from '../objects/node.ts';

export interface Machine {
  readonly name: string;
  /** The Node that its kubelet would register. */
  node: Node;
  poweredOn: boolean;
}
