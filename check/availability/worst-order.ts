// The order of steps that is worst for availability, among those in which no time is lost to lag: controllers take away
// all the pods that they may before any kubelet starts a new one.
import { getObject } from '../../model/apiserver/store.ts';
import type { Action } from '../../model/client/actions.ts';
import { fairTask, type Task } from '../../model/client/agenda.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { clusterSize } from '../../model/environment/size.ts';
import type { World } from '../../model/environment/world.ts';
import { kubeletName } from '../../model/kubelet/kubelet.ts';
import { isTerminating } from '../../model/objects/meta.ts';
import { fairAction } from '../../model/transitions.ts';
import type { Run } from '../../run/run.ts';
import type { Meter } from './meter.ts';

const BASE_STEPS = 5000;
const STEPS_PER_POD = 400;
const KUBELET = kubeletName('');

function mayStartPod({ store }: World, { verb, process, item }: Task): boolean {
  if (verb !== 'sync' || !process.startsWith(KUBELET)) return false;
  const pod = getObject(store, 'Pod', item?.key ?? '');
  return pod !== undefined && !isTerminating(pod);
}

export function hasUrgentWork(world: World): boolean {
  return fairTask(world.agenda, (task) => !mayStartPod(world, task)) !== undefined;
}

function worstAction(world: World, horizon: number): Action | undefined {
  const task = fairTask(world.agenda, (each) => !mayStartPod(world, each));
  return task ? actionOf(task) : fairAction(world, horizon);
}

/** Runs until nothing is due within `horizon`, or until `done`. Returns false if it used up its steps. */
export async function runWorst(run: Run, meter: Meter, horizon: number, done?: () => boolean): Promise<boolean> {
  const { world } = run;
  for (let left = BASE_STEPS + STEPS_PER_POD * clusterSize(world.store); left > 0; left--) {
    const action = done?.() ? undefined : worstAction(world, horizon);
    if (!action) return true;
    const pending = run.apply(action);
    if (pending instanceof Promise) await pending;
    meter.read();
  }
  return false;
}
