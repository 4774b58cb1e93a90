// One look at one autoscaler: read the target's scale, decide, rescale, and write the status.
import type { Reply } from '../../apiserver/requests.ts';
import type { Scale } from '../../apiserver/verbs/scale.ts';
import { api } from '../../client/api.ts';
import type { Context } from '../../client/context.ts';
import type { Reconcile } from '../../client/controller.ts';
import type { Sync } from '../../client/sync.ts';
import { AUTOSCALER, type HorizontalPodAutoscaler, scaleTargetOf } from '../../objects/autoscaling.ts';
import { deepEqual } from '../../objects/equality.ts';
import { type Condition, keyOf, withCondition } from '../../objects/meta.ts';
import { HOUR, toTimestamp } from '../../objects/time.ts';
import { allow, type Allowed, windowsOf } from './behavior.ts';
import { amend, lookAgain, type Memory, withRecommendation } from './memory.ts';
import { type Obstacle, recommend, type Recommendation } from './recommend.ts';
import type { Tuning } from './settings.ts';

declare module '../../client/facts.ts' {
  interface FactTypes {
    /** `autoscaler` is as the controller knew it. With no recommendation, it only enforces its range. */
    'autoscaler-decided': {
      autoscaler: HorizontalPodAutoscaler;
      from: number;
      to: number;
      recommendation?: Extract<Recommendation, { replicas: number }>;
      allowed?: Allowed;
    };
    'autoscaler-blocked': { autoscaler: HorizontalPodAutoscaler; obstacle: Obstacle };
  }
}

export const autoscalerPolicies = {
  /** How much of a recommendation may be carried out now. */
  allow,
  /** Whether a size outside the range is corrected, whatever the metrics say. */
  enforcesRange: true,
};
export type AutoscalerPolicies = typeof autoscalerPolicies;

type Status = NonNullable<HorizontalPodAutoscaler['status']>;
type Note = readonly [type: string, holds: boolean, reason: string];

interface Decision {
  /** Undefined if no size could be worked out. */
  readonly desired: number | undefined;
  readonly notes: readonly Note[];
  readonly metrics?: Status['currentMetrics'];
  readonly until: number;
}

/** client-go's `retry.DefaultRetry`. */
const CONFLICT_ATTEMPTS = 5;
/** The API server allows no longer period in a policy. */
const LONGEST_PERIOD = HOUR / 2;

function decide(
  context: Context<Memory>,
  autoscaler: HorizontalPodAutoscaler,
  scale: Scale,
  policies: AutoscalerPolicies,
  tuning: Tuning,
): Decision {
  const { spec } = autoscaler;
  const { now } = context;
  const key = keyOf(autoscaler);
  const current = scale.spec.replicas ?? 0;
  if (context.memory.get(key)?.recommendations.length === 0)
    amend(context, key, { recommendations: [{ replicas: current, at: now }] });
  if (current === 0) {
    context.record({ type: 'autoscaler-blocked', autoscaler, obstacle: { cause: 'zero-replicas' } });
    return { desired: 0, notes: [['ScalingActive', false, 'ScalingDisabled']], until: Infinity };
  }
  const inRange = Math.min(Math.max(current, spec.minReplicas), spec.maxReplicas);
  if (inRange !== current) {
    const desired = policies.enforcesRange ? inRange : current;
    context.record({ type: 'autoscaler-decided', autoscaler, from: current, to: desired });
    return { desired, notes: [], until: Infinity };
  }
  const recommendation = recommend(context, autoscaler, current, scale.status?.selector, tuning);
  const { metrics, until } = recommendation;
  if ('obstacle' in recommendation) {
    context.record({ type: 'autoscaler-blocked', autoscaler, obstacle: recommendation.obstacle });
    return { desired: undefined, notes: [['ScalingActive', false, recommendation.reason]], metrics, until };
  }
  const past = context.memory.get(key) ?? { recommendations: [], rescales: [] };
  const { downscaleWindow } = tuning;
  const recommended = recommendation.replicas;
  const allowed = policies.allow({ spec, current, recommended, past, now, downscaleWindow });
  const { up, down } = windowsOf(spec, downscaleWindow);
  const recommendations = withRecommendation(past, recommended, now, Math.max(up, down));
  amend(context, key, { recommendations, standing: recommended });
  context.record({
    type: 'autoscaler-decided',
    autoscaler,
    from: current,
    to: allowed.replicas,
    recommendation,
    allowed,
  });
  const notes: Note[] = [
    ['ScalingActive', true, 'ValidMetricFound'],
    ['AbleToScale', true, allowed.stabilized ?? 'ReadyForNewScale'],
    ['ScalingLimited', allowed.limit !== undefined, allowed.limit ?? 'DesiredWithinRange'],
  ];
  return { desired: allowed.replicas, notes, metrics, until: Math.min(until, allowed.until) };
}

