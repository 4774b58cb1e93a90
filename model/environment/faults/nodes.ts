// Faults of the machines under the nodes, and of the containers on them.
import { getObject, listObjects } from '../../apiserver/store.ts';
import type { FaultAction, FaultId } from '../../client/actions.ts';
import { send } from '../../client/cluster.ts';
import { hasTaint, readinessTaints } from '../../controllers/node-lifecycle/taints.ts';
import { kubeletName } from '../../kubelet/kubelet.ts';
import { type Machine, runningPods, sandboxId } from '../../kubelet/machine.ts';
import { registrationOf } from '../../kubelet/node-status.ts';
import { killContainers } from '../../kubelet/runtime.ts';
import { ExitCode } from '../../objects/behaviour.ts';
import { keyOf } from '../../objects/meta.ts';
import { type Node, PRESSURES } from '../../objects/node.ts';
import { isTerminal } from '../../objects/pod.ts';
import { inFocus } from '../focus.ts';
import {
  beginShutdown,
  changePressure,
  endShutdown,
  runtimeOn,
  cutPower,
  restorePower,
  setPartitioned,
  wakeKubelet,
} from '../machines.ts';
import { commands } from '../operations/kubectl.ts';
import type { Operation } from '../operations/operation.ts';
import { USER, type World } from '../world.ts';
import { type Fault, subjectOf } from './fault.ts';
import { canStandIn, isUsable } from './operations.ts';

/** The actor of what happens to a machine. */
export const MACHINE = 'machine';

export function usableNodes(world: World): Node[] {
  return listObjects(world.store, 'Node').filter((node) => isUsable(world, node));
}

export function holdsFocus(world: World, node: Node): boolean {
  if (world.config.scenario.focus.length === 0 || inFocus(world, node)) return true;
  return listObjects(world.store, 'Pod', { node: keyOf(node) }).some((pod) => !isTerminal(pod) && inFocus(world, pod));
}

/** The nodes that may be taken away: never the last usable one. */
function spareNodes(world: World): Node[] {
  const usable = usableNodes(world);
  return usable.filter((node) => holdsFocus(world, node) && usable.some((other) => canStandIn(other, node)));
}

function aimAt(node: Node, verb: FaultId, choice?: string, actor = MACHINE): FaultAction {
  return { actor, verb, kind: 'Node', subject: keyOf(node), choice };
}

function onMachine(
  act: (world: World, machine: Machine, action: FaultAction) => void,
): (world: World, action: FaultAction) => void {
  return (world, action) => {
    const machine = world.machines.get(subjectOf(action));
    if (machine) act(world, machine, action);
  };
}

/** Disk first: it is the commonest, and the kubelet then refuses every pod, which makes for the shortest story. */
const VARIANTS = PRESSURES.toSorted();

export const nodePressure: Fault<'node-pressure'> = {
  id: 'node-pressure',
  summary: 'A node runs short of disk, memory or process ids.',
  explanation:
    'The kubelet raises the condition, refuses the pods that it should, and evicts one pod every 2 s for as long as the ' +
    'pressure lasts. The condition, and with it the taint, clears 5 minutes after the pressure has gone.',
  strikes: 'cluster',
  breaks: ['nodes-stay-up'],
  options: (world) =>
    usableNodes(world)
      .filter((node) => holdsFocus(world, node))
      .flatMap((node) =>
        VARIANTS.filter((pressure) => !world.machines.get(keyOf(node))?.pressure.has(pressure)).map((pressure) =>
          aimAt(node, 'node-pressure', pressure),
        ),
      ),
  inject: onMachine((world, machine, { choice }) =>
    changePressure(world, machine, () => (machine.injectedPressure = PRESSURES.find((each) => each === choice))),
  ),
  lasts: () => true,
  heal: onMachine((world, machine) => changePressure(world, machine, () => (machine.injectedPressure = undefined))),
};

export const nodeLoss: Fault<'node-loss'> = {
  id: 'node-loss',
  summary: 'A node loses power, and later comes back.',
  explanation:
    'Its containers are gone at once, but the API shows them Running. After 50 s of silence the node is Unknown and its ' +
    'pods unready; after their tolerationSeconds (300 by default) they are deleted, and stay Terminating until the node ' +
    'is back. Containers that are still wanted then restart by their restartPolicy. The last usable node is never lost.',
  strikes: 'cluster',
  breaks: ['nodes-stay-up'],
  options: (world) => spareNodes(world).map((node) => aimAt(node, 'node-loss')),
  inject: onMachine(cutPower),
  lasts: () => true,
  // A kubelet that starts would register a Node that the user has deleted meanwhile.
  canHeal: (world, { subject }) => getObject(world.store, 'Node', subject) !== undefined,
  heal: onMachine((world, machine) => {
    if (getObject(world.store, 'Node', machine.name)) restorePower(world, machine);
  }),
};

