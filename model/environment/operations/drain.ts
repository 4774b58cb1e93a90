// `kubectl drain`: cordon, list the node's pods, evict each, and wait until they are gone.
// Upstream: kubectl/pkg/drain. Leaves out --skip-wait-for-delete-timeout, and terminating namespaces.
import type { Failure, Filter } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Controller, type Reconcile, watch } from '../../client/controller.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import { isNamespaceTerminating } from '../../controllers/shared/pod-control.ts';
import { present } from '../../objects/assert.ts';
import { controllerOf, keyOf, makeKey, uidOf } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import { isMirror, isTerminal, type Pod } from '../../objects/pod.ts';
import { SECOND } from '../../objects/time.ts';
import type { World } from '../world.ts';
import { editObject } from './edits.ts';
import { type Command, commands, kubectlName, startCommand } from './kubectl.ts';
import type { DrainOptions } from './operation.ts';

/** Why kubectl will not touch a node's pods. Each but the last is lifted by a flag. */
export type Objection = 'daemonset' | 'emptydir' | 'unmanaged' | 'daemonset-gone';

export type DrainProblem = Readonly<
  { pod: Pod } & ({ reason: Objection | 'timeout' } | { reason: 'error'; failure: Failure })
>;

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** kubectl is done with a node. It is drained if there are no `problems`. */
    'drain-ended': { actor: string; node: string; by: Command['by']; problems: readonly DrainProblem[] };
  }
}

export interface PendingPod {
  /** The pod as kubectl listed it when the drain began. */
  readonly pod: Pod;
  triedAt: number | undefined;
  evicted: boolean;
}

export interface Drain extends Command {
  readonly options: DrainOptions;
  /** The first is being drained, and the others wait their turn. */
  readonly nodes: string[];
  /** The pods that kubectl waits for, by key. */
  readonly pendingPods: Map<string, PendingPod>;
  problems: readonly DrainProblem[];
  /** The user has cordoned the node too, so the end of a fault must not uncordon it. */
  keepCordon: boolean;
}

const RETRY_PERIOD = 5 * SECOND;
// A pod's key has a slash, so neither can be taken for one.
const LIST = 'list';
const TIMEOUT = 'timeout';

export function isDaemonPod(pod: Pod): boolean {
  const owner = controllerOf(pod);
  return owner?.kind === 'DaemonSet' && owner.apiVersion === 'apps/v1';
}

function onNode(node: string): Filter {
  return { fieldSelector: [{ field: 'spec.nodeName', operator: '=', value: node }] };
}

function* examine(
  pod: Pod,
  options: DrainOptions,
  assumedOwners: readonly string[],
): Reconcile<Objection | 'evict' | 'skip'> {
  if (isMirror(pod)) return 'skip';
  if (isTerminal(pod)) return 'evict';
  const owner = controllerOf(pod);
  if (owner && isDaemonPod(pod)) {
    const key = makeKey(pod.metadata.namespace, owner.name);
    if (assumedOwners.includes(owner.uid) || (yield* api.get('DaemonSet', key)).ok)
      return options.ignoreDaemonSets ? 'skip' : 'daemonset';
    if (!options.force) return 'daemonset-gone';
  }
  if (!options.deleteEmptyDirData && pod.spec.volumes?.some((volume) => volume.emptyDir)) return 'emptydir';
  return owner || options.force ? 'evict' : 'unmanaged';
}

function endNode(context: Context<Drain>, actor: string): void {
  const drain = context.memory;
  context.record({
    type: 'drain-ended',
    actor,
    node: present(drain.nodes.shift(), 'the node that is being drained'),
    by: drain.by,
    problems: drain.problems,
  });
  drain.problems = [];
  drain.ended = drain.nodes.length === 0;
  context.cancelTimer(TIMEOUT);
  if (!drain.ended) context.enqueue(LIST);
}

function release(context: Context<Drain>, actor: string, key: string, problem?: DrainProblem): void {
  const drain = context.memory;
  if (!drain.pendingPods.delete(key)) return;
  context.cancelTimer(key);
  drain.progressAt = context.now;
  if (problem) drain.problems = [...drain.problems, problem];
  if (drain.pendingPods.size === 0) endNode(context, actor);
}

function* listPods(sync: Sync<Drain>, actor: string, assumedOwners: readonly string[]): Reconcile {
  const [node, options] = sync.use(
    ({ memory }) => [present(memory.nodes[0], 'a node to drain'), memory.options] as const,
  );
  const pods: Pod[] = [];
  const problems: DrainProblem[] = [];
  for (const pod of orRetry(yield* api.list('Pod', { ...onNode(node), labelSelector: options.podSelector }))) {
    const finding = yield* examine(pod, options, assumedOwners);
    if (finding === 'evict') pods.push(pod);
    else if (finding !== 'skip') problems.push({ pod, reason: finding });
  }
  sync.use((context) => {
    context.memory.problems = problems;
    if (problems.length > 0 || pods.length === 0) return endNode(context, actor);
    for (const pod of pods) {
      context.memory.pendingPods.set(keyOf(pod), { pod, triedAt: undefined, evicted: false });
      context.enqueue(keyOf(pod));
    }
    if (options.timeout) context.enqueueAfter(TIMEOUT, options.timeout);
  });
}

