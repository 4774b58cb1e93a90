// What an autoscaler sees, and what it makes of that.
import { describeObstacle } from '../../invariants/autoscaler/autoscaler-active.ts';
import { plural } from '../../invariants/wording.ts';
import type { FactOf } from '../../model/client/facts.ts';
import type { Allowed } from '../../model/controllers/autoscaler/behavior.ts';
import { formatMetric } from '../../model/kinds/horizontal-pod-autoscaler.ts';
import { resourceSourceOf, scaleTargetOf } from '../../model/objects/autoscaling.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { nameOfId, Weight, type Wording } from './remark.ts';

const HELD: Readonly<Record<NonNullable<Allowed['limit'] | Allowed['stabilized']>, string>> = {
  ScaleUpLimit: 'its rate limit',
  ScaleDownLimit: 'its rate limit',
  TooManyReplicas: 'maxReplicas',
  TooFewReplicas: 'minReplicas',
  ScaleUpStabilized: 'its stabilisation window',
  ScaleDownStabilized: 'its stabilisation window',
};

function reasoning({ autoscaler, from, to, recommendation, allowed }: FactOf<'autoscaler-decided'>): string {
  const { minReplicas, maxReplicas, metrics } = autoscaler.spec;
  const target = nameOfId(scaleTargetOf(autoscaler).id);
  if (!recommendation) return `finds ${target} at ${plural(from, 'replica')}, outside ${minReplicas} to ${maxReplicas}`;
  const source = resourceSourceOf(recommendation.metric);
  const status = recommendation.metrics?.[metrics.indexOf(recommendation.metric)];
  const { current } = status?.resource ?? status?.containerResource ?? {};
  const reading = source
    ? `${source.name} at ${formatMetric(current)} (target ${formatMetric(source.target)})`
    : 'no change';
  const held = allowed?.limit ?? allowed?.stabilized;
  const wants = `finds ${reading} in ${target}, and wants ${plural(recommendation.replicas, 'replica')}`;
  return held ? `${wants}, which ${HELD[held]} makes ${to}` : wants;
}

export const autoscalerWording: Wording = {
  'autoscaler-decided': (fact) => ({
    text: reasoning(fact),
    weight: fact.to === fact.from ? Weight.routine : Weight.notable,
    about: [idOf(fact.autoscaler), scaleTargetOf(fact.autoscaler).id],
  }),
  'autoscaler-blocked': ({ autoscaler, obstacle }) => ({
    text: `leaves ${nameOfId(scaleTargetOf(autoscaler).id)} alone, because ${describeObstacle(obstacle)}`,
    weight: obstacle.cause === 'no-samples' ? Weight.routine : Weight.notable,
    about: [idOf(autoscaler)],
  }),
};
