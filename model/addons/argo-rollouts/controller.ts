// The controller of Argo Rollouts: a ReplicaSet for each template, sized by the canary or blue-green strategy.
// Upstream: argoproj/argo-rollouts, rollout/{controller,sync,service}.go. It keeps every old ReplicaSet.
import { withDefaults } from '../../kinds/defaults/index.ts';
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import { enqueueSelf, type Handlers, type Reconcile, watch } from '../../client/controller.ts';
import { orRetry, type Sync } from '../../client/sync.ts';
import { templateHash } from '../../controllers/shared/template-hash.ts';
import { ARGO_ROLLOUT, type ArgoRollout, ROLLOUT_HASH } from '../../objects/addons.ts';
import type { ReplicaSet } from '../../objects/apps.ts';
import { deepEqual } from '../../objects/equality.ts';
import { kindOf } from '../../objects/kinds.ts';
import {
  type ApiObject,
  controllerOf,
  controllerReference,
  isTerminating,
  keyOf,
  makeKey,
} from '../../objects/meta.ts';
import { formatLabelSelector } from '../../objects/selector-syntax.ts';
import { fromTimestamp, toTimestamp } from '../../objects/time.ts';
import type { Addon } from '../addon.ts';
import { planBlueGreen } from './blue-green.ts';
import { planCanary } from './canary.ts';
import { isAvailableAt, type Plan, type Situation, sizeOf } from './plan.ts';

export const ARGO_ROLLOUTS = 'argo-rollouts';
const SCALE_DOWN_DEADLINE = 'scale-down-deadline';

type Pods = Pick<ReplicaSet['spec'], 'selector' | 'template'>;

const hashOf = (set: ReplicaSet): string => set.metadata.labels?.[ROLLOUT_HASH] ?? '';

function servicesOf({ spec: { strategy } }: ArgoRollout): string[] {
  const { canary, blueGreen } = strategy;
  const names = [canary?.canaryService, canary?.stableService, blueGreen?.activeService, blueGreen?.previewService];
  return names.flatMap((name) => name || []);
}

function replicaSetFor(rollout: ArgoRollout, { selector, template }: Pods, hash: string): ReplicaSet {
  const { name, namespace } = rollout.metadata;
  const labels = { ...template.metadata?.labels, [ROLLOUT_HASH]: hash };
  return withDefaults('ReplicaSet', {
    apiVersion: 'apps/v1',
    kind: 'ReplicaSet',
    metadata: { name: `${name}-${hash}`, namespace, labels, ownerReferences: [controllerReference(rollout)] },
    spec: {
      replicas: 0,
      minReadySeconds: rollout.spec.minReadySeconds,
      selector: { ...selector, matchLabels: { ...selector.matchLabels, [ROLLOUT_HASH]: hash } },
      template: { ...template, metadata: { ...template.metadata, labels } },
    },
  });
}

/** A set from a dump has upstream's hash, so there the templates are compared. */
function latestOf(rollout: ArgoRollout, pods: Pods, sets: readonly ReplicaSet[]): ReplicaSet | undefined {
  const hash = templateHash(pods.template);
  return (
    sets.find((set) => hashOf(set) === hash) ??
    sets.find((set) => deepEqual(set.spec.template, replicaSetFor(rollout, pods, hashOf(set)).spec.template))
  );
}

function* annotate(set: ReplicaSet, deadline: string | null): Reconcile {
  orRetry(yield* api.patch(set, 'merge', { metadata: { annotations: { [SCALE_DOWN_DEADLINE]: deadline } } }));
}

/** Older sets stay whole until their deadline, and for as long as a Service selects them. */
function* retire(sync: Sync<unknown>, { rollout, older, selected, now }: Situation, delay: number): Reconcile {
  for (const set of older) {
    if (sizeOf(set) === 0 || [...selected.values()].includes(hashOf(set))) continue;
    const deadline = set.metadata.annotations?.[SCALE_DOWN_DEADLINE];
    if (deadline === undefined) yield* annotate(set, toTimestamp(now + delay));
    else if (fromTimestamp(deadline) > now) sync.enqueueAfter(keyOf(rollout), fromTimestamp(deadline) - now);
    else orRetry(yield* api.update({ ...set, spec: { ...set.spec, replicas: 0 } }));
  }
}

function* carryOut(sync: Sync<unknown>, situation: Situation, plan: Plan): Reconcile {
  const { rollout, latest, now } = situation;
  if (latest.metadata.annotations?.[SCALE_DOWN_DEADLINE]) return yield* annotate(latest, null);
  for (const [name, set] of plan.services) {
    const service = sync.get('Service', makeKey(rollout.metadata.namespace, name));
    if (service && service.spec.selector?.[ROLLOUT_HASH] !== hashOf(set))
      orRetry(yield* api.patch(service, 'merge', { spec: { selector: { [ROLLOUT_HASH]: hashOf(set) } } }));
  }
  // One set in a sync, so that each is sized by a cache that shows what became of the one before.
  const [set, replicas = 0] = [...plan.sizes].find(([each, size]) => sizeOf(each) !== size) ?? [];
  if (set) orRetry(yield* api.update({ ...set, spec: { ...set.spec, replicas } }));
  else if (plan.scaleDownDelay !== undefined) yield* retire(sync, situation, plan.scaleDownDelay);
  if (plan.wakeAt !== undefined) sync.enqueueAfter(keyOf(rollout), plan.wakeAt - now);
}