/** Evicts by name, as kubectl does, and then looks whether the listed pod is gone. */
function* removePod(sync: Sync<Drain>, actor: string, key: string): Reconcile {
  const { pod, evicted, options } = sync.use(({ memory, now }) => {
    const pending = memory.pendingPods.get(key);
    if (pending) pending.triedAt = now;
    return { ...pending, options: memory.options };
  });
  if (!pod) return;
  if (!evicted) {
    const { gracePeriodSeconds } = options;
    const reply = yield* (options.disableEviction ? api.delete : api.evict)(pod, { gracePeriodSeconds });
    if (!reply.ok && reply.code !== 429 && !isNamespaceTerminating(reply)) {
      const problem = reply.code === 404 ? undefined : ({ pod, reason: 'error', failure: reply } as const);
      return sync.use((context) => release(context, actor, key, problem));
    }
    if (reply.ok) sync.use((context) => noteEvicted(context, key));
  }
  const live = yield* api.get('Pod', key);
  if (!live.ok || uidOf(live.value) !== uidOf(pod)) sync.use((context) => release(context, actor, key));
}

function noteEvicted(context: Context<Drain>, key: string): void {
  const pending = context.memory.pendingPods.get(key);
  if (pending) pending.evicted = true;
  context.memory.progressAt = context.now;
  context.cancelTimer(key);
}

/** Something changed that a refusal depends on, so the next of kubectl's five-second retries is worth its steps. */
function retry(context: Context<Drain>, pending: PendingPod | undefined): void {
  if (pending?.triedAt === undefined || pending.evicted) return;
  context.enqueueAfter(keyOf(pending.pod), RETRY_PERIOD - ((context.now - pending.triedAt) % RETRY_PERIOD));
}

function budgetChanged({ metadata }: { metadata: { namespace?: string } }, context: Context<Drain>): void {
  for (const pending of context.memory.pendingPods.values())
    if (pending.pod.metadata.namespace === metadata.namespace) retry(context, pending);
}

function drainer(actor: string, assumedOwners: readonly string[]): Controller<Drain, Drain> {
  return {
    name: 'kubectl',
    watches: [
      watch<'Pod', Drain>('Pod', {
        update: (_previous, pod, context) => retry(context, context.memory.pendingPods.get(keyOf(pod))),
        delete(pod, context) {
          const pending = context.memory.pendingPods.get(keyOf(pod));
          if (pending?.evicted) context.enqueueObject(pod);
          else retry(context, pending);
        },
      }),
      watch<'PodDisruptionBudget', Drain>('PodDisruptionBudget', {
        update: (_previous, budget, context) => budgetChanged(budget, context),
        delete: budgetChanged,
      }),
    ],
    memory: (drain) => drain,
    start: (context) => context.enqueue(LIST),
    *sync(key, sync) {
      if (key === LIST) return yield* listPods(sync, actor, assumedOwners);
      if (key !== TIMEOUT) return yield* removePod(sync, actor, key);
      sync.use((context) => {
        for (const [left, { pod }] of context.memory.pendingPods)
          release(context, actor, left, { pod, reason: 'timeout' });
      });
    },
  };
}

/** Cordons all the nodes at once, and then drains them in turn. */
export function startDrain(world: World, nodes: readonly Node[], options: DrainOptions, by: Command['by']): void {
  const names = nodes.map(keyOf);
  const [first] = names;
  if (first === undefined) return;
  for (const node of nodes) editObject(world, node, { type: 'cordon' });
  const component = {
    controllers: [drainer(kubectlName(first), world.config.scenario.assumedOwners) as Controller],
    filters: { Pod: names.length === 1 ? onNode(first) : undefined },
  };
  const drain: Drain = {
    by,
    options,
    nodes: names,
    pendingPods: new Map(),
    problems: [],
    keepCordon: false,
    ended: false,
    progressAt: world.now,
  };
  startCommand(world, first, component, drain);
}

export function drains(world: World): Drain[] {
  return commands(world).flatMap(({ host }) => ('pendingPods' in (host as Command) ? (host as Drain) : []));
}

/** The drain that a fault began on this node, unless a line of the user's has taken its place. */
export function injectedDrain(world: World, node: string): Drain | undefined {
  const drain = world.processes.get(kubectlName(node))?.host as Drain | undefined;
  return drain?.by === 'fault' ? drain : undefined;
}
