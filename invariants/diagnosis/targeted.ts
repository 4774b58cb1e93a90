import type { Scenario } from '../../model/environment/scenario.ts';
import type { Violation } from '../property.ts';
import { describeId } from '../wording.ts';

/** A violation's message, and that something outside the model may have a say in its workload. */
export function withCaveat({ message, object }: Pick<Violation, 'message' | 'object'>, { targeted }: Scenario): string {
  const ids = object === undefined ? undefined : targeted?.[object];
  if (!ids || object === undefined) return message;
  const names = ids.map(describeId).join(' and ');
  const [targets, is] = ids.length > 1 ? ['target', 'are'] : ['targets', 'is'];
  return `${message} Note that ${names} ${targets} ${describeId(object)} and ${is} not fully modelled, which could change this.`;
}
