// The descheduler: a process of its own that, at each interval, evicts the pods that its plugins find badly placed.
// Upstream: kubernetes-sigs/descheduler 0.36, pkg/descheduler. Where it takes pods in a map's order, this takes the newest.
// A pass that could find nothing new is skipped.
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Component, type Controller, type Handlers, type Reconcile, watch } from '../client/controller.ts';
import type { Sync } from '../client/sync.ts';
import { type ApiObject, controllerOf } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';
import { readSetting, type Setting, type Settings } from '../objects/settings.ts';
import { parseDuration } from '../objects/time.ts';
import { duplicates } from './duplicates.ts';
import { minAgeReachedAt, evictorOf } from './evictor.ts';
import { DESCHEDULER, type DeschedulerPolicy, DUPLICATES, type EvictorArgs, type Plugin } from './policy.ts';
import { skewed } from './spread.ts';
import { viewOf } from './view.ts';

declare module '../client/facts.ts' {
  interface FactTypes {
    /** The descheduler is about to ask for this pod's eviction. */
    descheduling: { pod: Pod; plugin: Plugin['name'] };
  }
}

export const deschedulingInterval: Setting<number> = {
  name: 'descheduling-interval',
  summary: "The time between the descheduler's passes, if the input holds its policy.",
  default: '5m',
  type: { expected: 'a duration above zero, such as 2m', parse: (text) => parseDuration(text) || undefined },
};

export const deschedulerDescription = {
  summary:
    'Evicts duplicates, and pods that break a spread constraint. It runs if the input holds a DeschedulerPolicy.',
  omits: 'Every plugin but DefaultEvictor, RemoveDuplicates and RemovePodsViolatingTopologySpreadConstraint.',
};

export interface DeschedulerMemory {
  /** When the last pass began. The next comes a whole number of intervals later. */
  passedAt: number;
  /** What last evicted a pod of each controller, by the controller's UID. */
  readonly evictedBy: Map<string | undefined, Readonly<{ plugin: Plugin; evictor: EvictorArgs }>>;
}

const PASS = 'pass';

function victims(context: Context<unknown>, policy: DeschedulerPolicy, args: EvictorArgs, plugin: Plugin): Pod[] {
  const view = viewOf(context);
  const nodes = view.readyNodes(policy.nodeSelector);
  if (nodes.length < 2) return [];
  const evictor = evictorOf(view, args);
  return plugin.name === DUPLICATES ? duplicates(view, nodes, evictor, plugin) : skewed(view, nodes, evictor, plugin);
}

function isAtLimit(policy: DeschedulerPolicy, evicted: readonly Pod[], { metadata, spec }: Pod): boolean {
  const reached = (limit: number | undefined, counts: (pod: Pod) => boolean): boolean =>
    limit !== undefined && evicted.filter(counts).length >= limit;
  return (
    reached(policy.maxNoOfPodsToEvictTotal, () => true) ||
    reached(policy.maxNoOfPodsToEvictPerNode, (pod) => pod.spec.nodeName === spec.nodeName) ||
    reached(policy.maxNoOfPodsToEvictPerNamespace, (pod) => pod.metadata.namespace === metadata.namespace)
  );
}

/** Gives whether a request failed for a reason whose end no event would tell of. */
function* pass(sync: Sync<DeschedulerMemory>, policy: DeschedulerPolicy): Reconcile<boolean> {
  const evicted: Pod[] = [];
  let mustRetry = false;
  for (const { evictor, plugins } of policy.profiles) {
    for (const plugin of plugins) {
      for (const pod of sync.use((context) => victims(context, policy, evictor, plugin))) {
        if (isAtLimit(policy, evicted, pod)) continue;
        sync.use((context) => {
          context.record({ type: 'descheduling', pod, plugin: plugin.name });
          context.memory.evictedBy.set(controllerOf(pod)?.uid, { plugin, evictor });
        });
        const reply = yield* api.evict(pod, { gracePeriodSeconds: policy.gracePeriodSeconds });
        if (reply.ok) evicted.push(pod);
        else mustRetry ||= reply.code > 500;
      }
    }
  }
  return mustRetry;
}

/** When the next pod gets past a `minPodAge`. */
function nextMinAgeReached(context: Context<unknown>, { profiles }: DeschedulerPolicy): number {
  let next = Infinity;
  for (const { minPodAge } of profiles.map(({ evictor }) => evictor)) {
    if (minPodAge === undefined) continue;
    for (const pod of context.list('Pod')) {
      const time = minAgeReachedAt(pod, minPodAge);
      if (time > context.now) next = Math.min(next, time);
    }
  }
  return next;
}

export function descheduler(policy: DeschedulerPolicy, settings: Settings, kinds: readonly string[]): Component {
  const interval = readSetting(settings, deschedulingInterval);
  const passAgain = (context: Context<DeschedulerMemory>, notBefore = 0): void => {
    const { now, memory } = context;
    // The handlers see the first list before `start`, which covers it.
    if (notBefore === Infinity || memory.passedAt < 0) return;
    const intervals = Math.ceil((Math.max(notBefore, now + 1) - memory.passedAt) / interval);
    context.enqueueAfter(PASS, memory.passedAt + intervals * interval - now);
  };
  const onChange: Handlers<ApiObject, DeschedulerMemory> = {
    add: (_object, context) => passAgain(context),
    update: (_previous, _next, context) => passAgain(context),
    delete: (_object, context) => passAgain(context),
  };
  const read = ['Pod', 'Node', 'PodDisruptionBudget', 'PriorityClass', 'Namespace'];
  const controller: Controller<DeschedulerMemory> = {
    name: DESCHEDULER,
    watches: read.filter((kind) => kinds.includes(kind)).map((kind) => watch(kind, onChange)),
    memory: () => ({ passedAt: -1, evictedBy: new Map() }),
    start(context) {
      context.memory.passedAt = context.now;
      if (context.count('Pod') > 0) context.enqueue(PASS);
    },
    *sync(_key, sync) {
      sync.use(({ memory, now }) => (memory.passedAt = now));
      const mustRetry = yield* pass(sync, policy);
      sync.use((context) => passAgain(context, mustRetry ? 0 : nextMinAgeReached(context, policy)));
    },
  };
  return { controllers: [controller as Controller] };
}
