// Force-deletes the pods that no kubelet will finish, and terminal pods beyond a threshold.
// Upstream: pkg/controller/podgc/gc_controller.go. Its 20 s tick runs only while there may be something to collect.
import type { DeleteOptions } from '../apiserver/requests.ts';
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Controller, type Reconcile, watch } from '../client/controller.ts';
import { isGone, rewrite } from '../client/rewrite.ts';
import type { Sync } from '../client/sync.ts';
import { present } from '../objects/assert.ts';
import { isTerminating, uidOf } from '../objects/meta.ts';
import { isNodeReady, type Node } from '../objects/node.ts';
import { isTerminal, type Pod } from '../objects/pod.ts';
import { readSetting, type Setting } from '../objects/settings.ts';
import { TaintKey } from '../objects/taints.ts';
import { fromTimestamp, SECOND } from '../objects/time.ts';
import type { ControllerDefinition } from './definition.ts';
import { withDisruptionTarget } from './shared/disruption-target.ts';

export type CollectionCause = 'over-threshold' | 'out-of-service' | 'node-gone' | 'unscheduled';

declare module '../client/facts.ts' {
  interface FactTypes {
    'pod-collected': { pod: Pod; cause: CollectionCause };
  }
}

export const podGcPolicies = {
  /** From 1.26: Failed first, with DisruptionTarget if its node is gone. */
  marksFailed: true,
  /** On by default from 1.26. */
  collectsOutOfService: true,
  /**
   * Upstream deletes by name, and so can force-delete a StatefulSet's next pod if that comes between its two
   * requests. No manifest can avoid that, so the stock model names the UID.
   */
  deleteOptions: (pod: Pod): DeleteOptions => ({ gracePeriodSeconds: 0, preconditions: { uid: uidOf(pod) } }),
};
type Policies = typeof podGcPolicies;

const threshold: Setting<number> = {
  name: 'terminated-pod-gc-threshold',
  summary: 'How many Failed and Succeeded pods are kept; 0 or less keeps all.',
  default: '12500',
  type: { expected: 'a whole number', parse: (text) => (/^-?\d{1,15}$/.test(text) ? Number(text) : undefined) },
};

const KEY = 'pods';
const PERIOD = 20 * SECOND;
const QUARANTINE = 40 * SECOND;
/** Collecting a DaemonSet's failed pod gets round its back-off, so the two can go on for ever, one tick at a time. */
const SURPLUS_ROUNDS = 30;

interface Memory {
  /** When each missing node is to be looked up live. */
  readonly quarantine: Map<string, number>;
}

type Rules = Policies & Readonly<{ keep: number }>;

function awaitTick(context: Context<Memory>): void {
  context.enqueueAfter(KEY, PERIOD - (context.now % PERIOD));
}

function isOutOfService(node: Node): boolean {
  return (node.spec?.taints?.some((taint) => taint.key === TaintKey.outOfService) ?? false) && !isNodeReady(node);
}

/** Why a pod is due, the threshold apart. Collecting one that only finalizers keep would change nothing. */
function causeFor(context: Context<Memory>, pod: Pod, rules: Rules): CollectionCause | undefined {
  const { deletionGracePeriodSeconds, finalizers } = pod.metadata;
  if (deletionGracePeriodSeconds === 0 && (isTerminal(pod) || !rules.marksFailed || !finalizers?.length))
    return undefined;
  if (!pod.spec.nodeName) return isTerminating(pod) ? 'unscheduled' : undefined;
  const node = context.get('Node', pod.spec.nodeName);
  if (!node) return 'node-gone';
  return isTerminating(pod) && rules.collectsOutOfService && isOutOfService(node) ? 'out-of-service' : undefined;
}

/** Evicted pods go first, then the oldest. */
function overThreshold(pods: readonly Pod[], keep: number): Pod[] {
  const terminal = pods.length > keep ? pods.filter(isTerminal) : [];
  const evicted = ({ status }: Pod): number => Number(status?.phase === 'Failed' && status.reason === 'Evicted');
  const created = (pod: Pod): number => fromTimestamp(pod.metadata.creationTimestamp);
  return terminal
    .sort((a, b) => evicted(b) - evicted(a) || created(a) - created(b) || (a.metadata.name < b.metadata.name ? -1 : 1))
    .slice(0, Math.max(0, terminal.length - keep))
    .filter((pod) => pod.metadata.deletionGracePeriodSeconds !== 0);
}

type Victim = Readonly<{ pod: Pod; cause: CollectionCause }>;

