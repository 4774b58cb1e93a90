// The blue-green strategy. Upstream: rollout/bluegreen.go. Analyses pass at once.
import { type BlueGreen, ROLLOUT_HASH } from '../../objects/addons.ts';
import type { ReplicaSet } from '../../objects/apps.ts';
import { SECOND } from '../../objects/time.ts';
import { isAvailableAt, MANUAL_PROMOTION, pauseFor, type Plan, scaleDownDelayOf, type Situation } from './plan.ts';

export function planBlueGreen(situation: Situation, strategy: BlueGreen): Plan {
  const { rollout, replicas, latest, stable, selected, now } = situation;
  const { activeService, previewService, previewReplicaCount = replicas, autoPromotionSeconds = 0 } = strategy;
  const isActive = selected.get(activeService) === latest.metadata.labels?.[ROLLOUT_HASH];

  const previews = stable !== undefined && !isActive;
  const hasPaused = rollout.status?.pauseConditions !== undefined;
  const wait = strategy.autoPromotionEnabled === false ? MANUAL_PROMOTION : autoPromotionSeconds * SECOND;
  const pause =
    previews && (hasPaused || isAvailableAt(latest, previewReplicaCount))
      ? pauseFor(situation, 'BlueGreenPause', wait)
      : undefined;
  const mayPromote = !previews || (pause !== undefined && pause.endsAt <= now);

  const sizes = new Map<ReplicaSet, number>(stable ? [[stable, replicas]] : []);
  sizes.set(latest, mayPromote ? replicas : previewReplicaCount);
  const services = new Map<string, ReplicaSet>(previewService ? [[previewService, latest]] : []);
  if (mayPromote && isAvailableAt(latest, replicas)) services.set(activeService, latest);
  // An active Service that the input lacks has no selector to wait for.
  const isSwitched = isActive || (!selected.has(activeService) && services.has(activeService));
  return {
    sizes,
    services,
    progress: { currentStepIndex: undefined, pauseConditions: pause?.pauseConditions },
    promoted: !stable || isSwitched,
    scaleDownDelay: scaleDownDelayOf(strategy),
    wakeAt: mayPromote ? undefined : pause?.endsAt,
  };
}
