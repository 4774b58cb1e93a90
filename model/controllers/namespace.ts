// Empties a deleted namespace, reports on that in its conditions, and then lets it go.
// Upstream: pkg/controller/namespace. It deletes objects one by one, and only looks at kinds that the scenario can hold.
import type { Failure, Reply } from '../apiserver/requests.ts';
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Reconcile, watch } from '../client/controller.ts';
import { isGone, rewrite } from '../client/rewrite.ts';
import { orRetry, Retry, type Sync } from '../client/sync.ts';
import { deepEqual } from '../objects/equality.ts';
import { builtInKinds } from '../objects/kinds.ts';
import { type ApiObject, type Condition, isTerminating, withCondition } from '../objects/meta.ts';
import { isTerminal, type Pod } from '../objects/pod.ts';
import { type Namespace, NAMESPACE_FINALIZER } from '../objects/tenancy.ts';
import { fromTimestamp, MINUTE, SECOND, toTimestamp } from '../objects/time.ts';
import type { ControllerDefinition } from './definition.ts';

export const NAMESPACE_CONTROLLER = 'namespace-controller';
/** Lets every API server learn that the namespace takes no more objects. */
const HEAD_START = 5 * SECOND;
const FINALIZER_ESTIMATE = 15;

export const namespacePolicies = {
  /** Whether the pods are gone before anything else is deleted. */
  podsFirst: true,
  /** Whether the namespace stays for an object that is deleted but still there. */
  waitsFor: (_object: ApiObject): boolean => true,
};
type Policies = typeof namespacePolicies;

interface Progress {
  readonly remaining: ApiObject[];
  /** Seconds until they should be gone. */
  estimate: number;
  failure: Failure | 'unexpected' | undefined;
}

function graceOf(pods: readonly Pod[], namespace: Namespace, now: number): number {
  const longest = pods.reduce(
    (most, pod) => (isTerminal(pod) ? most : Math.max(most, pod.spec.terminationGracePeriodSeconds ?? 0)),
    0,
  );
  return now - fromTimestamp(namespace.metadata.deletionTimestamp) < longest * SECOND ? longest : 0;
}

function* deleteAll(
  kind: string,
  namespace: Namespace,
  sync: Sync<unknown>,
  policies: Policies,
  progress: Progress,
): Reconcile {
  const filter = { namespace: namespace.metadata.name };
  const before = yield* api.list(kind, filter);
  if (!before.ok) return void (progress.failure = before);
  const fresh = before.value.filter((object) => !isTerminating(object));
  for (const object of fresh) {
    const reply = yield* api.delete(object, { propagationPolicy: 'Background' });
    if (!reply.ok && !isGone(reply)) return void (progress.failure = reply);
  }
  const after = fresh.length > 0 ? yield* api.list(kind, filter) : before;
  if (!after.ok) return void (progress.failure = after);
  const left = after.value.filter(policies.waitsFor);
  if (left.length === 0) return;
  progress.remaining.push(...left);
  const grace = kind === 'Pod' ? graceOf(before.value as readonly Pod[], namespace, sync.now()) : 0;
  const estimate = grace || (left.some(({ metadata }) => metadata.finalizers) ? FINALIZER_ESTIMATE : 0);
  if (estimate === 0) progress.failure ??= 'unexpected';
  progress.estimate = Math.max(progress.estimate, estimate);
}

function conditionsOf(
  { status }: Namespace,
  remaining: readonly ApiObject[],
  failed: boolean,
  now: number,
): readonly Condition[] {
  const held = remaining.some(({ metadata }) => metadata.finalizers);
  const table: [type: string, problem: string | false, otherwise: string][] = [
    ['NamespaceDeletionDiscoveryFailure', false, 'ResourcesDiscovered'],
    ['NamespaceDeletionGroupVersionParsingFailure', false, 'ParsedGroupVersions'],
    ['NamespaceDeletionContentFailure', failed && 'ContentDeletionFailed', 'ContentDeleted'],
    ['NamespaceContentRemaining', remaining.length > 0 && 'SomeResourcesRemain', 'ContentRemoved'],
    ['NamespaceFinalizersRemaining', held && 'SomeFinalizersRemain', 'ContentHasNoFinalizers'],
  ];
  const lastTransitionTime = toTimestamp(now);
  return table.reduce(
    (conditions, [type, problem, otherwise]) =>
      withCondition(conditions, {
        type,
        status: problem ? 'True' : 'False',
        reason: problem || otherwise,
        lastTransitionTime,
      }),
    status?.conditions ?? [],
  );
}

function* finalize(known: Namespace): Reconcile {
  const finalizers = known.spec?.finalizers?.filter((name) => name !== NAMESPACE_FINALIZER) ?? [];
  const object = { ...known, spec: finalizers.length > 0 ? { finalizers } : {} };
  const reply = yield { verb: 'update', kind: 'Namespace', key: known.metadata.name, object, subresource: 'finalize' };
  if (!isGone(reply)) orRetry(reply);
}

function* syncNamespace(name: string, sync: Sync<unknown>, policies: Policies, kinds: readonly string[]): Reconcile {
  if (!sync.get('Namespace', name)) return;
  const live: Reply<Namespace> = yield* api.get('Namespace', name);
  if (isGone(live)) return;
  let namespace = orRetry(live);
  if (!isTerminating(namespace) || !namespace.spec?.finalizers?.length) return;

  const progress: Progress = { remaining: [], estimate: 0, failure: undefined };
  yield* deleteAll('Pod', namespace, sync, policies, progress);
  const waitsForPods = policies.podsFirst && progress.remaining.length > 0;
  if (!waitsForPods) for (const kind of kinds) yield* deleteAll(kind, namespace, sync, policies, progress);

  // While upstream waits for the pods, its conditions do not tell of them.
  const conditions = conditionsOf(namespace, waitsForPods ? [] : progress.remaining, !!progress.failure, sync.now());
  const reported = yield* rewrite(namespace, 'status', (current) =>
    deepEqual(conditions, current.status?.conditions)
      ? undefined
      : { ...current, status: { ...current.status, conditions } },
  );
  if (reported.ok) namespace = reported.value;
  if (progress.failure) throw new Retry();
  if (progress.estimate === 0) yield* finalize(namespace);
  else throw new Retry(undefined, (Math.floor(progress.estimate / 2) + 1) * SECOND);
}

function consider(namespace: Namespace, context: Context<unknown>): void {
  if (isTerminating(namespace)) context.enqueueAfter(namespace.metadata.name, HEAD_START);
}

export const namespaceController: ControllerDefinition<Readonly<{ namespace: Policies }>> = {
  name: NAMESPACE_CONTROLLER,
  summary: 'Deletes the contents of a deleted namespace, pods first, and then removes its finalizer.',
  omits: 'Discovery, and so a namespace that an unavailable APIService holds; the messages of its conditions.',
  needs: ['Namespace'],
  create({ namespace: policies }, surroundings) {
    const kinds = surroundings.kinds.filter((kind) => kind !== 'Pod' && builtInKinds.get(kind)?.namespaced !== false);
    return {
      name: NAMESPACE_CONTROLLER,
      retry: { first: 5, longest: MINUTE },
      memory: () => undefined,
      watches: [
        watch('Namespace', {
          add: consider,
          update: (_previous, next, context) => consider(next, context),
          delete: ({ metadata }, context) => context.cancelTimer(metadata.name),
        }),
      ],
      sync: (name, sync) => syncNamespace(name, sync, policies, kinds),
    };
  },
};