/** The pods that are due, and the missing nodes whose quarantine is over. */
function survey(context: Context<Memory>, rules: Rules): { victims: Victim[]; suspects: string[] } {
  const { memory, now } = context;
  const pods = context.list('Pod');
  const over = overThreshold(pods, rules.keep);
  const surplus = new Set(over.length > 0 && context.anotherRound(KEY, SURPLUS_ROUNDS) ? over : []);
  const victims: Victim[] = [...surplus].map((pod) => ({ pod, cause: 'over-threshold' }));
  const missing = new Set<string>();
  for (const pod of pods) {
    const cause = surplus.has(pod) ? undefined : causeFor(context, pod, rules);
    if (cause) victims.push({ pod, cause });
    if (cause === 'node-gone') missing.add(present(pod.spec.nodeName, 'the name of the node that is gone'));
  }
  for (const node of memory.quarantine.keys()) if (!missing.has(node)) memory.quarantine.delete(node);
  const suspects: string[] = [];
  for (const node of missing) {
    const until = memory.quarantine.get(node) ?? now + QUARANTINE;
    if (until > now) {
      memory.quarantine.set(node, until);
      context.enqueueAfter(KEY, until - now);
    } else {
      memory.quarantine.delete(node);
      suspects.push(node);
    }
  }
  return { victims, suspects };
}

/** Returns whether it is done with. */
function* collect({ pod, cause }: Victim, now: number, rules: Rules): Reconcile<boolean> {
  if (rules.marksFailed) {
    const reply = yield* rewrite(pod, 'status', (current): Pod | undefined => {
      if (isTerminal(current)) return undefined;
      const marked = (cause === 'node-gone' && withDisruptionTarget(current, 'DeletionByPodGC', now)) || current;
      return { ...marked, status: { ...marked.status, phase: 'Failed' } };
    });
    if (!reply.ok) return isGone(reply);
  }
  const reply = yield* api.delete(pod, rules.deleteOptions(pod));
  return reply.ok || reply.code === 404 || reply.code === 409;
}

function* collectAll(sync: Sync<Memory>, rules: Rules): Reconcile {
  const { victims, suspects } = sync.use((context) => survey(context, rules));
  let done = true;
  const gone = new Set<string | undefined>();
  for (const node of suspects) {
    // The cache may merely be behind.
    if (isGone(yield* api.get('Node', node))) gone.add(node);
    else done = false;
  }
  for (const victim of victims) {
    if (victim.cause === 'node-gone' && !gone.has(victim.pod.spec.nodeName)) continue;
    sync.record({ type: 'pod-collected', ...victim });
    done = (yield* collect(victim, sync.now(), rules)) && done;
  }
  if (!done) sync.use(awaitTick);
}

function create(rules: Rules): Controller<Memory> {
  const podChanged = (pod: Pod, context: Context<Memory>, previous?: Pod): void => {
    const cause = causeFor(context, pod, rules);
    // A pod that was due before is being seen to.
    const known = cause && previous?.metadata.uid === uidOf(pod) && causeFor(context, previous, rules) === cause;
    const maybeSurplus =
      isTerminal(pod) && pod.metadata.deletionGracePeriodSeconds !== 0 && context.count('Pod') > rules.keep;
    if (maybeSurplus || (cause && !known)) awaitTick(context);
  };
  const checkPodsOn = ({ metadata }: Node, context: Context<Memory>): void => {
    for (const pod of context.list('Pod', { node: metadata.name })) podChanged(pod, context);
  };
  const nodeChanged = (node: Node, context: Context<Memory>): void => {
    if (isOutOfService(node)) checkPodsOn(node, context);
  };
  return {
    name: podGarbageCollector.name,
    memory: () => ({ quarantine: new Map() }),
    watches: [
      watch<'Pod', Memory>('Pod', {
        add: podChanged,
        update: (previous, pod, context) => podChanged(pod, context, previous),
      }),
      watch<'Node', Memory>('Node', {
        add: nodeChanged,
        update: (_previous, node, context) => nodeChanged(node, context),
        delete: checkPodsOn,
      }),
    ],
    sync: (_key, sync) => collectAll(sync, rules),
  };
}

export const podGarbageCollector: ControllerDefinition<{ podGc: Policies }> = {
  name: 'pod-garbage-collector-controller',
  aliases: ['podgc'],
  summary: 'Removes pods whose node is gone or out of service, and terminal pods beyond a threshold.',
  omits: 'It deletes with a UID precondition, where upstream deletes by name.',
  settings: [threshold],
  create(policies, { settings }) {
    const keep = readSetting(settings, threshold);
    return create({ ...policies.podGc, keep: keep > 0 ? keep : Infinity });
  },
};