export const nodeShutdown: Fault<'node-shutdown'> = {
  id: 'node-shutdown',
  summary: 'A node shuts down gracefully, and later comes back.',
  explanation:
    'The node turns NotReady, and its kubelet stops every pod, the critical ones last, within shutdown-grace-period. ' +
    'They end as Failed, or as Succeeded if they exit with 0, and stay so. It rejects each pod that is sent to it. ' +
    'A real node may take seconds or minutes to go off, so the search holds it there until the fault is undone.',
  strikes: 'cluster',
  breaks: ['nodes-stay-up'],
  options: (world) => spareNodes(world).map((node) => aimAt(node, 'node-shutdown')),
  inject: onMachine((world, machine) => beginShutdown(world, machine, 'held')),
  lasts: () => true,
  canHeal: nodeLoss.canHeal,
  heal: onMachine((world, machine) => {
    if (getObject(world.store, 'Node', machine.name)) endShutdown(world, machine);
    else cutPower(world, machine);
  }),
};

export const nodePartition: Fault<'node-partition'> = {
  id: 'node-partition',
  summary: 'A node is cut off from the API server, while its containers run on.',
  explanation:
    'The control plane cannot tell this from a node that lost power. A pod that is force-deleted meanwhile, or whose ' +
    'Node is deleted, is replaced while it still runs.',
  offByDefault: true,
  strikes: 'cluster',
  breaks: ['nodes-stay-up'],
  options: (world) => spareNodes(world).map((node) => aimAt(node, 'node-partition')),
  inject: onMachine((world, machine) => setPartitioned(world, machine, true)),
  lasts: () => true,
  heal: onMachine((world, machine) => setPartitioned(world, machine, false)),
};

function mayTouch(operation: Operation, node: string): boolean {
  if ('node' in operation) return operation.node === node;
  if ('objects' in operation) return operation.objects.some((each) => each.kind === 'Node' && keyOf(each) === node);
  return 'targets' in operation && operation.targets.some(({ kind, name = node }) => kind === 'Node' && name === node);
}

/** A line of the user's that found no Node would be lost for good when the Node came back. */
function isAwaited(world: World, node: string): boolean {
  const { operations } = world.config.scenario;
  const underWay = commands(world).length > 0 && world.operationsBegun > 0;
  return operations.slice(world.operationsBegun - Number(underWay)).some((each) => mayTouch(each, node));
}

/** In the step itself: a kubelet that lagged here would run pods that PodGC takes for dead. */
function register(world: World, { name, node }: Machine): void {
  send(world, kubeletName(name), { verb: 'create', kind: 'Node', object: node });
}

export const nodeDelete: Fault<'node-delete'> = {
  id: 'node-delete',
  summary: 'A Node object is deleted: with its machine switched off, or to be registered again at once.',
  explanation:
    'With `power-off`, PodGC removes its pods 40 to 60 s later, and only then may the node come back, with its labels ' +
    'and taints. With `returns`, a new Node of the same name appears at once and the pods keep running. The last usable ' +
    'node is never deleted, nor one that a later line of yours refers to.',
  strikes: 'cluster',
  breaks: ['nodes-stay-up'],
  options: (world) =>
    world.unhealed.length > 0
      ? []
      : spareNodes(world)
          .filter((node) => !node.metadata.finalizers?.length && !isAwaited(world, keyOf(node)))
          .flatMap((node) => ['power-off', 'returns'].map((variant) => aimAt(node, 'node-delete', variant, USER))),
  inject: onMachine((world, machine, { choice }) => {
    const node = getObject(world.store, 'Node', machine.name);
    if (!node) return;
    const passing = readinessTaints(node);
    const taints = node.spec?.taints?.filter((taint) => !hasTaint(passing, taint));
    machine.node = registrationOf({ ...node, spec: { ...node.spec, taints } });
    if (choice === 'power-off') cutPower(world, machine);
    send(world, USER, { verb: 'delete', kind: 'Node', key: machine.name });
    if (choice === 'returns') register(world, machine);
  }),
  lasts: ({ choice }) => choice === 'power-off',
  canHeal: (world, action) => listObjects(world.store, 'Pod', { node: subjectOf(action) }).every(isTerminal),
  heal: onMachine((world, machine) => {
    register(world, machine);
    restorePower(world, machine);
  }),
};

export const podCrash: Fault<'pod-crash'> = {
  id: 'pod-crash',
  summary: "A running pod's containers exit with an error, once.",
  explanation:
    'The kubelet reports the pod unready and restarts it by its restartPolicy: at once the first time, then after a ' +
    'back-off that doubles from 10 s. With restartPolicy Never the pod has failed.',
  strikes: 'cluster',
  breaks: [],
  options: (world) =>
    [...world.machines.values()]
      .flatMap(runningPods)
      .filter((pod) => inFocus(world, pod))
      .map((pod) => ({ actor: MACHINE, verb: 'pod-crash', kind: 'Pod', subject: keyOf(pod) })),
  inject(world, action) {
    const key = subjectOf(action);
    for (const machine of world.machines.values()) {
      const pod = runningPods(machine).find((each) => keyOf(each) === key);
      if (!pod) continue;
      killContainers(runtimeOn(world, machine), sandboxId(pod), 'crashed', ExitCode.error);
      return wakeKubelet(world, machine.name, key);
    }
  },
};
