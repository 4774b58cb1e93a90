import { allObjects } from '../model/environment/scenario.ts';
import { Annotation } from '../model/objects/annotations.ts';
import { scaleTargetOf } from '../model/objects/autoscaling.ts';
import { idOf, podTemplateOf } from '../model/objects/kinds.ts';
import { keyOf } from '../model/objects/meta.ts';
import { bringsAutoscaler } from './autoscaler-bounds.ts';
import type { Property } from './property.ts';
import { inSpecOf } from './site.ts';
import { describeId, plural } from './wording.ts';

/** Where each autoscaler's unbroken climb began, and whether it has reached the maximum; by key. */
type Climbs = Map<string, Readonly<{ from: number; peaked: boolean }>>;

export const autoscalerSteady: Property<Climbs> = {
  id: 'autoscaler-steady',
  summary: 'While the load stands still, an autoscaler does not climb to its maximum and then come down again.',
  explanation:
    `Switched on by the annotation ${Annotation.startupUsage}. Pods that are ready while they are still busy starting ` +
    'make the autoscaler add pods, which are busy starting too. A climb is not judged once one of your own lines has ' +
    'changed something, nor in a scenario that sets a load more than once.',
  remedy:
    'Set behavior.scaleUp.stabilizationWindowSeconds to more than the start-up lasts, or keep pods unready until it is over.',
  applies: (scenario) =>
    bringsAutoscaler?.(scenario) === true &&
    allObjects(scenario).some(
      (object) => podTemplateOf(object)?.metadata?.annotations?.[Annotation.startupUsage] !== undefined,
    ),
  state: () => new Map(),
  on: {
    operation({ operation: { verb } }, { state }) {
      if (verb !== 'wait' && verb !== 'settle') state.clear();
      return undefined;
    },
    'autoscaler-decided'({ autoscaler, from, to, recommendation }, judge) {
      const { state, world } = judge;
      const [key, object] = [keyOf(autoscaler), scaleTargetOf(autoscaler).id];
      // A stabilisation window can carry an earlier load past the line that changed it.
      const loads = world.config.scenario.operations.filter(({ verb }) => verb === 'load');
      if (!recommendation || loads.length > 1) return undefined;
      judge.exercised();
      const climb = state.get(key);
      if (to > from) state.set(key, { from: climb?.from ?? from, peaked: to === autoscaler.spec.maxReplicas });
      if (to >= from) return undefined;
      state.delete(key);
      if (!climb?.peaked) return undefined;
      return {
        cause: 'overshoot',
        message: `${describeId(idOf(autoscaler))} took ${describeId(object)} from ${plural(climb.from, 'replica')} to its maximum of ${autoscaler.spec.maxReplicas} and back to ${to}, while the load stood still: it took the CPU that new pods use to start for load.`,
        site: inSpecOf(autoscaler, 'behavior', 'scaleUp', 'stabilizationWindowSeconds'),
        object,
        involved: [idOf(autoscaler), object],
      };
    },
  },
};
