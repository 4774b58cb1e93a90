// KEDA's operator: it keeps a HorizontalPodAutoscaler for each ScaledObject, and brings the target up to its minimum.
// Upstream: kedacore/keda, controllers/keda/hpa.go and pkg/scaling/executor. Every trigger is taken to be active.
import { withDefaults } from '../kinds/defaults/index.ts';
import type { Reply } from '../apiserver/requests.ts';
import type { Scale } from '../apiserver/verbs/scale.ts';
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { enqueueSelf, type Reconcile, watch } from '../client/controller.ts';
import { isGone } from '../client/rewrite.ts';
import { orRetry, type Sync } from '../client/sync.ts';
import { SCALED_OBJECT, type ScaledObject, type Trigger } from '../objects/addons.ts';
import { replicasOf, SCALABLE } from '../objects/apps.ts';
import { AUTOSCALER, type HorizontalPodAutoscaler, type MetricSpec, scaleTargetOf } from '../objects/autoscaling.ts';
import { deepEqual } from '../objects/equality.ts';
import { idOf, kindOf } from '../objects/kinds.ts';
import { type ApiObject, controllerOf, controllerReference, isTerminating, keyOf, makeKey } from '../objects/meta.ts';
import { countAnnotation } from '../objects/revisions.ts';
import type { Addon } from './addon.ts';

export const KEDA = 'keda-operator';

const PAUSED = 'autoscaling.keda.sh/paused';
const PAUSED_REPLICAS = 'autoscaling.keda.sh/paused-replicas';
const DEFAULT_MAXIMUM = 100;

function metricOf({ type, metricType, metadata = {} }: Trigger, index: number): MetricSpec {
  if (type !== 'cpu' && type !== 'memory') {
    const target = { type: 'AverageValue', averageValue: '1' };
    return { type: 'External', external: { metric: { name: `s${index}-${type}` }, target } };
  }
  const { value = '', containerName: container } = metadata;
  const target =
    (metricType ?? metadata.type) === 'AverageValue'
      ? { type: 'AverageValue', averageValue: String(value) }
      : { type: 'Utilization', averageUtilization: Number(value) };
  return container
    ? { type: 'ContainerResource', containerResource: { name: type, container, target } }
    : { type: 'Resource', resource: { name: type, target } };
}

/** The autoscaler that KEDA makes of a ScaledObject. */
export function autoscalerFor({ metadata, spec }: ScaledObject): HorizontalPodAutoscaler {
  const { name = `keda-hpa-${metadata.name}`, behavior } = spec.advanced?.horizontalPodAutoscalerConfig ?? {};
  const { apiVersion, kind, name: target } = spec.scaleTargetRef;
  const triggers = spec.triggers?.length ? spec.triggers : [{ type: 'external' }];
  return withDefaults(AUTOSCALER, {
    apiVersion: 'autoscaling/v2',
    kind: AUTOSCALER,
    metadata: { name, namespace: metadata.namespace },
    spec: {
      scaleTargetRef: { apiVersion: apiVersion || 'apps/v1', kind: kind || 'Deployment', name: target },
      minReplicas: spec.minReplicaCount || 1,
      maxReplicas: spec.maxReplicaCount ?? DEFAULT_MAXIMUM,
      metrics: triggers.map(metricOf),
      ...(behavior && { behavior }),
    },
  });
}

function* resize(autoscaler: HorizontalPodAutoscaler, size: (current: number) => number): Reconcile {
  const { kind, key } = scaleTargetOf(autoscaler);
  const reply = (yield { verb: 'get', kind, key, subresource: 'scale' }) as Reply<Scale>;
  // The target's own event tells when it is there.
  if (!reply.ok && reply.code <= 500) return;
  const scale = orRetry(reply);
  const current = scale.spec.replicas ?? 0;
  const object = { ...scale, spec: { replicas: size(current) } };
  if (object.spec.replicas !== current) orRetry(yield { verb: 'update', kind, key, subresource: 'scale', object });
}

function* syncScaledObject(key: string, sync: Sync<unknown>): Reconcile {
  const scaled = sync.get(SCALED_OBJECT, key) as ScaledObject | undefined;
  if (!scaled || isTerminating(scaled)) return;
  const wanted = autoscalerFor(scaled);
  const held = countAnnotation(scaled, PAUSED_REPLICAS);
  const isPaused = held !== undefined || scaled.metadata.annotations?.[PAUSED] === 'true';
  for (const owned of sync.list(AUTOSCALER, { owner: scaled.metadata.uid })) {
    if (!isPaused && keyOf(owned) === keyOf(wanted)) continue;
    const reply = yield* api.delete(owned);
    if (!isGone(reply)) orRetry(reply);
  }
  if (isPaused) return yield* resize(wanted, (current) => held ?? current);

  const existing = sync.get(AUTOSCALER, keyOf(wanted));
  const ownerReferences = [controllerReference(scaled)];
  if (!existing) orRetry(yield* api.create({ ...wanted, metadata: { ...wanted.metadata, ownerReferences } }));
  else if (!deepEqual(existing.spec, wanted.spec)) orRetry(yield* api.update({ ...existing, spec: wanted.spec }));
  yield* resize(wanted, (current) => Math.max(current, wanted.spec.minReplicas));
}

function enqueueOwner(autoscaler: ApiObject, context: Context<unknown>): void {
  const owner = controllerOf(autoscaler);
  if (owner && kindOf(owner) === SCALED_OBJECT) context.enqueue(makeKey(autoscaler.metadata.namespace, owner.name));
}

/** Upstream polls. This says when a poll could find something new. */
function enqueueScalers(target: ApiObject, context: Context<unknown>): void {
  for (const scaled of context.list(SCALED_OBJECT))
    if (scaleTargetOf(autoscalerFor(scaled as ScaledObject)).id === idOf(target)) context.enqueueObject(scaled);
}

export const keda: Addon = {
  name: KEDA,
  summary: 'Keeps an autoscaler for each ScaledObject, and its target at minReplicaCount or more.',
  omits:
    'What triggers other than cpu and memory measure: they are active and on target, so nothing is scaled to zero. ' +
    'Also fallback, scalingModifiers, restoreToOriginalReplicaCount, ScaledJobs and its webhook.',
  makes: [AUTOSCALER],
  isWanted: ({ objects }) => objects.some((object) => kindOf(object) === SCALED_OBJECT),
  create({ kinds }) {
    const targets = kinds.filter((kind) => SCALABLE.includes(kind) || (kind.includes('.') && kind !== SCALED_OBJECT));
    const watches = [
      watch(SCALED_OBJECT, enqueueSelf),
      watch(AUTOSCALER, {
        update: (previous, next, context) => void (previous.spec !== next.spec && enqueueOwner(next, context)),
        delete: enqueueOwner,
      }),
      ...targets.map((kind) =>
        watch(kind, {
          add: enqueueScalers,
          update(previous, next, context) {
            if (replicasOf(previous) !== replicasOf(next)) enqueueScalers(next, context);
          },
        }),
      ),
    ];
    return { controllers: [{ name: KEDA, watches, memory: () => undefined, sync: syncScaledObject }] };
  },
};
