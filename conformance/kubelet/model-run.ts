// The model's side of the comparison: a fair run whose lines come at the moments at which the real run did them.
import { getObject } from '../../model/apiserver/store.ts';
import { assemble, createWorld } from '../../model/assembly.ts';
import { type Choice, openChoice } from '../../model/client/actions.ts';
import { fairTask, type Task } from '../../model/client/agenda.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { wakeDependents } from '../../model/environment/dependencies.ts';
import { perform } from '../../model/environment/operations/perform.ts';
import type { PolicyChanges } from '../../model/environment/policies.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import type { World } from '../../model/environment/world.ts';
import { START_ORDERS } from '../../model/kubelet/kubelet.ts';
import { NODE_STATUS } from '../../model/kubelet/memory.ts';
import { ABRUPT_STOP } from '../../model/kubelet/termination.ts';
import { SECOND } from '../../model/objects/time.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import { ADVANCE, apply, applyWith } from '../../model/transitions.ts';
import { type KubeletRecording, Recorder, subjectOf } from './recording.ts';

/** A loop of rejections takes no time in the model. It gets this many steps for each second, as if it did. */
const STEPS_PER_SECOND = 200;

/** What the real run decides of the choices that Kubernetes leaves open. */
export type Steering = Pick<KubeletRecording, 'began' | 'ended' | 'victims'> &
  Readonly<{
    startOrder: (typeof START_ORDERS)[number];
    /** Who takes no step between an eviction and the moment for the condition that trails it. */
    slow?: 'scheduler' | 'node-status';
  }>;

/** Takes the next step. A tie between victims goes as it really did, and an unstated stop as the fake runtime has it. */
function stepFairly(world: World, { victims, startOrder, slow }: Steering): boolean {
  const isTrailing = slow !== undefined && world.timers.some(({ key }) => key === NODE_STATUS);
  const isSlow = ({ process, item }: Task): boolean =>
    slow === 'scheduler' ? process === SCHEDULER : isTrailing && item?.key === NODE_STATUS;
  const task = fairTask(world.agenda, (each) => !isSlow(each)) ?? (isTrailing ? undefined : fairTask(world.agenda));
  if (!task) return false;
  const placeOf = (key: string): number => {
    const pod = getObject(world.store, 'Pod', key);
    const place = pod ? victims.indexOf(subjectOf(pod)) : -1;
    return place < 0 ? victims.length : place;
  };
  const prefer = (options: readonly string[]): string | undefined =>
    options.find((option) => option === ABRUPT_STOP || option === startOrder) ??
    options.toSorted((a, b) => placeOf(a) - placeOf(b))[0];
  const choice: Choice = {
    ...openChoice(),
    get wanted() {
      return choice.options && prefer(choice.options);
    },
  };
  applyWith(world, actionOf(task), choice);
  return true;
}

export function runOnModel(scenario: Scenario, steering: Steering, broken?: PolicyChanges): KubeletRecording {
  const world = createWorld(assemble(scenario, broken));
  const recorder = new Recorder();
  const observe = (): void => {
    for (const fact of world.facts)
      if (fact.type === 'write') recorder.observe(fact.change, world.now - scenario.start);
  };
  const runUntil = (seconds: number): void => {
    for (const end = scenario.start + Math.round(seconds * SECOND); ; observe()) {
      for (let steps = 0; steps < STEPS_PER_SECOND && stepFairly(world, steering); steps++) observe();
      if (world.now >= end) return;
      world.waitUntil = fairTask(world.agenda) ? Math.min(end, world.now + SECOND) : end;
      apply(world, ADVANCE);
    }
  };
  observe();
  for (const [index, operation] of scenario.operations.entries()) {
    if (operation.verb === 'wait' || operation.verb === 'settle') continue;
    runUntil(steering.began[index] ?? 0);
    world.facts = [];
    perform(world, operation, openChoice());
    wakeDependents(world);
    observe();
  }
  runUntil(steering.ended);
  const began = steering.began.map((each) => each * SECOND);
  return recorder.finish(scenario.kubernetes, began, steering.ended * SECOND);
}
