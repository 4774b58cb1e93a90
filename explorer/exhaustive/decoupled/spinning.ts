// A process whose syncs queue each other and write nothing would fill its state set and never be seen to hang.
import type { Core } from './cores.ts';

function successors(core: Core): Core[] {
  const next: Core[] = [];
  for (const steps of core.steps.values()) {
    // A reply that leaves the core as it is still brings its sync nearer to the end.
    for (const { action, to } of steps)
      if (action?.verb === 'sync' || (action?.verb === 'reply' && to !== core)) next.push(to);
  }
  return next;
}

/** Whether the steps of syncs alone lead from some core back to it. */
export function maySpin(cores: readonly Core[]): boolean {
  const entries = cores.map(() => 0);
  for (const core of cores) for (const { id } of successors(core)) entries[id] = (entries[id] as number) + 1;
  // Takes away each core that nothing leads to any more. Only those of a cycle, and after it, are left.
  const free = cores.filter(({ id }) => entries[id] === 0);
  for (const core of free)
    for (const next of successors(core))
      if ((entries[next.id] = (entries[next.id] as number) - 1) === 0) free.push(next);
  return free.length < cores.length;
}