function* getScale(autoscaler: HorizontalPodAutoscaler): Reconcile<Reply<Scale>> {
  const { kind, key } = scaleTargetOf(autoscaler);
  return (yield { verb: 'get', kind, key, subresource: 'scale' }) as Reply<Scale>;
}

/** After a conflict it writes the same size over the newer scale, without deciding again. */
function* rescale(autoscaler: HorizontalPodAutoscaler, first: Scale, replicas: number): Reconcile<boolean> {
  const { kind, key } = scaleTargetOf(autoscaler);
  for (let scale = first, attempt = 0; attempt < CONFLICT_ATTEMPTS; attempt++) {
    const reply = yield { verb: 'update', kind, key, subresource: 'scale', object: { ...scale, spec: { replicas } } };
    if (reply.ok) return true;
    const latest = yield* getScale(autoscaler);
    if (latest.ok) scale = latest.value;
    if (reply.reason !== 'Conflict') break;
  }
  return false;
}

function* writeStatus(
  sync: Sync<Memory>,
  autoscaler: HorizontalPodAutoscaler,
  fields: Status,
  notes: readonly Note[],
): Reconcile<boolean> {
  const lastTransitionTime = toTimestamp(sync.now());
  const conditions = notes.reduce<readonly Condition[] | undefined>(
    (list, [type, holds, reason]) =>
      withCondition(list, { type, status: holds ? 'True' : 'False', reason, lastTransitionTime }),
    autoscaler.status?.conditions,
  );
  const status = { ...autoscaler.status, ...fields, conditions };
  sync.use((context) => amend(context, keyOf(autoscaler), { status }));
  return deepEqual(status, autoscaler.status) || (yield* api.updateStatus({ ...autoscaler, status })).ok;
}

/** Gives the time from which another look could end differently. */
function* look(
  sync: Sync<Memory>,
  autoscaler: HorizontalPodAutoscaler,
  policies: AutoscalerPolicies,
  tuning: Tuning,
): Reconcile<number> {
  const scale = yield* getScale(autoscaler);
  if (!scale.ok) {
    const lasts = scale.code < 503;
    if (lasts) sync.record({ type: 'autoscaler-blocked', autoscaler, obstacle: { cause: 'no-target' } });
    const written = yield* writeStatus(sync, autoscaler, {}, [['AbleToScale', false, 'FailedGetScale']]);
    return written && lasts ? Infinity : 0;
  }
  const current = scale.value.spec.replicas ?? 0;
  const { desired, metrics, until, ...decision } = sync.use((context) =>
    decide(context, autoscaler, scale.value, policies, tuning),
  );
  const notes: Note[] = [['AbleToScale', true, 'SucceededGetScale'], ...decision.notes];
  const seen: Status = { currentReplicas: current || undefined, currentMetrics: metrics };
  if (desired === undefined || desired === current) {
    const fields = desired === undefined ? seen : { ...seen, desiredReplicas: desired };
    return (yield* writeStatus(sync, autoscaler, fields, notes)) ? until : 0;
  }
  if (!(yield* rescale(autoscaler, scale.value, desired))) {
    yield* writeStatus(sync, autoscaler, seen, [...notes, ['AbleToScale', false, 'FailedUpdateScale']]);
    return 0;
  }
  const now = sync.now();
  if (autoscaler.spec.behavior) {
    sync.use((context) => {
      const key = keyOf(autoscaler);
      const recent = context.memory.get(key)?.rescales.filter(({ at }) => at > now - LONGEST_PERIOD) ?? [];
      amend(context, key, { rescales: [...recent, { replicas: desired - current, at: now }] });
    });
  }
  const fields = { ...seen, desiredReplicas: desired, lastScaleTime: toTimestamp(now) };
  yield* writeStatus(sync, autoscaler, fields, [...notes, ['AbleToScale', true, 'SucceededRescale']]);
  return 0;
}

export function* reconcile(key: string, sync: Sync<Memory>, policies: AutoscalerPolicies, tuning: Tuning): Reconcile {
  const autoscaler = sync.get(AUTOSCALER, key);
  if (!autoscaler) return;
  sync.use((context) => {
    const track = context.memory.get(key);
    if (!track) return;
    const lastSkipped = context.now - tuning.period;
    const recommendations =
      track.standing !== undefined && lastSkipped > track.lookedAt
        ? withRecommendation(track, track.standing, lastSkipped, Infinity)
        : track.recommendations;
    amend(context, key, { recommendations, standing: undefined, lookedAt: context.now });
  });
  const next = yield* look(sync, autoscaler, policies, tuning);
  sync.use((context) => lookAgain(context, key, tuning.period, next));
}
