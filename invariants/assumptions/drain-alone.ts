import { getObject } from '../../model/apiserver/store.ts';
import { isUsable } from '../../model/environment/faults/operations.ts';
import type { World } from '../../model/environment/world.ts';
import { blockingTaint } from '../../model/objects/taints.ts';
import { type Assumption, injectedFaults } from '../assumptions.ts';

function isAnotherNodeOut(world: World, drained: string | undefined): boolean {
  return [...world.machines.values()].some(({ name, node: { spec } }) => {
    if (name === drained || spec?.unschedulable) return false;
    const node = getObject(world.store, 'Node', name);
    return !node || !isUsable(world, node) || blockingTaint(node.spec?.taints, spec?.taints) !== undefined;
  });
}

export const drainAlone: Assumption = {
  id: 'drain-alone',
  summary:
    'No fault takes pods or room away beside the drain, and the `drain` fault finds every other node in service.',
  isBroken({ involved = [] }, world) {
    const judged = world.unhealed.find(({ verb, subject }) => verb === 'drain' && involved.includes(`Node/${subject}`));
    const others = injectedFaults(world, ({ strikes }) => strikes === 'cluster').length - (judged ? 1 : 0);
    return others > 0 || (judged !== undefined && isAnotherNodeOut(world, judged.subject));
  },
};
