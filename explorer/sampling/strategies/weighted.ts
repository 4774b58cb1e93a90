// Each run favours some kinds of step: events may outrun syncs, or requests may linger.
import type { Random } from '../../../model/client/actions.ts';
import type { TaskVerb } from '../../../model/client/agenda.ts';
import { anyTask, type Pick } from './strategy.ts';

const HEAVIEST = 16;

export function weighted(random: Random): Pick {
  const weight = (): number => HEAVIEST >> (2 * random(3));
  const weights: Record<TaskVerb, number> = {
    deliver: weight(),
    relist: weight(),
    sync: weight(),
    send: weight(),
    reply: weight(),
  };
  return (agenda, allowed) => {
    let task = anyTask(random, agenda, allowed);
    for (
      let tries = Math.min(4, agenda.tasks.length - 1);
      task && tries > 0 && random(HEAVIEST) >= weights[task.verb];
      tries--
    ) {
      task = anyTask(random, agenda, allowed);
    }
    return task;
  };
}
