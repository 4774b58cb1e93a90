// Marks a silent node Unknown and its pods unready, and turns node conditions into taints.
// Upstream: pkg/controller/nodelifecycle. Leaves out the start-up grace period and the copying of OS labels.
import type { Context } from '../../client/context.ts';
import { type Controller, type Reconcile, watch } from '../../client/controller.ts';
import { Retry, type Sync } from '../../client/sync.ts';
import { isSilent, NODE_LEASE_NAMESPACE } from '../../objects/node-lease.ts';
import { isNodeReady, type Node } from '../../objects/node.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import type { Lease } from '../../objects/policy.ts';
import { countType, durationType, readSetting, type Setting, type SettingType } from '../../objects/settings.ts';
import type { ControllerDefinition } from '../definition.ts';
import {
  markUnready,
  type Memory,
  MONITOR,
  monitor,
  monitorAt,
  readyCondition,
  tickFrom,
  type Timing,
} from './monitor.ts';
import { changeTaints, noScheduleChange, readinessTaints } from './taints.ts';

const periodType: SettingType<number> = {
  expected: 'a duration above zero, such as 5s',
  parse: (text) => durationType.parse(text) || undefined,
};

const numberType: SettingType<number> = {
  expected: 'a number such as 0.1',
  parse: (text) => (/^\d{1,9}(\.\d{1,9})?$/.test(text) ? Number(text) : undefined),
};

const settings = {
  period: {
    name: 'node-monitor-period',
    summary: "How often the nodes' health is looked at.",
    default: '5s',
    type: periodType,
  },
  gracePeriod: {
    name: 'node-monitor-grace-period',
    summary: 'How long a node may be silent before it is marked Unknown.',
    default: '50s',
    type: periodType,
  },
  rate: {
    name: 'node-eviction-rate',
    summary: 'Unready nodes per second that get a NoExecute taint, in each zone.',
    default: '0.1',
    type: numberType,
  },
  secondaryRate: {
    name: 'secondary-node-eviction-rate',
    summary: 'The same rate in a large zone that is unhealthy.',
    default: '0.01',
    type: numberType,
  },
  largeSize: {
    name: 'large-cluster-size-threshold',
    summary: 'In an unhealthy zone of up to this many nodes, none gets a NoExecute taint.',
    default: '50',
    type: countType,
  },
  unhealthyShare: {
    name: 'unhealthy-zone-threshold',
    summary: 'The share of unready nodes, three at least, from which a zone is unhealthy.',
    default: '0.55',
    type: numberType,
  },
} satisfies Record<keyof Timing, Setting<number>>;

function heard(context: Context<Memory>, node: string, timing: Timing): void {
  const tick = tickFrom(context.now, timing);
  context.memory.lastHeard.set(node, tick);
  monitorAt(context, tick + timing.gracePeriod, timing);
}

function leaseChanged(context: Context<Memory>, lease: Lease, timing: Timing): void {
  const { name, namespace } = lease.metadata;
  if (namespace !== NODE_LEASE_NAMESPACE) return;
  if (isSilent(lease)) heard(context, name, timing);
  else context.memory.lastHeard.delete(name);
}

function needsMonitor(node: Node | undefined): boolean {
  return node !== undefined && (!isNodeReady(node) || (!!node.spec?.taints && readinessTaints(node).length > 0));
}

function nodeChanged(context: Context<Memory>, previous: Node | undefined, node: Node, timing: Timing): void {
  const { name } = node.metadata;
  if (noScheduleChange(node)) context.enqueue(name);
  if (previous === node) return;
  if (context.memory.lastHeard.has(name)) {
    // A status report is a sign of life too.
    const before = previous && readyCondition(previous);
    const after = readyCondition(node);
    const reported = before?.lastHeartbeatTime !== after?.lastHeartbeatTime || before?.status !== after?.status;
    if (reported && after?.status !== 'Unknown') heard(context, name, timing);
  }
  if (context.memory.troubled || needsMonitor(node) || needsMonitor(previous)) monitorAt(context, context.now, timing);
}

function isOnUnreadyNode(context: Context<Memory>, pod: Pod): boolean {
  const node = pod.spec.nodeName && isReady(pod) ? context.get('Node', pod.spec.nodeName) : undefined;
  return node !== undefined && !isNodeReady(node);
}

function* syncPod(key: string, sync: Sync<Memory>): Reconcile {
  const pod = sync.get('Pod', key);
  if (!pod || !sync.use((context) => isOnUnreadyNode(context, pod))) return;
  if (!(yield* markUnready(pod, sync.now()))) throw new Retry();
}

function* syncNoSchedule(name: string, sync: Sync<Memory>): Reconcile {
  const node = sync.get('Node', name);
  const change = node && noScheduleChange(node);
  if (change && !(yield* changeTaints(node, change, sync.now()))) throw new Retry();
}

function create(timing: Timing): Controller<Memory> {
  return {
    name: nodeLifecycleController.name,
    memory: () => ({
      lastHeard: new Map(),
      zones: new Map(),
      unmarked: new Set(),
      troubled: false,
      fullDisruption: false,
    }),
    watches: [
      watch<'Node', Memory>('Node', {
        add: (node, context) => nodeChanged(context, undefined, node, timing),
        update: (previous, node, context) => nodeChanged(context, previous, node, timing),
        delete(_node, context) {
          if (context.memory.troubled) monitorAt(context, context.now, timing);
        },
      }),
      watch<'Lease', Memory>('Lease', {
        add: (lease, context) => leaseChanged(context, lease, timing),
        update(previous, lease, context) {
          if (previous !== lease) leaseChanged(context, lease, timing);
        },
      }),
      watch<'Pod', Memory>('Pod', {
        add(pod, context) {
          if (isOnUnreadyNode(context, pod)) context.enqueueObject(pod);
        },
        update(previous, pod, context) {
          if (previous.spec.nodeName !== pod.spec.nodeName && isOnUnreadyNode(context, pod)) context.enqueueObject(pod);
        },
      }),
    ],
    sync(key, sync) {
      if (key === MONITOR) return monitor(sync, timing);
      return key.includes('/') ? syncPod(key, sync) : syncNoSchedule(key, sync);
    },
  };
}

export const nodeLifecycleController: ControllerDefinition<unknown> = {
  name: 'node-lifecycle-controller',
  aliases: ['nodelifecycle'],
  summary: 'Marks silent nodes Unknown and their pods unready, and taints nodes by their conditions.',
  omits: 'A steady heartbeat takes no steps, so only the renewals around a silence are written to a Lease.',
  settings: Object.values(settings),
  create(_policies, surroundings) {
    const entries = Object.entries(settings).map(([name, each]) => [name, readSetting(surroundings.settings, each)]);
    return create(Object.fromEntries(entries) as Timing);
  },
};
