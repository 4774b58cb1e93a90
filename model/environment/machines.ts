// What happens to the machines under the nodes.
import { getObject, listObjects } from '../apiserver/store.ts';
import { send } from '../client/cluster.ts';
import { restartProcess, startProcess, stopProcess } from '../client/process.ts';
import { enqueue } from '../client/work-queue.ts';
import { conditionTaints, hasTaint } from '../controllers/node-lifecycle/taints.ts';
import { kubeletName } from '../kubelet/kubelet.ts';
import { createMachine, isUnder, type Machine } from '../kubelet/machine.ts';
import { EVICTION, SHUTDOWN } from '../kubelet/memory.ts';
import { completeNode } from '../kubelet/registration.ts';
import { loseContainers, restoreContainers, type Runtime } from '../kubelet/runtime.ts';
import { memoize } from '../objects/memo.ts';
import { findCondition, keyOf } from '../objects/meta.ts';
import { nodeLease } from '../objects/node-lease.ts';
import { type Node, type Pressure, PRESSURES } from '../objects/node.ts';
import { toTimestamp } from '../objects/time.ts';
import type { Config, World } from './world.ts';

// Every run of a scenario boots the same nodes.
const describedNodes = memoize(({ settings, scenario }: Config) =>
  memoize((input: Node): Node => {
    const node = completeNode(input, settings, scenario.start, scenario.kubernetes);
    const stated = node.spec?.taints;
    const missing = conditionTaints(node).filter((taint) => !hasTaint(stated, taint));
    const spec = missing.length > 0 ? { ...node.spec, taints: [...(stated ?? []), ...missing] } : node.spec;
    return { ...node, metadata: { creationTimestamp: toTimestamp(scenario.start), ...node.metadata }, spec };
  }),
);

/** The Node object that is in the store when a run begins, as its kubelet and the control plane would have left it. */
export function registeredNode(world: World, node: Node): Node {
  return describedNodes(world.config)(node);
}

/** Tells a kubelet that something changed on its machine. */
export function wakeKubelet(world: World, node: string, key: string): void {
  const workQueue = world.workQueues.get(kubeletName(node));
  if (workQueue) enqueue(world, workQueue, key);
}

export function runtimeOn(world: World, machine: Machine): Runtime {
  return { machine, now: world.now, record: (fact) => void world.facts.push(fact) };
}

function startKubelet(world: World, machine: Machine, continuing: boolean): void {
  machine.continuing = continuing;
  startProcess(world, kubeletName(machine.name), world.config.kubelet(machine.name), machine);
  machine.continuing = false;
}

/** The only renewals that are written: the last before a silence, and the first after it. */
function renewLease(world: World, node: string, renewal: 'first' | 'last'): void {
  const lease = nodeLease(node, world.now, renewal);
  const key = keyOf(lease);
  const old = getObject(world.store, 'Lease', key);
  const object = old ? { ...lease, metadata: { ...old.metadata, ...lease.metadata } } : lease;
  send(world, kubeletName(node), { verb: old ? 'update' : 'create', kind: 'Lease', key, object });
}

function disconnect(world: World, { name }: Machine): void {
  if (!world.processes.has(kubeletName(name))) return;
  renewLease(world, name, 'last');
  stopProcess(world, kubeletName(name));
}

function connect(world: World, machine: Machine, continuing: boolean): void {
  if (!machine.poweredOn || machine.partitioned || machine.kubeletStopped) return;
  renewLease(world, machine.name, 'first');
  startKubelet(world, machine, continuing);
}

/** Switches on a machine for this node. Its kubelet registers the Node, unless the store has it. */
export function addMachine(world: World, node: Node): void {
  const { name } = node.metadata;
  if (world.machines.has(name)) return;
  const machine = createMachine(registeredNode(world, node), world.machines.size);
  world.machines.set(name, machine);
  for (const pod of listObjects(world.store, 'Pod', { node: name }))
    if (pod.status?.phase === 'Running') restoreContainers(machine, pod, world.now);
  // Only the control plane writes Unknown, and only of a kubelet that is not there.
  if (findCondition(node.status?.conditions, 'Ready')?.status === 'Unknown') powerOff(world, name);
  else startKubelet(world, machine, getObject(world.store, 'Node', name) !== undefined);
}

