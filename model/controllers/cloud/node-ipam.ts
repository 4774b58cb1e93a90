// Gives each Node a range of pod addresses. Upstream: pkg/controller/nodeipam/ipam/range_allocator.go.
// Leaves out IPv6. Pods' addresses are not drawn from these ranges.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Reconcile, watch } from '../../client/controller.ts';
import { isGone } from '../../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../../client/sync.ts';
import { keyOf, uidOf } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import { booleanType, readSetting, type Setting } from '../../objects/settings.ts';
import type { ControllerDefinition } from '../definition.ts';

export const allocateNodeCidrs: Setting<boolean> = {
  name: 'allocate-node-cidrs',
  summary: 'Whether each Node without a podCIDR gets a /24 of cluster-cidr.',
  default: 'false',
  type: booleanType,
};

/** The first /24 and how many there are. */
type Ranges = Readonly<{ first: number; count: number }>;

const clusterCidr: Setting<Ranges> = {
  name: 'cluster-cidr',
  summary: "The addresses from which Nodes' ranges are taken.",
  default: '10.128.0.0/9',
  type: {
    expected: 'an IPv4 range from /8 to /24, such as 10.244.0.0/16',
    parse(text) {
      const [a = NaN, b = 0, c = 0, d = 0, bits = 0] =
        /^(\d+)\.(\d+)\.(\d+)\.(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
      if (!(Math.max(a, b, c, d) <= 255 && bits >= 8 && bits <= 24)) return undefined;
      const count = 2 ** (24 - bits);
      return { first: ((a << 16) | (b << 8) | c) & -count, count };
    },
  },
};

/** By Node UID: the range that it has, or is being given. */
type Memory = Map<string, string>;

function reserve(memory: Memory, uid: string, { first, count }: Ranges): string | undefined {
  const taken = new Set(memory.values());
  for (let block = first; block < first + count && !memory.has(uid); block++) {
    const range = `${block >> 16}.${(block >> 8) & 255}.${block & 255}.0/24`;
    if (!taken.has(range)) memory.set(uid, range);
  }
  return memory.get(uid);
}

function* syncNode(key: string, sync: Sync<Memory>, ranges: Ranges): Reconcile {
  const node = sync.get('Node', key);
  if (!node || node.spec?.podCIDR) return;
  const uid = uidOf(node);
  const podCIDR = sync.use(({ memory }) => reserve(memory, uid, ranges));
  if (!podCIDR) throw new Retry();
  const reply = yield* api.patch(node, 'merge', { metadata: { uid }, spec: { podCIDR, podCIDRs: [podCIDR] } });
  if (!isGone(reply)) orRetry(reply);
}

function consider(node: Node, context: Context<Memory>): void {
  if (node.spec?.podCIDR) context.memory.set(uidOf(node), node.spec.podCIDR);
  else context.enqueue(keyOf(node));
}

export const nodeIpamController: ControllerDefinition<unknown> = {
  name: 'node-ipam-controller',
  aliases: ['nodeipam'],
  summary: 'With allocate-node-cidrs, gives each Node a podCIDR.',
  omits: "IPv6, and other sizes than /24. Pods' addresses are not drawn from it.",
  settings: [allocateNodeCidrs, clusterCidr],
  hasWork: ({ settings }) => readSetting(settings, allocateNodeCidrs),
  create(_policies, { settings }) {
    const ranges = readSetting(settings, clusterCidr);
    return {
      name: 'node-ipam-controller',
      memory: (): Memory => new Map(),
      watches: [
        watch<'Node', Memory>('Node', {
          add: consider,
          update(previous, next, context) {
            if (uidOf(previous) !== uidOf(next)) context.memory.delete(uidOf(previous));
            consider(next, context);
          },
          delete: (node, { memory }) => void memory.delete(uidOf(node)),
        }),
      ],
      sync: (key, sync: Sync<Memory>) => syncNode(key, sync, ranges),
    };
  },
};
