// Deletes the pods that do not tolerate a node's NoExecute taints, or have tolerated them for long enough.
// Upstream: pkg/controller/tainteviction. It decides in its handlers, where upstream has one more queue.
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Controller, type Reconcile, watch } from '../client/controller.ts';
import { isGone, rewrite } from '../client/rewrite.ts';
import { orRetry, type Sync } from '../client/sync.ts';
import { deepEqual } from '../objects/equality.ts';
import { keyOf, uidOf } from '../objects/meta.ts';
import type { Node } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';
import { type Taint, tolerates } from '../objects/taints.ts';
import { SECOND } from '../objects/time.ts';
import type { ControllerDefinition } from './definition.ts';
import { withDisruptionTarget } from './shared/disruption-target.ts';

declare module '../client/facts.ts' {
  interface FactTypes {
    /** The pod's time on a tainted node ends `at`. */
    'toleration-timed': { pod: Pod; node: string; at: number };
    /** `late` if the pod's deletion, which should clear the mark, was seen before it. */
    'eviction-marked-done': { key: string; late: boolean };
  }
}

export const taintEvictionPolicies = {
  /** From 1.26. */
  setsDisruptionTarget: true,
  /** Whether a finished eviction stays on record under the pod's name, until the pod's deletion clears it. */
  marksDone: false,
};
type Policies = typeof taintEvictionPolicies;

interface Deadline {
  readonly uid: string;
  readonly setAt: number;
  /** Absent for an eviction that is marked as done. */
  readonly at: number | undefined;
}

export interface TaintEvictionMemory {
  /** The NoExecute taints of the nodes that have any. */
  readonly tainted: Map<string, readonly Taint[]>;
  /** By pod key. They live nowhere else, so a restart gives every pod its whole time again. */
  readonly deadlines: Map<string, Deadline>;
}
type Memory = TaintEvictionMemory;

/** Each taint is matched with its first toleration only. */
export function toleratedFor({ spec }: Pod, taints: readonly Taint[]): number {
  const times = taints.map((taint) => {
    const toleration = spec.tolerations?.find((each) => tolerates(each, taint));
    return toleration ? Math.max(0, toleration.tolerationSeconds ?? Infinity) * SECOND : 0;
  });
  return Math.min(...times);
}

function cancel(context: Context<Memory>, key: string): void {
  if (!context.memory.deadlines.delete(key)) return;
  context.cancelTimer(key);
  context.dequeue(key);
}

function judge(context: Context<Memory>, pod: Pod): void {
  const { memory, now } = context;
  const [key, node = ''] = [keyOf(pod), pod.spec.nodeName];
  const time = toleratedFor(pod, memory.tainted.get(node) ?? []);
  if (time === Infinity) return cancel(context, key);
  // As upstream, a running timer is neither shortened nor extended by another limited toleration.
  if (time > 0 && (memory.deadlines.get(key)?.setAt ?? now) < now) return;
  if (memory.deadlines.get(key)?.at === now + time) return;
  context.cancelTimer(key);
  memory.deadlines.set(key, { uid: uidOf(pod), setAt: now, at: now + time });
  context.record({ type: 'toleration-timed', pod, node, at: now + time });
  context.enqueueAfter(key, time);
}

function nodeChanged(context: Context<Memory>, node: Node, isNew: boolean): void {
  const { tainted, deadlines } = context.memory;
  const { name } = node.metadata;
  const taints = node.spec?.taints?.filter((taint) => taint.effect === 'NoExecute') ?? [];
  if (deepEqual(taints, tainted.get(name) ?? []) && !(isNew && deadlines.size > 0)) return;
  if (taints.length > 0) tainted.set(name, taints);
  else tainted.delete(name);
  for (const pod of context.list('Pod', { node: name })) judge(context, pod);
}

function podChanged(context: Context<Memory>, previous: Pod | undefined, pod: Pod): void {
  const { tainted, deadlines } = context.memory;
  if (tainted.size + deadlines.size === 0) return;
  if (previous && previous.metadata.uid !== pod.metadata.uid) cancel(context, keyOf(pod));
  else if (previous?.spec.nodeName === pod.spec.nodeName && deepEqual(previous?.spec.tolerations, pod.spec.tolerations))
    return;
  if (pod.spec.nodeName && tainted.has(pod.spec.nodeName)) judge(context, pod);
}

/** By name, gracefully, and without asking any disruption budget. */
function* evict(key: string, uid: string, now: number, policies: Policies): Reconcile {
  const live = yield* api.get('Pod', key);
  if (isGone(live)) return;
  const pod = orRetry(live);
  if (policies.setsDisruptionTarget) {
    const marked = yield* rewrite(pod, 'status', (each) => withDisruptionTarget(each, 'DeletionByTaintManager', now));
    if (isGone(marked)) return;
    orRetry(marked);
  }
  const deleted = yield* api.delete(pod, undefined, uid);
  if (!isGone(deleted)) orRetry(deleted);
}

function create(policies: Policies): Controller<Memory> {
  return {
    name: taintEvictionController.name,
    memory: () => ({ tainted: new Map(), deadlines: new Map() }),
    watches: [
      watch<'Node', Memory>('Node', {
        add: (node, context) => nodeChanged(context, node, true),
        update: (_previous, node, context) => nodeChanged(context, node, false),
        // The timers of its pods run on.
        delete: (node, { memory }) => void memory.tainted.delete(node.metadata.name),
      }),
      watch<'Pod', Memory>('Pod', {
        add: (pod, context) => podChanged(context, undefined, pod),
        update: (previous, pod, context) => podChanged(context, previous, pod),
        delete(pod, context) {
          if (context.memory.deadlines.size > 0) cancel(context, keyOf(pod));
        },
      }),
    ],
    *sync(key: string, sync: Sync<Memory>) {
      const now = sync.now();
      const deadline = sync.use(({ memory }) => memory.deadlines.get(key));
      if (deadline?.at === undefined) return;
      const { uid, at } = deadline;
      if (at > now) return sync.enqueueAfter(key, at - now);
      yield* evict(key, uid, now, policies);
      sync.use((context) => {
        const { deadlines } = context.memory;
        if (policies.marksDone) {
          context.record({ type: 'eviction-marked-done', key, late: !deadlines.has(key) });
          deadlines.set(key, { uid, setAt: 0, at: undefined });
        } else if (deadlines.get(key)?.at === at) deadlines.delete(key);
      });
    },
  };
}

export const taintEvictionController: ControllerDefinition<{ taintEviction: Policies }> = {
  name: 'taint-eviction-controller',
  summary: 'Deletes pods from nodes with a NoExecute taint, once their tolerationSeconds have passed.',
  create: (policies) => create(policies.taintEviction),
};
