// Runs take these in turn. Their number is odd, so that the runs which a sweep takes leave none of them out.
import { fairTask } from '../../../model/client/agenda.ts';
import { lazy } from './lazy.ts';
import { priorities } from './priorities.ts';
import type { Strategy } from './strategy.ts';
import { weighted } from './weighted.ts';

const prompt: Strategy['order'] = () => fairTask;

export const strategies: readonly Strategy[] = [
  { name: 'weighted', order: weighted },
  { name: 'gap-lazy', order: lazy, stall: 'gap' },
  { name: 'lag', order: weighted, stall: 'lag' },
  { name: 'lag-priorities', order: priorities, stall: 'lag' },
  { name: 'gap', order: weighted, stall: 'gap' },
  { name: 'lag-prompt', order: prompt, stall: 'lag' },
  { name: 'lag-lazy', order: lazy, stall: 'lag' },
  { name: 'gap-priorities', order: priorities, stall: 'gap' },
  { name: 'priorities', order: priorities },
  // Priorities hold many lanes back at once, and find most of the races that need two stale views.
  { name: 'gap-priorities', order: priorities, stall: 'gap' },
  { name: 'lag-priorities', order: priorities, stall: 'lag' },
  { name: 'gap-priorities', order: priorities, stall: 'gap' },
  { name: 'lag-priorities', order: priorities, stall: 'lag' },
];