/** Runs `change`, and lets the kubelet know of any pressure that came or went. */
export function changePressure(world: World, machine: Machine, change: () => void): void {
  const before = PRESSURES.filter((pressure) => isUnder(machine, pressure));
  change();
  for (const pressure of PRESSURES) {
    const on = isUnder(machine, pressure);
    if (on === before.includes(pressure)) continue;
    world.facts.push({ type: 'machine-pressure', node: machine.name, pressure, on });
    wakeKubelet(world, machine.name, EVICTION);
  }
}

/** Kinds of pressure add up, and `off` ends them all. */
export function setPressure(world: World, node: string, pressure: Pressure | 'off'): void {
  const machine = world.machines.get(node);
  if (!machine) return;
  changePressure(world, machine, () => {
    if (pressure !== 'off') return void machine.pressure.add(pressure);
    machine.pressure.clear();
    machine.injectedPressure = undefined;
  });
}

/** Nothing is shut down: the containers are gone, and the API is told nothing. */
export function cutPower(world: World, machine: Machine): void {
  if (!machine.poweredOn) return;
  const node = machine.name;
  machine.poweredOn = false;
  machine.shutdown = undefined;
  machine.kubeletStopped = false;
  world.facts.push({ type: 'machine-power', node, on: false });
  loseContainers(runtimeOn(world, machine));
  disconnect(world, machine);
}

export function restorePower(world: World, machine: Machine): void {
  if (machine.poweredOn || machine.keptOff) return;
  machine.poweredOn = true;
  world.facts.push({ type: 'machine-power', node: machine.name, on: true });
  connect(world, machine, false);
}

/** Only a kubelet that runs can hold the machine up for its pods. */
export function beginShutdown(world: World, machine: Machine, kind: 'timed' | 'held'): void {
  if (!machine.poweredOn) return;
  if (!world.processes.has(kubeletName(machine.name))) return cutPower(world, machine);
  machine.shutdown = kind;
  world.facts.push({ type: 'machine-shutdown', node: machine.name });
  wakeKubelet(world, machine.name, SHUTDOWN);
}

/** The machine goes off, and comes back unless it is to be kept off. */
export function endShutdown(world: World, machine: Machine): void {
  if (machine.shutdown) cutPower(world, machine);
  restorePower(world, machine);
}

export function shutDown(world: World, node: string): void {
  const machine = world.machines.get(node);
  if (!machine) return;
  machine.keptOff = true;
  beginShutdown(world, machine, 'timed');
}

/** The containers run on. A kubelet that starts admits every pod again. */
export function controlKubelet(world: World, node: string, command: 'stop' | 'start' | 'restart'): void {
  const machine = world.machines.get(node);
  if (!machine?.poweredOn) return;
  const name = kubeletName(node);
  machine.kubeletStopped = command === 'stop';
  if (command === 'stop') disconnect(world, machine);
  else if (!world.processes.has(name)) connect(world, machine, false);
  else if (command === 'restart') restartProcess(world, name);
}

export function powerOff(world: World, node: string): void {
  const machine = world.machines.get(node);
  if (!machine) return;
  machine.keptOff = true;
  cutPower(world, machine);
}

export function powerOn(world: World, node: string): void {
  const machine = world.machines.get(node);
  if (!machine) return;
  machine.keptOff = false;
  restorePower(world, machine);
}

/** A kubelet that neither sees nor reaches the API takes no steps, while its containers run on. */
export function setPartitioned(world: World, machine: Machine, on: boolean): void {
  machine.partitioned = on;
  world.facts.push({ type: 'machine-partition', node: machine.name, on });
  if (on) disconnect(world, machine);
  else connect(world, machine, true);
}
