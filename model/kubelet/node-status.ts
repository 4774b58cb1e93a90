// Registers the Node and keeps its conditions true. Upstream: pkg/kubelet/kubelet_node_status.go.
// A report that would change nothing but the heartbeat time is never sent.
import { api } from '../client/api.ts';
import type { Reconcile } from '../client/controller.ts';
import { isGone, rewrite } from '../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../client/sync.ts';
import { type Condition, findCondition, withCondition } from '../objects/meta.ts';
import { type Node, type Pressure, PRESSURE_CONDITIONS, PRESSURES } from '../objects/node.ts';
import { toTimestamp } from '../objects/time.ts';
import { type Kubelet, type KubeletMemory, NODE_STATUS } from './memory.ts';
import { volumesInUse } from './volumes.ts';

type Wording = readonly [reason: string, message: string];

const WORDINGS: Readonly<Record<Pressure, readonly [clear: Wording, raised: Wording]>> = {
  memory: [
    ['KubeletHasSufficientMemory', 'kubelet has sufficient memory available'],
    ['KubeletHasInsufficientMemory', 'kubelet has insufficient memory available'],
  ],
  disk: [
    ['KubeletHasNoDiskPressure', 'kubelet has no disk pressure'],
    ['KubeletHasDiskPressure', 'kubelet has disk pressure'],
  ],
  pid: [
    ['KubeletHasSufficientPID', 'kubelet has sufficient PID available'],
    ['KubeletHasInsufficientPID', 'kubelet has insufficient PID available'],
  ],
};

/** `unready` says why the node is not ready, if it is not. */
export function nodeConditions(
  unready: string | undefined,
  raised: Pick<ReadonlySet<Pressure>, 'has'>,
  now: number,
): Condition[] {
  const time = toTimestamp(now);
  const condition = (type: string, holds: boolean, [reason, message]: Wording): Condition => {
    return {
      type,
      status: holds ? 'True' : 'False',
      reason,
      message,
      lastHeartbeatTime: time,
      lastTransitionTime: time,
    };
  };
  return [
    ...PRESSURES.map((each) =>
      condition(PRESSURE_CONDITIONS[each], raised.has(each), WORDINGS[each][raised.has(each) ? 1 : 0]),
    ),
    unready === undefined
      ? condition('Ready', true, ['KubeletReady', 'kubelet is posting ready status'])
      : condition('Ready', false, ['KubeletNotReady', unready]),
  ];
}

function whyUnready({ machine, shutdownAt }: KubeletMemory): string | undefined {
  if (shutdownAt !== undefined) return 'node is shutting down';
  return machine.healthy ? undefined : 'container runtime is down';
}

function says(node: Node, type: string, holds: boolean): boolean {
  return findCondition(node.status?.conditions, type)?.status === (holds ? 'True' : 'False');
}

/** Queues a report if the cached Node differs from what the kubelet knows. A deleted Node stays deleted. */
export function checkNodeStatus(kubelet: Kubelet): void {
  const { machine, conditions } = kubelet.memory;
  const node = kubelet.get('Node', machine.name);
  if (!node) return;
  const current =
    node.status?.allocatable !== undefined &&
    says(node, 'Ready', whyUnready(kubelet.memory) === undefined) &&
    PRESSURES.every((pressure) => says(node, PRESSURE_CONDITIONS[pressure], conditions.has(pressure)));
  if (!current || volumesInUse(kubelet.memory, node)) kubelet.enqueue(NODE_STATUS);
}

function withStatus(node: Node, own: Node, conditions: readonly Condition[]): Node {
  const { capacity = own.status?.capacity, allocatable = own.status?.allocatable } = node.status ?? {};
  const { addresses, daemonEndpoints, nodeInfo } = own.status ?? {};
  const merged = conditions.reduce<readonly Condition[] | undefined>(withCondition, node.status?.conditions);
  return {
    ...node,
    status: { addresses, daemonEndpoints, nodeInfo, ...node.status, capacity, allocatable, conditions: merged },
  };
}

/** A Node as it can be created, without what the server gave it before. */
export function registrationOf({ apiVersion, kind, metadata, spec, status }: Node): Node {
  const { name, labels, annotations } = metadata;
  const { volumesAttached: _attached, volumesInUse: _inUse, ...own } = status ?? {};
  return { apiVersion, kind, metadata: { name, labels, annotations }, spec, status: status && own };
}

export function* syncNodeStatus(sync: Sync<KubeletMemory>): Reconcile {
  const { own, cached, registered, conditions } = sync.use((kubelet) => {
    const { machine, registered, conditions } = kubelet.memory;
    const report = nodeConditions(whyUnready(kubelet.memory), conditions, kubelet.now);
    return { own: machine.node, cached: kubelet.get('Node', machine.name), registered, conditions: report };
  });
  if (cached) {
    const reply = yield* rewrite(cached, 'status', (node) => {
      const current = conditions.every(({ type, status }) => says(node, type, status === 'True'));
      const next = current && node.status?.allocatable ? undefined : withStatus(node, own, conditions);
      const inUse = sync.use(({ memory }) => volumesInUse(memory, node));
      if (!inUse) return next;
      return { ...node, status: { ...(next ?? node).status, volumesInUse: inUse.length > 0 ? inUse : undefined } };
    });
    if (!isGone(reply)) orRetry(reply);
  } else if (!registered) {
    const reply = yield* api.create(withStatus(registrationOf(own), own, conditions));
    if (!reply.ok && reply.reason !== 'AlreadyExists') throw new Retry(reply);
    sync.use(({ memory }) => (memory.registered = true));
  }
}
