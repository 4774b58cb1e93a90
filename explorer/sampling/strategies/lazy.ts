// Every component acts on as little as it can know: an event is delivered only when nobody has anything else to do.
import type { Random } from '../../../model/client/actions.ts';
import { fairTask } from '../../../model/client/agenda.ts';
import { anyTask, type Pick } from './strategy.ts';

export const lazyTask: typeof fairTask = ({ lines: [requests, events, syncs] }, allowed) =>
  fairTask({ lines: [requests, syncs, events] }, allowed);

export function lazy(random: Random): Pick {
  return (agenda, allowed) => {
    const task = lazyTask(agenda, allowed);
    return task?.informer ? anyTask(random, agenda, allowed) : task;
  };
}
