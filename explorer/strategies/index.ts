// Runs take these in turn.
import { fairTask } from '../../model/client/agenda.ts';
import { priorities } from './priorities.ts';
import type { Strategy } from './strategy.ts';
import { weighted } from './weighted.ts';

export const strategies: readonly Strategy[] = [
  { name: 'prompt', order: () => fairTask },
  { name: 'weighted', order: weighted },
  { name: 'lag', order: weighted, stall: 'lag' },
  { name: 'gap', order: weighted, stall: 'gap' },
  { name: 'priorities', order: priorities },
  { name: 'lag-priorities', order: priorities, stall: 'lag' },
  { name: 'gap-priorities', order: priorities, stall: 'gap' },
];
