// What to change when the descheduler and the scheduler undo each other's work.
import type { DeschedulerMemory } from '../../model/descheduler/descheduler.ts';
import { DESCHEDULER, DUPLICATES } from '../../model/descheduler/policy.ts';
import type { World } from '../../model/environment/world.ts';
import { controllerOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { DESCHEDULER_POLICY, type Site } from '../site.ts';

/** `fate` says what happens to each pod. */
export function deschedulerLoop(world: World, pod: Pod): { fate: string; remedy: string; site: Site } | undefined {
  const memory = world.workQueues.get(DESCHEDULER)?.memory as DeschedulerMemory | undefined;
  const culprit = memory?.evictedBy.get(controllerOf(pod)?.uid);
  if (!culprit) return undefined;
  const { plugin, evictor } = culprit;
  const fate = `the descheduler's ${plugin.name} evicts again on every pass`;
  const profile = world.config.scenario.descheduler?.profiles.findIndex(({ plugins }) => plugins.includes(plugin)) ?? 0;
  const site = { object: DESCHEDULER_POLICY, path: ['profiles', Math.max(0, profile), 'pluginConfig'] };
  const exclude = 'keep these pods from the plugin with its namespaces or the labelSelector of DefaultEvictor';
  if (plugin.name === DUPLICATES) {
    const remedy = evictor.nodeFit
      ? `nodeFit is content with room on any node, even one that has its share. Make room on the emptier nodes, or ${exclude}.`
      : 'Set nodeFit: true for DefaultEvictor, or make room on the emptier nodes: RemoveDuplicates counts nodes that cannot take the pod.';
    return { fate, remedy, site };
  }
  const isSoft = pod.spec.topologySpreadConstraints?.some((each) => each.whenUnsatisfiable === 'ScheduleAnyway');
  if (isSoft && plugin.constraints.includes('ScheduleAnyway')) {
    const remedy =
      "Limit the plugin's constraints to DoNotSchedule: the scheduler trades a ScheduleAnyway constraint against its other scores.";
    return { fate, remedy, site };
  }
  const first = plugin.topologyBalanceNodeFit
    ? 'Loosen a constraint so that all can hold'
    : 'Set topologyBalanceNodeFit: true';
  return { fate, remedy: `${first}, or ${exclude}.`, site };
}
