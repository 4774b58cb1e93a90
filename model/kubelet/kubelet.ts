// The kubelet: admits the pods bound to its node, runs them, reports them and evicts them. Upstream: pkg/kubelet.
// Leaves out images, devices, CPU and memory managers, and events.
import type { Filter } from '../apiserver/requests.ts';
import { type Component, type Controller, watch } from '../client/controller.ts';
import type { Sync } from '../client/sync.ts';
import { keyOf, uidOf } from '../objects/meta.ts';
import { observePressure, scheduleEviction, syncEviction } from './eviction.ts';
import type { Machine } from './machine.ts';
import {
  ADMISSION,
  createMemory,
  EVICTION,
  type Kubelet,
  type KubeletMemory,
  NODE_STATUS,
  SHUTDOWN,
} from './memory.ts';
import { checkNodeStatus, syncNodeStatus } from './node-status.ts';
import { admitFirstList, podChanged, podRemoved, resumeAdmission } from './pod-events.ts';
import { syncPod, syncPodWithVolumes } from './pod-worker.ts';
import type { KubeletConfig } from './settings.ts';
import { syncShutdown } from './shutdown.ts';
import { thresholdsMet } from './thresholds.ts';
import { type StorageUse, wakeMountable } from './volumes.ts';

export { type KubeletPolicies, kubeletPolicies } from './policies.ts';
export { kubeletSettings } from './settings.ts';

/** A kubelet's process and actor. */
export function kubeletName(node: string): string {
  return `kubelet/${node}`;
}

function nodeAdded(kubelet: Kubelet): void {
  const { memory } = kubelet;
  memory.registered = true;
  if (!memory.started) return;
  checkNodeStatus(kubelet);
  for (const key of memory.machine.staticPods.keys()) if (!kubelet.get('Pod', key)) kubelet.enqueue(key);
}

function startUp(kubelet: Kubelet, config: KubeletConfig, seesPressureFirst: boolean): void {
  const { memory } = kubelet;
  memory.started = true;
  if (seesPressureFirst) observePressure(kubelet, config);
  admitFirstList(kubelet, config);
  observePressure(kubelet, config);
  checkNodeStatus(kubelet);
  scheduleEviction(kubelet, config);
  if (memory.machine.shutdown) kubelet.enqueue(SHUTDOWN);
}

export const START_ORDERS = ['admission-first', 'pressure-first'] as const;

/** A new kubelet's first look at pressure races with its admission of the pods. If it wins, they are rejected. */
function startUnderPressure(sync: Sync<KubeletMemory>, config: KubeletConfig): void {
  const winner = sync.choose(START_ORDERS);
  sync.use((kubelet) => startUp(kubelet, config, winner === 'pressure-first'));
}

function kubeletController(config: KubeletConfig, storage: StorageUse): Controller<KubeletMemory, Machine> {
  return {
    name: 'kubelet',
    memory: (machine) => createMemory(machine, storage),
    watches: [
      watch<'Pod', KubeletMemory>('Pod', {
        add(pod, kubelet) {
          if (kubelet.memory.started) podChanged(kubelet, config, pod);
        },
        update(_previous, pod, kubelet) {
          if (kubelet.memory.started) podChanged(kubelet, config, pod);
        },
        delete: (pod, kubelet) => podRemoved(kubelet, pod),
      }),
      watch<'Node', KubeletMemory>('Node', {
        add(node, kubelet) {
          nodeAdded(kubelet);
          wakeMountable(kubelet, node);
        },
        update(_previous, node, kubelet) {
          if (kubelet.memory.started) checkNodeStatus(kubelet);
          wakeMountable(kubelet, node);
        },
      }),
    ],
    start(kubelet) {
      const { memory } = kubelet;
      const { continuing } = memory.machine;
      memory.registered ||= continuing;
      if (!memory.registered) kubelet.enqueue(NODE_STATUS);
      const races =
        config.delays && !continuing && kubelet.count('Pod') > 0 && thresholdsMet(memory, config).length > 0;
      if (races) kubelet.enqueue(ADMISSION);
      else startUp(kubelet, config, false);
    },
    *sync(key, sync) {
      if (key === NODE_STATUS) return yield* syncNodeStatus(sync);
      if (key.includes('/')) return yield* (storage === 'none' ? syncPod : syncPodWithVolumes)(key, sync, config);
      if (!sync.use(({ memory }) => memory.started)) startUnderPressure(sync, config);
      else if (key === EVICTION) syncEviction(sync, config);
      else sync.use((kubelet) => (key === SHUTDOWN ? syncShutdown : resumeAdmission)(kubelet, config));
    },
    holds: ({ workers }, object) => workers.get(keyOf(object))?.sandbox === uidOf(object),
  };
}

/** Returns the component for each node. Its host is the node's `Machine`, on which `afterSync` may act. */
export function kubelet(
  config: KubeletConfig,
  kinds: readonly string[],
  afterSync: Controller<KubeletMemory>['afterSync'],
): (node: string) => Component {
  const storage = !kinds.includes('PersistentVolume') ? 'none' : kinds.includes('CSIDriver') ? 'drivers' : 'claims';
  const controllers = [{ ...kubeletController(config, storage), afterSync }];
  const where = (field: string, value: string): Filter => ({ fieldSelector: [{ field, operator: '=', value }] });
  return (node) => ({
    controllers,
    filters: { Pod: where('spec.nodeName', node), Node: where('metadata.name', node) },
  });
}
