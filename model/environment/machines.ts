// What happens to the machines under the nodes.
import { startProcess } from '../client/process.ts';
import { kubeletName } from '../kubelet/kubelet.ts';
import type { Node, Pressure } from '../objects/node.ts';
import type { World } from './world.ts';

/** The Node object that is in the store when a run begins, as this node's kubelet would have left it. */
export function registeredNode(_world: World, node: Node): Node {
  return node;
}

/** Switches on a machine for this node. Its kubelet registers the Node, unless the store has it. */
export function addMachine(world: World, node: Node): void {
  const { name } = node.metadata;
  const machine = { name, node, poweredOn: true };
  world.machines.set(name, machine);
  startProcess(world, kubeletName(name), world.config.kubelet(name), machine);
}

export function setPressure(_world: World, _node: string, _pressure: Pressure | 'off'): void {}

export function powerOff(_world: World, _node: string): void {}

export function powerOn(_world: World, _node: string): void {}
