// Probabilistic concurrency testing (PCT): lanes have random priorities, and now and then the running one drops to the bottom.
import type { Random } from '../../../model/client/actions.ts';
import type { Task } from '../../../model/client/agenda.ts';
import { anyTask, type Pick } from './strategy.ts';

/** In a longer agenda only this many tasks compete, which keeps a step's cost flat. */
const CONTENDERS = 12;

export function priorities(random: Random): Pick {
  const ranks = new Map<string, number>();
  const changeEvery = 10 << random(4);
  let lowest = 0;
  const rankOf = ({ lane }: Task): number => {
    let rank = ranks.get(lane);
    if (rank === undefined) ranks.set(lane, (rank = random(1 << 20)));
    return rank;
  };
  return (agenda, allowed) => {
    const { tasks } = agenda;
    let best = anyTask(random, agenda, allowed);
    if (!best) return undefined;
    for (let first = best.slot, offset = 1; offset < Math.min(CONTENDERS, tasks.length); offset++) {
      const task: Task | undefined = tasks[(first + offset) % tasks.length];
      if (task && allowed(task) && rankOf(task) > rankOf(best)) best = task;
    }
    if (random(changeEvery) === 0) ranks.set(best.lane, --lowest);
    return best;
  };
}
