// Keeps one pod of each DaemonSet on every eligible node, and rolls them when the template changes.
// Upstream: pkg/controller/daemon/daemon_controller.go. Leaves out Events.
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { type Handlers, type Reconcile, watch } from '../../client/controller.ts';
import { expectationsSatisfied, type Expectations, expectChanges, observeCreation } from '../../client/expectations.ts';
import { Retry, type Sync } from '../../client/sync.ts';
import type { ControllerRevision, DaemonSet } from '../../objects/apps.ts';
import { deepEqual } from '../../objects/equality.ts';
import { controllerOf, isTerminating, keyOf, makeKey, uidOf } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import { isReady, type Pod } from '../../objects/pod.ts';
import { SECOND } from '../../objects/time.ts';
import type { ControllerDefinition } from '../definition.ts';
import { caught } from '../shared/caught.ts';
import { countDeletion } from '../shared/counted-deletes.ts';
import { dependentHandlers } from '../shared/handlers.ts';
import { slowStart } from '../shared/pod-control.ts';
import { backoffAllows, type FailedPodBackoffs, planPlacement } from './manage.ts';
import { type Changes, daemonPod, placementOn, podsByNode, type View } from './pods.ts';
import { claimOwn, constructHistory, type History, truncateHistory } from './revisions.ts';
import { planRollingUpdate, rollingLimits } from './rolling-update.ts';
import { updateStatus } from './status.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** A rolling update decided on these changes, knowing only `view`. */
    'daemonset-rolled': { view: View; changes: Changes };
  }
}

export const daemonSetPolicies = {
  rollingLimits,
  /** Whether a failed pod is deleted now, which is what lets its replacement be made. */
  mayDeleteFailedPod: backoffAllows,
  /** Whether it stops expecting the pods that it never asked for, because an earlier create failed. */
  forgetsSkippedCreates: true,
};
type Policies = typeof daemonSetPolicies;

interface Memory {
  readonly expectations: Expectations;
  readonly backoffs: FailedPodBackoffs;
}

const BURST = 250;
/** Upstream has a second queue, for nodes. No namespace has a capital letter, so these keys stay apart. */
const NODE_KEY = 'Node/';

function* carryOut(sync: Sync<Memory>, policies: Policies, { daemonSet, hash }: View, changes: Changes): Reconcile {
  const key = keyOf(daemonSet);
  const creates = changes.creates.slice(0, BURST);
  const deletes = changes.deletes.slice(0, BURST);
  sync.use((context) => expectChanges(context, key, creates.length, deletes.map(keyOf)));
  // Upstream goes through its nodes in no fixed order.
  let waiting = creates;
  const created = yield* slowStart(creates.length, () => {
    const node = waiting.length > 1 ? sync.choose(waiting) : (waiting[0] as string);
    waiting = waiting.filter((each) => each !== node);
    return api.create(daemonPod(daemonSet, hash, node));
  });
  let { failure } = created;
  const settled = policies.forgetsSkippedCreates ? creates.length : creates.length - waiting.length;
  if (failure) sync.use((context) => observeCreation(context, key, settled - created.successes));
  for (const pod of deletes) {
    const reply = yield* api.delete(pod);
    if (reply.ok) continue;
    sync.use((context) => countDeletion(context, key));
    if (reply.reason !== 'NotFound') failure ??= reply;
  }
  if (failure) throw new Retry(failure);
}

function isEmpty({ creates, deletes }: Changes): boolean {
  return creates.length + deletes.length === 0;
}

/** Any node may be first; the rest follow it round the list. */
function pickNodes(sync: Sync<Memory>, nodes: readonly string[], count: number): readonly string[] {
  if (count <= 0) return [];
  if (count >= nodes.length) return nodes;
  const first = nodes.indexOf(sync.choose(nodes));
  return [...nodes.slice(first), ...nodes.slice(0, first)].slice(0, count);
}

function forget(context: Context<Memory>, key: string): void {
  context.memory.expectations.delete(key);
  context.memory.backoffs.delete(key);
}

/** The pod cache moves on while requests are under way, so each pass that follows some reads it again. */
function* look(
  sync: Sync<Memory>,
  { daemonSet, hash, nodes }: Pick<View, 'daemonSet' | 'hash' | 'nodes'>,
): Reconcile<View> {
  const claimed = yield* claimOwn(sync, 'Pod', daemonSet);
  return { daemonSet, hash, nodes, claimed, pods: podsByNode(claimed), now: sync.now() };
}

function isSatisfied(sync: Sync<Memory>, key: string): boolean {
  return sync.use((context) => expectationsSatisfied(context, 'DaemonSet', key));
}