function countsOf(sets: readonly ReplicaSet[], latest: ReplicaSet): ArgoRollout['status'] {
  const sum = (field: 'replicas' | 'readyReplicas' | 'availableReplicas'): number =>
    sets.reduce((total, { status }) => total + (status?.[field] ?? 0), 0);
  return {
    replicas: sum('replicas'),
    HPAReplicas: sum('replicas'),
    readyReplicas: sum('readyReplicas'),
    availableReplicas: sum('availableReplicas'),
    updatedReplicas: latest.status?.replicas ?? 0,
  };
}

function* syncRollout(key: string, sync: Sync<unknown>): Reconcile {
  const rollout = sync.get(ARGO_ROLLOUT, key) as ArgoRollout | undefined;
  if (!rollout || isTerminating(rollout)) return;
  const { metadata, spec, status } = rollout;
  const { replicas, workloadRef, strategy } = spec;
  if (replicas === undefined) return void orRetry(yield* api.update({ ...rollout, spec: { ...spec, replicas: 1 } }));
  const source = workloadRef && sync.get('Deployment', makeKey(metadata.namespace, workloadRef.name));
  const selector = spec.selector ?? source?.spec.selector;
  const template = source?.spec.template ?? spec.template;
  if (!selector || !template) return;

  const sets = sync.list('ReplicaSet', { owner: metadata.uid });
  const latest = latestOf(rollout, { selector, template }, sets);
  if (!latest)
    return void orRetry(yield* api.create(replicaSetFor(rollout, { selector, template }, templateHash(template))));
  const currentPodHash = hashOf(latest);
  let next: ArgoRollout['status'] = {};
  if (status?.currentPodHash !== currentPodHash) {
    next = { currentPodHash, currentStepIndex: strategy.canary && 0, pauseConditions: undefined };
  } else if (!spec.paused) {
    const stable = sets.find((set) => set !== latest && hashOf(set) === status.stableRS);
    const older = sets.filter((set) => set !== latest && set !== stable);
    const services = servicesOf(rollout).flatMap(
      (name) => sync.get('Service', makeKey(metadata.namespace, name)) ?? [],
    );
    const selected = new Map(services.map((each) => [each.metadata.name, each.spec.selector?.[ROLLOUT_HASH]]));
    const situation = { rollout, replicas, now: sync.now(), latest, stable, older, selected };
    const plan = strategy.blueGreen
      ? planBlueGreen(situation, strategy.blueGreen)
      : planCanary(situation, strategy.canary ?? {});
    yield* carryOut(sync, situation, plan);
    next = { ...plan.progress, ...(plan.promoted && { stableRS: currentPodHash }) };
    const hasTakenOver = (workloadRef?.scaleDown ?? 'never') !== 'never' && isAvailableAt(latest, replicas);
    if (source?.spec.replicas && hasTakenOver)
      orRetry(yield* api.update({ ...source, spec: { ...source.spec, replicas: 0 } }));
  }
  const observed = { observedGeneration: String(metadata.generation), selector: formatLabelSelector(selector) };
  next = { ...status, ...next, ...observed, ...countsOf(sets, latest) };
  if (!deepEqual(next, status)) orRetry(yield* api.updateStatus({ ...rollout, status: next }));
}

function onAnyChange(react: (object: ApiObject, context: Context<unknown>) => void): Handlers<ApiObject, unknown> {
  return { add: react, update: (_previous, next, context) => react(next, context), delete: react };
}

function enqueueOwner(set: ApiObject, context: Context<unknown>): void {
  const owner = controllerOf(set);
  if (owner && kindOf(owner) === ARGO_ROLLOUT) context.enqueue(makeKey(set.metadata.namespace, owner.name));
}

function enqueueNaming(
  namesIn: (rollout: ArgoRollout) => readonly (string | undefined)[],
): Handlers<ApiObject, unknown> {
  return onAnyChange(({ metadata: { namespace, name } }, context) => {
    for (const rollout of context.list(ARGO_ROLLOUT) as ArgoRollout[])
      if (rollout.metadata.namespace === namespace && namesIn(rollout).includes(name)) context.enqueueObject(rollout);
  });
}

export const argoRollouts: Addon = {
  name: ARGO_ROLLOUTS,
  summary: "Makes a Rollout's pods by its canary or blue-green steps, and points its Services at them.",
  omits:
    'Analyses and experiments, which pass at once; aborts; what a traffic router does; dynamicStableScale, pingPong, ' +
    'antiAffinity and restartAt. A pause without a duration is promoted after an hour.',
  makes: ['ReplicaSet'],
  isWanted: ({ objects }) => objects.some((object) => kindOf(object) === ARGO_ROLLOUT),
  create({ kinds }) {
    const watches = [
      watch(ARGO_ROLLOUT, enqueueSelf),
      watch('ReplicaSet', onAnyChange(enqueueOwner)),
      watch('Service', enqueueNaming(servicesOf)),
      watch(
        'Deployment',
        enqueueNaming(({ spec }) => [spec.workloadRef?.name]),
      ),
    ].filter(({ kind }) => kinds.includes(kind));
    return { controllers: [{ name: ARGO_ROLLOUTS, watches, memory: () => undefined, sync: syncRollout }] };
  },
};
