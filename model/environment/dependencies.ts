// What containers wait for outside their pod: a ConfigMap or Secret, and what `kubeweave/needs` names. An application
// finds these for itself, so they are read from the world as it is, through no cache that could lag.
import { workloadIdOf } from '../apiserver/ownership.ts';
import { getObject, listObjects } from '../apiserver/store.ts';
import type { Fact } from '../client/facts.ts';
import { enqueue } from '../client/work-queue.ts';
import { runningPods, serves } from '../kubelet/machine.ts';
import type { KubeletMemory, PodWorker } from '../kubelet/memory.ts';
import { updateContainer } from '../kubelet/runtime.ts';
import { finishedCondition, type Job } from '../objects/batch.ts';
import { behavioursOf, type Need } from '../objects/behaviour.ts';
import { makeKey, uidOf } from '../objects/meta.ts';
import { isReady, isTerminal, type Pod } from '../objects/pod.ts';
import { hasLabels } from '../objects/selectors.ts';
import { selectorOf } from '../objects/service.ts';
import { runtimeOn } from './machines.ts';
import { machineOf, type World } from './world.ts';

function hasServingEndpoint(world: World, key: string): boolean {
  const service = getObject(world.store, 'Service', key);
  const selector = service && selectorOf(service);
  // Without a selector it leads out of the cluster.
  if (!service || !selector) return service !== undefined;
  return listObjects(world.store, 'Pod').some(
    (pod) =>
      pod.metadata.namespace === service.metadata.namespace &&
      hasLabels(selector, pod.metadata.labels) &&
      (isReady(pod) || (service.spec.publishNotReadyAddresses === true && !isTerminal(pod))) &&
      serves(machineOf(world, pod), pod),
  );
}

/** Its work stays done when the Job is cleaned up. */
function hasCompleted({ store }: World, key: string): boolean {
  const job =
    getObject(store, 'Job', key) ??
    (store.history.findLast((change) => change.key === key && change.kind === 'Job')?.previous as Job | undefined);
  if (job) return finishedCondition(job)?.type === 'Complete';
  // It is yet to be made, unless the history is too short to tell.
  return store.history.length < store.revision - 1;
}

/** What the input does not bring is taken to be there, as elsewhere. */
export function isMet(world: World, pod: Pod, need: Need): boolean {
  if (need.kind === 'peers') {
    const workload = workloadIdOf(world.store, pod);
    const running = [...world.machines.values()].flatMap(runningPods);
    const others = running.filter((each) => uidOf(each) !== uidOf(pod) && workloadIdOf(world.store, each) === workload);
    return others.length + 1 >= need.count;
  }
  const key = makeKey(need.namespace ?? pod.metadata.namespace, need.name);
  if (!getObject(world.store, need.kind, key) && (world.config.assumes?.(need.kind, key) ?? true)) return true;
  return need.kind === 'Service' ? hasServingEndpoint(world, key) : hasCompleted(world, key);
}

/** Notes for which containers the needs hold now. Returns whether there are any. */
function meetNeeds(world: World, { machine }: KubeletMemory, { pod, sandbox }: PodWorker): boolean {
  const met = behavioursOf(pod).flatMap(({ needs }, index) => {
    const waits = machine.sandboxes.get(sandbox)?.containers[index]?.needsMetAt === Infinity;
    return waits && needs.every((need) => isMet(world, pod, need)) ? [index] : [];
  });
  for (const index of met) updateContainer(runtimeOn(world, machine), sandbox, index, { needsMetAt: world.now });
  return met.length > 0;
}

const writes = (fact: Fact, kinds: readonly string[]): boolean =>
  fact.type === 'write' && kinds.includes(fact.change.kind);

const mayMeetNeed = (fact: Fact): boolean =>
  fact.type === 'pod-started' || fact.type === 'pod-serving' || writes(fact, ['Pod', 'Job', 'Service']);

/** After a step: queues the pods whose wait it may have ended. Their sync asks to be woken again if it must. */
export function wakeDependents(world: World): void {
  const configChanged = world.facts.some((fact) => writes(fact, ['ConfigMap', 'Secret']));
  const hasNews = configChanged || world.facts.some(mayMeetNeed);
  for (const [id, entry] of world.awaiting) {
    if (entry.isChecked && !hasNews) continue;
    entry.isChecked = true;
    const { actor, key } = entry;
    const workQueue = world.workQueues.get(actor);
    const memory = workQueue?.memory as KubeletMemory | undefined;
    const worker = memory?.workers.get(key);
    if (workQueue && memory && worker && !worker.ending) {
      if (!meetNeeds(world, memory, worker) && !(configChanged && worker.waiting.some(Boolean))) continue;
      enqueue(world, workQueue, key);
    }
    world.awaiting.delete(id);
  }
}
