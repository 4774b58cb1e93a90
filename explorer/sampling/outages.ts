// Most races in a user's controller need one outage at the right moment. Some runs therefore try each in turn: it is
// down after each of its writes until the rest of the cluster is idle, and it restarts in each way when all is done.
import type { Action } from '../../model/client/actions.ts';
import { fairTask, type Task } from '../../model/client/agenda.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { isUserController, USER_CONTROLLER } from '../../model/client/user-controller.ts';
import type { World } from '../../model/environment/world.ts';
import { faultOptions } from '../../model/transitions.ts';
import type { Launcher } from '../../run/run.ts';
import { followLoosely } from '../../run/schedule.ts';
import { runSimulation } from '../../run/simulate.ts';
import type { Drive } from './sweep.ts';

/** The others may never be idle. */
const LONGEST_OUTAGE = 2000;

const isOthers = ({ process }: Task): boolean => !isUserController(process);

function restartsIn(world: World): Action[] {
  return world.config.faults
    .filter(({ strikes }) => strikes === 'process')
    .flatMap((fault) => faultOptions(world, fault))
    .filter(({ actor }) => actor === USER_CONTROLLER);
}

function outage(history: readonly Action[], after: number, restart: Action | undefined): Drive {
  return async (run) => {
    const schedule = await followLoosely(run, history.slice(0, after));
    for (let steps = 0, task; steps < LONGEST_OUTAGE && (task = fairTask(run.world.agenda, isOthers)); steps++) {
      const taken = await run.apply(actionOf(task));
      if (taken) schedule.push(taken);
    }
    return [...schedule, ...(await followLoosely(run, restart ? [restart] : []))];
  };
}

/** The latest moments come first, as they have the most behind them. */
export async function outages(start: ReturnType<Launcher>): Promise<Drive[]> {
  const writes: number[] = [];
  let steps = 0;
  const run = await start(({ facts }, action) => {
    if (action) steps++;
    if (facts.some((fact) => fact.type === 'write' && fact.actor === USER_CONTROLLER)) writes.push(steps);
  });
  if ((await runSimulation(run)) !== 'rest') return [];
  const restarts = restartsIn(run.world);
  const plain = restarts.find(({ subject }) => subject === undefined);
  return [
    ...restarts.map((restart) => outage(run.history, steps, restart)),
    ...writes.reverse().map((after) => outage(run.history, after, plain)),
  ];
}
