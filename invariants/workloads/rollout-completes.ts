import type { World } from '../../model/environment/world.ts';
import { deepEqual } from '../../model/objects/equality.ts';
import { idOf, podTemplateOf } from '../../model/objects/kinds.ts';
import { isActive } from '../../model/objects/pod.ts';
import { diagnose } from '../diagnosis/unready.ts';
import type { Property, Violation } from '../property.ts';
import { inSpec, maxUnavailableSite } from '../site.ts';
import { describeId, plural } from '../wording.ts';
import { type History, keepsHistory } from './history.ts';
import type { Rollout } from './rules.ts';
import { blamesRollout, brings, isServing, rulesOf, type WorkloadState, survey } from './survey.ts';

function stuck(observed: WorkloadState, { updated, bounds }: Rollout, history: History, world: World): Violation {
  const { workload, pods, desired } = observed;
  const object = idOf(workload);
  const { cause, message, remedy, site, involved, witness } = diagnose(world, observed, history);
  const old = pods.filter((pod) => isActive(pod) && !updated.includes(pod));
  const ready = updated.filter(isServing).length;
  const text = `The rollout of ${describeId(object)} is stuck with ${ready} of ${plural(desired, 'new pod')} ready: ${message}`;
  const violation = { cause, message: `${text}.`, remedy, site, object, involved: [object, ...involved], witness };

  const quota = message.includes('exceeded quota') ? involved[0] : undefined;
  const lacksRoom = cause.startsWith('unschedulable') || (quota !== undefined && !message.includes('finished pod'));
  if (
    cause === 'multi-attach' &&
    workload.kind === 'Deployment' &&
    bounds &&
    old.some((pod) => involved.includes(idOf(pod)))
  ) {
    return {
      ...violation,
      message: `${text}, and that pod goes only once a new one is ready.`,
      remedy:
        'Set strategy.type to Recreate and remove strategy.rollingUpdate, so that the old pod lets go of the volume first. Or use a ReadWriteMany volume.',
      site: inSpec('strategy', 'type'),
    };
  }
  if (!lacksRoom || bounds?.unavailable !== 0 || old.length === 0) return violation;
  return {
    ...violation,
    message: `${text}, and with maxSurge ${bounds.surge} and maxUnavailable 0 ${old.length === 1 ? 'its old pod may not' : `none of its ${old.length} old pods may`} go first.`,
    remedy:
      'If the old pods hold what the new one needs, set maxUnavailable to 1 or more (a percentage rounds down), ' +
      `or make room for ${plural(bounds.surge, 'more pod')}${quota ? ` in ${describeId(quota)}` : ''}.`,
    site: maxUnavailableSite(workload),
  };
}

export const rolloutCompletes: Property<History> = {
  id: 'rollout-completes',
  summary: 'A rollout ends.',
  explanation:
    'At rest, once the injected faults are undone, no workload is still on its way from one template to another. ' +
    'A rollout that the user paused or holds back (OnDelete, a partition) is not stuck. A workload that never came up ' +
    'in the first place is left to replicas-converge.',
  remedy: 'Find what keeps the new pods from being made, scheduled or ready, or go back with kubectl rollout undo.',
  applies: (scenario) => brings(scenario, (object) => rulesOf(object)?.rollout !== undefined),
  state: keepsHistory.state,
  on: {
    ...keepsHistory.on,
    write(fact, judge) {
      const { previous, next, kind } = fact.change;
      if (previous && next && previous.spec !== next.spec && kind !== 'Pod' && rulesOf(next)?.rollout) {
        if (!deepEqual(podTemplateOf(previous), podTemplateOf(next))) judge.exercised();
      }
      return keepsHistory.on.write?.(fact, judge);
    },
  },
  atRest(judge) {
    const { world, state } = judge;
    return survey(world).flatMap((observed) => {
      if (!observed.rollout || !blamesRollout(observed, state)) return [];
      judge.exercised();
      return stuck(observed, observed.rollout, state, world);
    });
  },
};
