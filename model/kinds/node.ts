// Upstream: pkg/registry/core/node, and core/validation.
import { fieldSet, fill, type Json, omitEmpty, within } from '../objects/edit.ts';
import { findCondition } from '../objects/meta.ts';
import { isNodeReady, type Node, ZONE_LABEL } from '../objects/node.ts';
import { AGE, EMPTY_CELL } from './columns/cells.ts';
import { withSpec } from './defaults/metadata.ts';
import { canonicalList } from './defaults/quantities.ts';
import { statusShape } from './defaults/status.ts';
import type { KindDefinition } from './kind.ts';
import { all, at, type Errors, NONE, refuse } from './validation/errors.ts';
import { immutable } from './validation/immutable.ts';
import { checkAmounts } from './validation/resources.ts';
import { checkTaints } from './validation/scheduling.ts';

const OMITTED = fieldSet('unschedulable taints podCIDR');

const shaped = statusShape('capacity allocatable');

/** Where the two disagree, the older field wins. */
function withRanges(spec: Json): Json {
  const { podCIDR, podCIDRs } = spec as Readonly<{ podCIDR?: string; podCIDRs?: readonly string[] }>;
  const [first] = podCIDRs ?? [];
  return podCIDR && podCIDR !== first ? { ...spec, podCIDRs: [podCIDR] } : fill(spec, { podCIDR: first });
}

const checkCapacity = (status: Node['status']): Errors =>
  all(at('capacity', checkAmounts(status?.capacity)), at('allocatable', checkAmounts(status?.allocatable)));

const checkNode = ({ spec, status }: Node): Errors =>
  all(at('spec.taints', checkTaints(spec?.taints)), at('status', checkCapacity(status)));

const providerOf = ({ spec }: Node): unknown => (spec as Json | undefined)?.providerID;

function checkNodeUpdate(next: Node, previous: Node): Errors {
  const assigned = previous.spec?.podCIDR;
  return all(
    checkNode(next),
    refuse(!!assigned && next.spec?.podCIDR !== assigned, 'spec.podCIDR', 'field is immutable'),
    refuse(
      !!providerOf(previous) && providerOf(next) !== providerOf(previous),
      'spec.providerID',
      'field is immutable',
    ),
  );
}

function nodeStatus(node: Node): string {
  const ready = findCondition(node.status?.conditions, 'Ready')
    ? isNodeReady(node)
      ? 'Ready'
      : 'NotReady'
    : 'Unknown';
  return node.spec?.unschedulable ? `${ready},SchedulingDisabled` : ready;
}

function nodeRoles({ metadata }: Node): string {
  const roles = Object.keys(metadata.labels ?? {}).flatMap(
    (key) => /^node-role\.kubernetes\.io\/(.+)/.exec(key)?.[1] ?? [],
  );
  return roles.join(',') || EMPTY_CELL;
}

export const nodeKind: KindDefinition<Node> = {
  kind: 'Node',
  selectable: ['spec.unschedulable'],
  specDefaults: (spec) => omitEmpty(spec, OMITTED),
  statusDefaults(given) {
    const status = within(within(shaped(given), 'capacity', canonicalList), 'allocatable', canonicalList);
    return status.allocatable ? status : fill(status, { allocatable: status.capacity });
  },
  defaults: withSpec,
  finerDefaults: (node) => within(node, 'spec', withRanges),
  check: checkNode,
  checkUpdate: checkNodeUpdate,
  checkFinerStatus: ({ status }) => checkCapacity(status),
  checkFiner: (next, previous) =>
    previous ? at('spec', immutable<Json>('NodeSpec', next.spec ?? {}, previous.spec ?? {}, 'externalID')) : NONE,
  // A kubelet registers its Node with a status.
  initialStatus: (node) => node.status ?? {},
  columns: {
    STATUS: nodeStatus,
    ROLES: nodeRoles,
    AGE,
    ZONE: ({ metadata }) => metadata.labels?.[ZONE_LABEL] ?? EMPTY_CELL,
    TAINTS: ({ spec }) => spec?.taints?.map(({ key, effect }) => `${key}:${effect}`).join(',') || EMPTY_CELL,
  },
  gaps: [],
};
