// The default filters, in upstream's order. A node's reason is that of the first filter that rejects it.
import { nodePorts, nodeResourcesFit } from './capacity.ts';
import type { FilterPlugin } from './filter.ts';
import { nodeAffinity, nodeName, nodeUnschedulable, taintToleration } from './node.ts';
import { interPodAffinity } from './pod-affinity.ts';
import { podTopologySpread } from './spread.ts';
import { volumeFilters } from './volumes.ts';

export const filters: readonly FilterPlugin[] = [
  nodeUnschedulable,
  nodeName,
  taintToleration,
  nodeAffinity,
  nodePorts,
  nodeResourcesFit,
  ...volumeFilters,
  podTopologySpread,
  interPodAffinity,
];
