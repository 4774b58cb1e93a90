// kube-scheduler with its default profile: it binds each waiting pod to the best node that can take it.
// Upstream: pkg/scheduler. Left out: other profiles, extenders, dynamic resource claims and image locality.
import type { Context } from '../client/context.ts';
import { type Component, type Controller, type Watch, watch } from '../client/controller.ts';
import { type ApiObject, keyOf, uidOf } from '../objects/meta.ts';
import { durationType, readSetting, type Setting, type Settings } from '../objects/settings.ts';
import { expireAssumptions, EXPIRY_KEY } from './cache.ts';
import { bindAfterVolumes, scheduleOne, type Turn } from './cycle.ts';
import { nodeDeleted, nodeUpdated, podAdded, podDeleted, podUpdated } from './handlers.ts';
import { createMemory, type Scheduler, type SchedulerMemory } from './memory.ts';
import type { SchedulerPolicies } from './policies.ts';
import { offerHead } from './queue.ts';
import { changedSilently } from './requeue.ts';
import { createStorage } from './storage.ts';
import { isVolumeWait, storageWatches, wakeVolumeWaits } from './volume-binding.ts';

export { type SchedulerPolicies, schedulerPolicies } from './policies.ts';

export const SCHEDULER = 'scheduler';

const flushSetting: Setting<number> = {
  name: 'pod-max-in-unschedulable-pods-duration',
  summary: 'How long the scheduler lets an unschedulable pod wait for an event before it tries again anyway.',
  default: '5m',
  type: durationType,
};

export const schedulerSettings: readonly Setting<unknown>[] = [flushSetting];

function holds({ queued, cached }: SchedulerMemory, object: ApiObject): boolean {
  if (object.kind !== 'Pod') return false;
  const stage = cached.get(uidOf(object))?.stage;
  // An assumption whose bind is under way is settled by the reply.
  return (stage !== undefined && stage !== 'binding') || queued.get(keyOf(object))?.pod.metadata.uid === uidOf(object);
}

function namespaceChanged(state: Scheduler, { metadata }: ApiObject): void {
  const { namespaces } = state.memory.snapshot;
  if (namespaces.get(metadata.name) === metadata.labels) return;
  namespaces.set(metadata.name, metadata.labels);
  changedSilently(state);
}

/** `kinds` are those that the scenario can hold: the scheduler watches no other. */
export function scheduler(policies: SchedulerPolicies, settings: Settings, kinds: readonly string[] = []): Component {
  const flushAfter = readSetting(settings, flushSetting);
  const hasStorage = kinds.includes('PersistentVolume');
  const open = (context: Context<SchedulerMemory>): Scheduler => ({
    context,
    memory: context.memory,
    policies,
    flushAfter,
  });
  const handle = <A, B>(
    context: Context<SchedulerMemory>,
    act: (state: Scheduler, a: A, b: B) => void,
    a: A,
    b: B,
  ): void => {
    const state = open(context);
    act(state, a, b);
    if (hasStorage) wakeVolumeWaits(state);
    offerHead(state);
  };
  const optional: Watch<SchedulerMemory>[] = [
    watch('Service'),
    watch('PodDisruptionBudget'),
    watch('Namespace', {
      add: (namespace, context) => namespaceChanged(open(context), namespace),
      update: (_previous, next, context) => namespaceChanged(open(context), next),
    }),
  ];
  const controller: Controller<SchedulerMemory> = {
    name: SCHEDULER,
    watches: [
      watch('Node', {
        add: (node, context) => handle(context, nodeUpdated, undefined, node),
        update: (previous, next, context) => handle(context, nodeUpdated, previous, next),
        delete: (node, context) => handle(context, nodeDeleted, node, undefined),
      }),
      watch('Pod', {
        add: (pod, context) => handle(context, podAdded, pod, undefined),
        update: (previous, next, context) => handle(context, podUpdated, previous, next),
        delete: (pod, context, tombstone) => handle(context, podDeleted, pod, tombstone ? 'tombstone' : 'deleted'),
      }),
      ...optional.filter(({ kind }) => kinds.includes(kind)),
      ...(hasStorage ? storageWatches(open) : []),
    ],
    memory: () => createMemory(hasStorage ? createStorage() : undefined),
    start(context) {
      context.memory.startedAt = context.now;
    },
    *sync(key, sync) {
      const turn: Turn = {
        use: (act) => sync.use((context) => act(open(context))),
        choose: (options) => sync.choose(options),
      };
      if (isVolumeWait(key)) return yield* bindAfterVolumes(turn, key);
      if (key !== EXPIRY_KEY) return yield* scheduleOne(turn, key);
      turn.use((state) => {
        if (expireAssumptions(state)) changedSilently(state);
      });
    },
    holds,
  };
  return { controllers: [controller as Controller], filters: { Pod: policies.podFilter } };
}
