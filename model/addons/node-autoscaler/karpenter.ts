// Karpenter: nodes within a NodePool's requirements and limits, and their consolidation.
// Upstream: kubernetes-sigs/karpenter, pkg/controllers/{provisioning,disruption}. It knows no instance types or prices.
import type { Context } from '../../client/context.ts';
import { NODE_POOL, type NodePool } from '../../objects/addons.ts';
import { kindOf } from '../../objects/kinds.ts';
import type { ApiObject, Labels } from '../../objects/meta.ts';
import { HOSTNAME_LABEL, type Node, ZONE_LABEL } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import { formatAmount } from '../../objects/quantity.ts';
import { addAmounts, amountsOf, podRequests } from '../../objects/resources.ts';
import { labelValue, meetsRequirement, type Requirement } from '../../objects/selectors.ts';
import { readSetting } from '../../objects/settings.ts';
import { parseDuration, SECOND } from '../../objects/time.ts';
import type { Addon } from '../addon.ts';
import { nodeAutoscaler, type Provider, provisionTime } from './controller.ts';
import { daemonsFor } from './trial.ts';

const KARPENTER = 'karpenter';
const POOL_LABEL = 'karpenter.sh/nodepool';
const DO_NOT_DISRUPT = 'karpenter.sh/do-not-disrupt';
/** It looks again after this long before it acts on a node. */
const VALIDATION_PERIOD = 15 * SECOND;
const SMALLEST = amountsOf({ cpu: '2', memory: '8Gi', 'ephemeral-storage': '128Gi', pods: '110' });
/** Labels that a machine can have without its pool naming them. */
const WELL_KNOWN = /^((topology|node)\.)?kubernetes\.io\/|^karpenter\./;
const STANDARD: Labels = { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' };

const oneOf = (labels: Labels = {}): Requirement[] =>
  Object.entries(labels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));

/** Labels that meet both. The scheduler's filters have the last word on the pod's part. */
function labelsFor(ofPool: readonly Requirement[], ofPod: readonly Requirement[]): Labels | undefined {
  const labels: Record<string, string> = { ...STANDARD };
  const all = [...ofPool, ...ofPod.filter(({ key }) => WELL_KNOWN.test(key) || ofPool.some((own) => own.key === key))];
  for (const key of new Set(all.map((each) => each.key))) {
    const own = all.filter((each) => each.key === key);
    const named = own.flatMap(({ operator, values = [] }) =>
      operator === 'Gt' || operator === 'Lt' ? String(Number(values[0]) + (operator === 'Gt' ? 1 : -1)) : values,
    );
    const candidates = [labelValue(labels, key), ...named, 'any'];
    const fitting = candidates.filter((value) => own.every((each) => meetsRequirement(each, value)));
    if (fitting.length === 0) return undefined;
    if (fitting[0] !== undefined && key !== HOSTNAME_LABEL) labels[key] = fitting[0];
  }
  return labels;
}

/** The smallest power of two of each resource that holds these pods. */
function sizedFor(node: Node, pods: readonly Pod[]): Node {
  const needed: Record<string, number> = {};
  for (const { spec } of pods) addAmounts(needed, podRequests(spec));
  const sizes = Object.keys({ ...SMALLEST, ...needed }).map((resource) => {
    let size = SMALLEST[resource] ?? 1;
    while (size < (needed[resource] ?? 0)) size *= 2;
    return [resource, formatAmount(resource, size)] as const;
  });
  const capacity = Object.fromEntries(sizes);
  return { ...node, status: { capacity, allocatable: capacity } };
}

function isWithinLimits({ metadata, spec }: NodePool, nodes: readonly Node[]): boolean {
  const total: Record<string, number> = {};
  for (const node of nodes)
    if (node.metadata.labels?.[POOL_LABEL] === metadata.name)
      addAmounts(total, { ...amountsOf(node.status?.capacity), nodes: 1 });
  return Object.entries(amountsOf(spec.limits)).every(([resource, limit]) => (total[resource] ?? 0) <= limit);
}

function offersOf(context: Context<unknown>, pool: NodePool, pod: Pod, nodes: readonly Node[]): Node[] {
  const { metadata, spec: { requirements = [], taints } = {} } = pool.spec.template;
  const ofPool = [...requirements, ...oneOf({ ...metadata?.labels, [POOL_LABEL]: pool.metadata.name })];
  const required = pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  const terms = required?.nodeSelectorTerms.map(({ matchExpressions = [] }) => matchExpressions) ?? [[]];
  const zones = new Set([
    ...requirements.flatMap(({ key, values = [] }) => (key === ZONE_LABEL ? values : [])),
    ...nodes.flatMap((node) => labelValue(node.metadata.labels, ZONE_LABEL) ?? []),
  ]);
  return [...[...zones].map((zone) => oneOf({ [ZONE_LABEL]: zone })), []].flatMap((zone) =>
    terms.flatMap((term) => {
      const labels = labelsFor(ofPool, [...zone, ...term, ...oneOf(pod.spec.nodeSelector)]);
      if (!labels) return [];
      const bare: Node = {
        apiVersion: 'v1',
        kind: 'Node',
        metadata: { name: pool.metadata.name, labels },
        spec: { taints },
      };
      const node = sizedFor(bare, [pod, ...daemonsFor(context, bare)]);
      return isWithinLimits(pool, [...nodes, node]) ? node : [];
    }),
  );
}

const optsOut = ({ metadata }: ApiObject): boolean => metadata.annotations?.[DO_NOT_DISRUPT] === 'true';

const provider: Provider = {
  name: KARPENTER,
  taint: 'karpenter.sh/disrupted',
  reads: [NODE_POOL],
  offers: (context, pod, nodes) =>
    (context.list(NODE_POOL) as NodePool[])
      .toSorted((a, b) => (b.spec.weight ?? 0) - (a.spec.weight ?? 0))
      .flatMap((pool) => offersOf(context, pool, pod, nodes)),
  removableAfter(context, node, pods) {
    const pool = context.get(NODE_POOL, node.metadata.labels?.[POOL_LABEL]) as NodePool | undefined;
    if (!pool || optsOut(node) || pods.some(optsOut)) return undefined;
    const { consolidationPolicy, consolidateAfter = '0s', budgets = [] } = pool.spec.disruption ?? {};
    const reason = pods.length === 0 ? 'Empty' : 'Underutilized';
    const isForbidden = budgets.some(
      ({ nodes, schedule, reasons = [reason] }) =>
        parseInt(String(nodes)) === 0 && !schedule && reasons.includes(reason),
    );
    const wait = parseDuration(consolidateAfter);
    if (isForbidden || wait === undefined || (pods.length > 0 && consolidationPolicy === 'WhenEmpty')) return undefined;
    return wait + VALIDATION_PERIOD;
  },
};

export const karpenter: Addon = {
  name: KARPENTER,
  summary: 'Gives a pod that fits nowhere a node from a NodePool, and drains the nodes whose pods fit elsewhere.',
  omits:
    'Instance types and prices, and so the replacement of a node by a cheaper one; drift, expiry, interruptions, ' +
    'startupTaints and NodeClaims. It removes one node at a time.',
  settings: [provisionTime],
  makes: ['Node'],
  isWanted: ({ objects }) => objects.some((object) => kindOf(object) === NODE_POOL),
  create: ({ kinds, settings }) => nodeAutoscaler(provider, kinds, readSetting(settings, provisionTime)),
};
