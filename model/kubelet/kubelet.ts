// The kubelet: admits the pods bound to its node, runs them, reports them and evicts them. Upstream: pkg/kubelet.
// Leaves out probes, images, limits and graceful node shutdown.
import type { Filter } from '../apiserver/requests.ts';
import { type Component, type Controller, watch } from '../client/controller.ts';
import { keyOf, uidOf } from '../objects/meta.ts';
import { durationType, readSetting, type Setting, type Settings } from '../objects/settings.ts';
import { observePressure, scheduleEviction, syncEviction } from './eviction.ts';
import type { Machine } from './machine.ts';
import { createMemory, EVICTION, type Kubelet, type KubeletMemory, NODE_STATUS } from './memory.ts';
import { checkNodeStatus, syncNodeStatus } from './node-status.ts';
import { admitFirstList, podChanged, podRemoved } from './pod-events.ts';
import { syncPod, syncPodWithVolumes } from './pod-worker.ts';
import type { KubeletPolicies } from './policies.ts';
import { allocatableSettings } from './registration.ts';
import { type StorageUse, wakeMountable } from './volumes.ts';

export { type KubeletPolicies, kubeletPolicies } from './policies.ts';

const transitionPeriod: Setting<number> = {
  name: 'eviction-pressure-transition-period',
  summary: 'How long a pressure condition outlasts the pressure.',
  default: '5m',
  type: durationType,
};

export const kubeletSettings: readonly Setting<unknown>[] = [...allocatableSettings, transitionPeriod];

/** A kubelet's process and actor. */
export function kubeletName(node: string): string {
  return `kubelet/${node}`;
}

function nodeAdded(context: Kubelet): void {
  const { memory } = context;
  memory.registered = true;
  if (!memory.started) return;
  checkNodeStatus(context);
  for (const key of memory.machine.staticPods.keys()) if (!context.get('Pod', key)) context.enqueue(key);
}

function kubeletController(
  policies: KubeletPolicies,
  transition: number,
  storage: StorageUse,
): Controller<KubeletMemory, Machine> {
  return {
    name: 'kubelet',
    memory: (machine) => createMemory(machine, storage),
    watches: [
      watch<'Pod', KubeletMemory>('Pod', {
        add(pod, context) {
          if (context.memory.started) podChanged(context, policies, pod);
        },
        update: (_previous, pod, context) => podChanged(context, policies, pod),
        delete: (pod, context) => podRemoved(context, pod),
      }),
      watch<'Node', KubeletMemory>('Node', {
        add(node, context) {
          nodeAdded(context);
          wakeMountable(context, node);
        },
        update(_previous, node, context) {
          checkNodeStatus(context);
          wakeMountable(context, node);
        },
      }),
    ],
    start(context) {
      const { memory } = context;
      memory.started = true;
      memory.registered ||= memory.machine.continuing;
      if (!memory.registered) context.enqueue(NODE_STATUS);
      // Upstream's first look at pressure races with this admission. It needs statistics, so it is taken to lose.
      admitFirstList(context, policies);
      if (storage !== 'none' && context.get('Node', memory.machine.name)?.status?.volumesInUse)
        checkNodeStatus(context);
      observePressure(context, transition);
      scheduleEviction(context);
    },
    *sync(key, sync) {
      if (key === NODE_STATUS) yield* syncNodeStatus(sync);
      else if (key === EVICTION) syncEviction(sync, policies, transition);
      else yield* (storage === 'none' ? syncPod : syncPodWithVolumes)(key, sync, policies);
    },
    holds: ({ workers }, object) => workers.get(keyOf(object))?.sandbox === uidOf(object),
  };
}

/** Returns the component for each node. Its host is the node's `Machine`. */
export function kubelet(
  policies: KubeletPolicies,
  settings: Settings,
  kinds: readonly string[] = [],
): (node: string) => Component {
  const storage = !kinds.includes('PersistentVolume') ? 'none' : kinds.includes('CSIDriver') ? 'drivers' : 'claims';
  const controllers = [kubeletController(policies, readSetting(settings, transitionPeriod), storage)];
  const where = (field: string, value: string): Filter => ({ fieldSelector: [{ field, operator: '=', value }] });
  return (node) => ({
    controllers,
    filters: { Pod: where('spec.nodeName', node), Node: where('metadata.name', node) },
  });
}
