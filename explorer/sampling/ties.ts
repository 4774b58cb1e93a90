// Where a rollout leaves the pods depends on how ties between nodes fall, and the sweep takes the first of each.
// These runs roll one workload out on an otherwise quiet cluster, and let every tie fall at random.
import type { Action, Random } from '../../model/client/actions.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { podTemplateOf } from '../../model/objects/kinds.ts';
import { fairAction, faultOptions, SETTLE_HORIZON } from '../../model/transitions.ts';
import type { Run } from '../../run/run.ts';
import { oneOf } from './strategies/strategy.ts';

/** The cluster may never be idle. */
const STEPS_PER_POD = 400;

/** Whether it can matter which node a pod is on, room aside. */
export function dependsOnPlacement({ objects }: Scenario): boolean {
  return objects.some((object) => {
    const { topologySpreadConstraints = [], affinity, volumes = [] } = podTemplateOf(object)?.spec ?? {};
    const terms = [affinity?.podAffinity, affinity?.podAntiAffinity].flatMap(
      (each) => each?.requiredDuringSchedulingIgnoredDuringExecution ?? [],
    );
    return (
      terms.length > 0 ||
      topologySpreadConstraints.some(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule') ||
      volumes.some((volume) => volume.persistentVolumeClaim)
    );
  });
}

export async function rollOutAtRandom(run: Run, random: Random, pods: number): Promise<Action[]> {
  const { world, history } = run;
  const comeToRest = async (): Promise<void> => {
    const limit = history.length + STEPS_PER_POD * (pods + 1);
    for (let action; history.length < limit && (action = fairAction(world, SETTLE_HORIZON));) {
      const pending = run.apply(action, random);
      if (pending instanceof Promise) await pending;
    }
  };
  await comeToRest();
  const rollouts = world.config.faults.flatMap((fault) => (fault.id === 'rollout' ? faultOptions(world, fault) : []));
  const rollout = oneOf(random, rollouts);
  if (rollout) await run.apply(rollout);
  await comeToRest();
  return [...history];
}
