// The cluster autoscaler: more nodes like those that the cluster began with, and fewer again when they are little used.
// Upstream: kubernetes/autoscaler, cluster-autoscaler/core. Nodes that look alike are a node group.
import { completeNode } from '../../kubelet/registration.ts';
import { Annotation } from '../../objects/annotations.ts';
import { isKind } from '../../objects/kinds.ts';
import { type ApiObject, controllerOf } from '../../objects/meta.ts';
import { HOSTNAME_LABEL, type Node } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import { addAmounts, allocatableOf, podRequests } from '../../objects/resources.ts';
import {
  booleanType,
  countType,
  durationType,
  readSetting,
  type Setting,
  type Settings,
} from '../../objects/settings.ts';
import type { Addon } from '../addon.ts';
import { nodeAutoscaler, type Provider, provisionTime } from './controller.ts';

const CLUSTER_AUTOSCALER = 'cluster-autoscaler';
const TAINT = 'ToBeDeletedByClusterAutoscaler';
const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const SCALE_DOWN_DISABLED = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';
const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const UTILIZATION_THRESHOLD = 0.5;

const enabled: Setting<boolean> = {
  name: CLUSTER_AUTOSCALER,
  summary: 'Whether the cluster autoscaler runs. Each set of like nodes in the cluster is a node group at its minimum.',
  default: 'false',
  type: booleanType,
};

const maxNodes: Setting<number> = {
  name: 'max-nodes-total',
  summary: 'The size beyond which the cluster autoscaler adds no node; 0 for no limit.',
  default: '0',
  type: countType,
};

const unneededTime: Setting<number> = {
  name: 'scale-down-unneeded-time',
  summary: 'How long a node is unneeded before the cluster autoscaler removes it.',
  default: '10m',
  type: durationType,
};

/** What its group would make another of: the node without its name and its present troubles. */
function templateOf({ metadata, spec, status }: Node): Node {
  const { [HOSTNAME_LABEL]: _name, ...labels } = metadata.labels ?? {};
  const taints = spec?.taints?.filter(({ key }) => !key.startsWith('node.kubernetes.io/') && key !== TAINT);
  const assumed = metadata.annotations?.[Annotation.assumed];
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: 'added-node', labels, annotations: assumed ? { [Annotation.assumed]: assumed } : undefined },
    spec: { taints: taints?.length ? taints : undefined },
    status: { capacity: status?.capacity, allocatable: status?.allocatable },
  };
}

function groupOf(node: Node): string {
  const { metadata, spec } = templateOf(node);
  return JSON.stringify([Object.entries(metadata.labels ?? {}).sort(), spec, allocatableOf(node).cpu]);
}

function isLittleUsed(node: Node, pods: readonly Pod[]): boolean {
  const requested: Record<string, number> = {};
  for (const { spec } of pods) addAmounts(requested, podRequests(spec));
  const room = allocatableOf(node);
  return ['cpu', 'memory'].every((name) => (requested[name] ?? 0) < UTILIZATION_THRESHOLD * (room[name] ?? 0));
}

function pinsItsNode(pod: Pod): boolean {
  const stated = pod.metadata.annotations?.[SAFE_TO_EVICT];
  if (stated !== undefined) return stated !== 'true';
  return !controllerOf(pod) || (pod.spec.volumes?.some((volume) => volume.emptyDir) ?? false);
}

function providerFor(objects: readonly ApiObject[], settings: Settings): Provider {
  const groups = new Map<string, { template: Node; minimum: number }>();
  for (const object of objects) {
    if (!isKind(object, 'Node') || object.metadata.labels?.[CONTROL_PLANE] !== undefined) continue;
    const node = completeNode(object, settings, 0);
    groups.set(groupOf(node), { template: templateOf(node), minimum: (groups.get(groupOf(node))?.minimum ?? 0) + 1 });
  }
  const limit = readSetting(settings, maxNodes) || Infinity;
  const wait = readSetting(settings, unneededTime);
  return {
    name: CLUSTER_AUTOSCALER,
    taint: TAINT,
    reads: [],
    offers: (_context, _pod, nodes) =>
      nodes.length < limit ? [...groups.values()].map(({ template }) => template) : [],
    removableAfter(context, node, pods) {
      const group = groupOf(node);
      const size = context.list('Node').filter((other) => groupOf(other) === group).length;
      const stays =
        size <= (groups.get(group)?.minimum ?? size) || node.metadata.annotations?.[SCALE_DOWN_DISABLED] === 'true';
      return stays || pods.some(pinsItsNode) || !isLittleUsed(node, pods) ? undefined : wait;
    },
  };
}

export const clusterAutoscaler: Addon = {
  name: CLUSTER_AUTOSCALER,
  summary: 'Gives a pod that fits nowhere a node like one of the cluster, and drains little-used nodes again.',
  omits: 'Expanders, a maximum for each group, groups with no node, and the delays after adding or deleting a node.',
  settings: [enabled, maxNodes, unneededTime, provisionTime],
  makes: ['Node'],
  isWanted: ({ settings }) => readSetting(settings, enabled),
  create: ({ objects, kinds, settings }) =>
    nodeAutoscaler(providerFor(objects, settings), kinds, readSetting(settings, provisionTime)),
};
