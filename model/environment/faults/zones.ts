// The loss of a whole zone.
import { getObject } from '../../apiserver/store.ts';
import type { Machine } from '../../kubelet/machine.ts';
import { type Node, ZONE_LABEL } from '../../objects/node.ts';
import { labelValue } from '../../objects/selectors.ts';
import { cutPower, restorePower } from '../machines.ts';
import type { World } from '../world.ts';
import type { Fault } from './fault.ts';
import { holdsFocus, MACHINE, usableNodes } from './nodes.ts';

export function zoneOf({ metadata }: Node): string | undefined {
  return labelValue(metadata.labels, ZONE_LABEL);
}

/** A machine stays where it was built, whatever its Node is labelled later. */
function machinesIn({ machines }: World, zone: string | undefined): Machine[] {
  return [...machines.values()].filter(({ node }) => zoneOf(node) === zone);
}

export function isInLostZone({ unhealed }: World, node: Node): boolean {
  return unhealed.some(({ verb, subject }) => verb === 'zone-loss' && subject === zoneOf(node));
}

export const zoneLoss: Fault<'zone-loss'> = {
  id: 'zone-loss',
  summary: 'Every node of one zone loses power, and later comes back.',
  explanation:
    `It is node-loss for all the nodes that have one value of ${ZONE_LABEL}, at one instant. The control plane stays ` +
    'up, and no node can be added in the zone meanwhile. A cluster whose usable nodes are all in one zone never loses it.',
  offByDefault: true,
  strikes: 'cluster',
  breaks: ['nodes-stay-up'],
  options(world) {
    const usable = usableNodes(world);
    const zones = new Set(usable.filter((node) => holdsFocus(world, node)).flatMap((node) => zoneOf(node) ?? []));
    return [...zones]
      .filter((zone) => usable.some((node) => zoneOf(node) !== zone))
      .map((zone) => ({ actor: MACHINE, verb: 'zone-loss', kind: 'Zone', subject: zone }));
  },
  inject(world, { subject }) {
    for (const machine of machinesIn(world, subject)) cutPower(world, machine);
  },
  lasts: () => true,
  heal(world, { subject }) {
    // A kubelet that starts would register a Node that has been deleted meanwhile.
    for (const machine of machinesIn(world, subject))
      if (getObject(world.store, 'Node', machine.name)) restorePower(world, machine);
  },
};
