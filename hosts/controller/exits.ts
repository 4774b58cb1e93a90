// What follows when a process of the controller ends by itself.
import type { ProcessEnd } from '../../model/client/user-controller.ts';
import { MINUTE, SECOND } from '../../model/objects/time.ts';

/** The kubelet's back-off before it starts the process again. */
export function restartDelay(endsInARow: number): number {
  return endsInARow === 1 ? SECOND : Math.min(10 * SECOND * 2 ** (endsInARow - 2), 5 * MINUTE);
}

/** A program that sends no request at all is bad input, and no finding. */
export function whyNeverAsked(end: ProcessEnd | undefined, lastOutput: string | undefined): string {
  const when = 'before it has sent any request';
  if (end?.how === 'threw') {
    const frames = end.stack.map((frame) => `\n  at ${frame}`).join('');
    return `the controller throws ${when}: ${end.name}: ${end.message}${frames}`;
  }
  const how =
    end?.how === 'exited' ? `exits with status ${end.code}` : 'ends, or waits on something outside the model,';
  return `the controller ${how} ${when}${lastOutput === undefined ? '' : `; it last printed: ${lastOutput}`}`;
}
