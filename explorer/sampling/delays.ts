// Most races need one delay at the right request. Some runs therefore try each in turn, for each sort of request that
// an undisturbed run makes: the request is slow, or its sender's watch does not show what became of it.
import type { Action, FaultId, SyncAction } from '../../model/client/actions.ts';
import { fairTask, type Task } from '../../model/client/agenda.ts';
import { actionOf, taskOf } from '../../model/client/tasks.ts';
import { addIfNew } from '../../model/objects/sets.ts';
import { ADVANCE, faultOptions, isDue, nextDeadline, operationAction } from '../../model/transitions.ts';
import type { Launcher, Run } from '../../run/run.ts';
import { followLoosely, play } from '../../run/schedule.ts';
import { lazyTask } from './strategies/lazy.ts';
import { type Drive, inTurns } from './sweep.ts';
import { sortOf } from './trigger.ts';
import { isFollower } from './followers.ts';

/** The cluster may never be idle. */
const LONGEST_STRETCH = 3000;
const JUMPS = 4;
/** One kubelet of a large cluster is much like another. */
const MOST_RESTARTS = 30;

type Order = typeof fairTask;

/** Runs what is `allowed`. When that is idle, the user goes on, or a few times the clock. */
async function carryOn(
  run: Run,
  order: Order,
  allowed?: (task: Task) => boolean,
  onTask?: (task: Task) => void,
): Promise<void> {
  const { world } = run;
  for (let steps = 0, jumps = 0; steps < LONGEST_STRETCH; steps++) {
    const task = order(world.agenda, allowed);
    if (task) onTask?.(task);
    const mayJump = nextDeadline(world) < Infinity && jumps < JUMPS;
    const isUnsettled = mayJump && isDue(world);
    const action = task ? actionOf(task) : ((isUnsettled ? undefined : operationAction(world)) ?? (mayJump && ADVANCE));
    if (!action) return;
    if (!task) jumps = action === ADVANCE ? jumps + 1 : 0;
    const pending = task ? run.apply(action) : play(run, action);
    if (pending instanceof Promise) await pending;
  }
}

/** With a `fate` (`send`, or a fault), the request meets it and the watch is held. With none, the request is held. */
function delay(before: readonly Action[], request: SyncAction, fate: 'send' | FaultId | undefined): Drive {
  return async (run) => {
    await followLoosely(run, before);
    const task = taskOf(run.world, request);
    const { workQueue, request: sent } = task?.item ?? {};
    const held = fate ? workQueue?.process.informers.get(sent?.kind ?? '')?.deliverTask : task;
    if (fate) await run.apply({ ...request, verb: fate } as Action);
    await carryOn(run, fairTask, (other) => other !== held);
    await carryOn(run, lazyTask);
    return [...run.history];
  };
}

/** Each way in which a process can restart when all is done. It then acts before it has caught up. */
function lateRestarts({ world, history }: Run): Drive[] {
  const options = world.config.faults.flatMap((fault) =>
    fault.strikes === 'process' ? faultOptions(world, fault) : [],
  );
  const byActor = [...new Set(options.map(({ actor }) => actor))].map((actor) =>
    options.filter((each) => each.actor === actor),
  );
  return inTurns(byActor)
    .slice(0, MOST_RESTARTS)
    .map((restart) => async (run) => {
      await followLoosely(run, [...history, restart]);
      await carryOn(run, lazyTask);
      return [...run.history];
    });
}

export async function delays(start: ReturnType<Launcher>): Promise<Drive[]> {
  const run = await start();
  const { world, history } = run;
  const { faults, scenario } = world.config;
  const fates = faults.filter(({ strikes }) => strikes === 'request' && scenario.maxFaults > 0).map(({ id }) => id);
  const sorts = new Set<string>();
  const drives: Drive[] = [];
  const ofFollowers: Drive[] = [];
  await carryOn(run, lazyTask, undefined, (task) => {
    const { workQueue, request } = task.item ?? {};
    const action = actionOf(task);
    if (action.verb !== 'send' || !addIfNew(sorts, `${world.operationsBegun} ${sortOf(task)}`)) return;
    const before = [...history];
    const isWatched = workQueue?.process.informers.has(request?.kind ?? '');
    for (const fate of [undefined, ...(isWatched ? ['send' as const] : []), ...fates])
      (isFollower(workQueue?.controller.name) ? ofFollowers : drives).push(delay(before, action, fate));
  });
  return [...drives, ...lateRestarts(run), ...ofFollowers];
}
