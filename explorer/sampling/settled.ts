// The settled states of an undisturbed run, which planned faults strike. Start-up is most of a run, so a run of the
// model alone is forked from these and does not repeat it.
import { podsOf } from '../../model/apiserver/ownership.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import type { Action } from '../../model/client/actions.ts';
import { userIsBusy } from '../../model/environment/operations/perform.ts';
import type { World } from '../../model/environment/world.ts';
import { AUTOSCALER } from '../../model/objects/autoscaling.ts';
import { keyOf } from '../../model/objects/meta.ts';
import { ADVANCE } from '../../model/transitions.ts';
import { finishOperations } from '../../run/ending.ts';
import { settle } from '../../run/fair.ts';
import type { Launcher, Run } from '../../run/run.ts';
import { FINISH, followLoosely, SETTLE } from '../../run/schedule.ts';

/** A way to begin a run in some state. */
export interface Origin {
  /** What leads there from the boot. */
  readonly schedule: readonly Action[];
  start(): Run | Promise<Run>;
}

/** A CronJob that is due every minute would otherwise hold up one that is due once a year. */
const CRON_STEPS = 20_000;
const CRON_JUMPS = 200;
const AUTOSCALER_JUMPS = 8;

function originOf(run: Run, schedule: readonly Action[], start: ReturnType<Launcher>): Origin {
  if (run.canFork) {
    const kept = run.fork();
    return { schedule, start: () => kept.fork() };
  }
  return {
    schedule,
    async start() {
      const fresh = await start();
      await followLoosely(fresh, schedule);
      return fresh;
    },
  };
}

/** Until its first look, a workload does not have the replicas that it runs with. */
function hasIdleAutoscaler({ store }: World): boolean {
  return listObjects(store, AUTOSCALER).some(({ status }) => !status?.conditions?.length);
}

function cronJobsRunning({ store }: World): string[] {
  return listObjects(store, 'CronJob')
    .filter((cronJob) => podsOf(store, cronJob).some(({ status }) => status?.phase === 'Running'))
    .map(keyOf);
}

/** Once the input is up, once the user's steps are done, and whenever a CronJob first has a pod to strike. */
export async function* settledStates(start: ReturnType<Launcher>): AsyncGenerator<[World, Origin]> {
  const run = await start();
  const { world, history } = run;
  const schedule = [SETTLE];
  const here = (): [World, Origin] => [world, originOf(run, [...schedule], start)];
  const jump = async (): Promise<boolean> => {
    if (!(await run.apply(ADVANCE))) return false;
    schedule.push(ADVANCE, SETTLE);
    return (await settle(run)) === 'rest';
  };
  const letAutoscalersLook = async (): Promise<void> => {
    for (let jumps = 0; jumps < AUTOSCALER_JUMPS && hasIdleAutoscaler(world) && (await jump());) jumps++;
  };
  if ((await settle(run)) === 'undecided') return;
  await letAutoscalersLook();
  yield here();

  if (world.config.scenario.operations.length > 0) {
    if ((await finishOperations(run)) === 'undecided' || userIsBusy(world)) return;
    if ((await settle(run)) === 'undecided') return;
    schedule.push(FINISH);
    await letAutoscalersLook();
    yield here();
  }

  const awaited = new Set(
    listObjects(world.store, 'CronJob').flatMap((each) => (each.spec.suspend ? [] : keyOf(each))),
  );
  for (const key of cronJobsRunning(world)) awaited.delete(key);
  const limit = history.length + CRON_STEPS;
  for (let jumps = 0; awaited.size > 0 && jumps < CRON_JUMPS && history.length < limit; jumps++) {
    if (!(await jump())) return;
    if (cronJobsRunning(world).filter((key) => awaited.delete(key)).length > 0) yield here();
  }
}