/** Returns the last view that it took. */
function* manage(sync: Sync<Memory>, policies: Policies, first: View, history: History): Reconcile<View> {
  const { daemonSet } = first;
  const key = keyOf(daemonSet);
  let view = first;
  const placement = planPlacement(view, (node, alone) =>
    sync.use((context) => policies.mayDeleteFailedPod(context, daemonSet, node, alone)),
  );
  if (isEmpty(placement)) sync.use((context) => context.memory.expectations.delete(key));
  else {
    yield* carryOut(sync, policies, view, placement);
    view = yield* look(sync, view);
  }
  if (daemonSet.spec.updateStrategy.type === 'RollingUpdate' && isSatisfied(sync, key)) {
    const changes = planRollingUpdate(view, policies.rollingLimits, (from, count) => pickNodes(sync, from, count));
    if (changes && !isEmpty(changes)) {
      sync.record({ type: 'daemonset-rolled', view, changes });
      yield* carryOut(sync, policies, view, changes);
      view = yield* look(sync, view);
    }
  }
  yield* truncateHistory(daemonSet, history, view.claimed);
  return view;
}

function* syncDaemonSet(key: string, sync: Sync<Memory>, policies: Policies): Reconcile {
  const daemonSet = sync.get('DaemonSet', key);
  if (!daemonSet) return sync.use((context) => forget(context, key));
  if (isTerminating(daemonSet)) return;
  const nodes = sync.list('Node');
  const history = yield* constructHistory(sync, daemonSet);
  const satisfied = isSatisfied(sync, key);
  const view = yield* look(sync, { daemonSet, hash: history.hash, nodes });
  const result = satisfied ? yield* caught(manage(sync, policies, view, history)) : view;
  yield* updateStatus(sync, result instanceof Retry ? yield* look(sync, view) : result, satisfied);
  if (result instanceof Retry) throw result;
}

/** Wakes only the DaemonSets that must add or remove a pod here. The others' status goes stale until their next sync. */
function syncNode(name: string, context: Context<Memory>): void {
  const node = context.get('Node', name);
  if (!node) return;
  const present = new Set<string>();
  for (const pod of context.list('Pod', { node: name })) {
    const owner = controllerOf(pod);
    if (owner?.kind === 'DaemonSet') present.add(makeKey(pod.metadata.namespace, owner.name));
  }
  for (const daemonSet of context.list('DaemonSet')) {
    const placement = placementOn(node, daemonSet);
    const misscheduled = (daemonSet.status?.numberMisscheduled ?? 0) > 0;
    const wake = present.has(keyOf(daemonSet)) ? placement === 'leave' || misscheduled : placement === 'run';
    if (wake) context.enqueueObject(daemonSet);
  }
}

function enqueueNode(node: Node, context: Context<Memory>): void {
  if (context.count('DaemonSet') > 0) context.enqueue(NODE_KEY + node.metadata.name);
}

/** Upstream has no handler for a deleted node. */
const nodeHandlers: Handlers<Node, Memory> = {
  add: enqueueNode,
  update(previous, next, context) {
    const same =
      deepEqual(previous.metadata.labels, next.metadata.labels) &&
      deepEqual(previous.spec?.taints ?? [], next.spec?.taints ?? []);
    if (!same) enqueueNode(next, context);
  },
};

const daemonSetHandlers: Handlers<DaemonSet, Memory> = {
  add: (daemonSet, context) => context.enqueueObject(daemonSet),
  update(previous, next, context) {
    if (uidOf(previous) !== uidOf(next)) forget(context, keyOf(previous));
    context.enqueueObject(next);
  },
  delete(daemonSet, context) {
    forget(context, keyOf(daemonSet));
    context.enqueueObject(daemonSet);
  },
};

const daemonPodHandlers = dependentHandlers<'DaemonSet', Pod, Memory>('DaemonSet', {
  terminatingIsDeleted: true,
  created: (owner, _pod, context) => observeCreation(context, keyOf(owner)),
  updated(owner, previous, next, context) {
    const { minReadySeconds } = owner.spec;
    if (minReadySeconds && isReady(next) && !isReady(previous)) {
      context.enqueueAfter(keyOf(owner), (minReadySeconds + 1) * SECOND);
    }
  },
  deleted: (owner, _pod, context) => countDeletion(context, keyOf(owner)),
});

const anyRevision = dependentHandlers<'DaemonSet', ControllerRevision, Memory>('DaemonSet');
const revisionHandlers: Handlers<ControllerRevision, Memory> = {
  ...anyRevision,
  add(revision, context) {
    if (isTerminating(revision) || !controllerOf(revision)) anyRevision.add(revision, context);
  },
};

export const daemonSetController: ControllerDefinition<{ readonly daemonSet: Policies }> = {
  name: 'daemonset-controller',
  summary: 'Keeps one pod of each DaemonSet on every eligible node, and rolls them.',
  needs: ['DaemonSet'],
  makes: ['ControllerRevision'],
  create: ({ daemonSet: policies }) => ({
    name: 'daemonset-controller',
    watches: [
      watch('DaemonSet', daemonSetHandlers),
      watch('ControllerRevision', revisionHandlers),
      watch('Pod', daemonPodHandlers),
      watch('Node', nodeHandlers),
    ],
    memory: (): Memory => ({ expectations: new Map(), backoffs: new Map() }),
    *sync(key: string, sync: Sync<Memory>) {
      if (key.startsWith(NODE_KEY)) sync.use((context) => syncNode(key.slice(NODE_KEY.length), context));
      else yield* syncDaemonSet(key, sync, policies);
    },
  }),
};
