// The user's own controller.
import { shortKey } from '../../invariants/wording.ts';
import type { ProcessEnd } from '../../model/client/user-controller.ts';
import { type Remark, Weight, withoutPeriod, type Wording } from './remark.ts';

function key(text: string): Remark {
  return { text, weight: Weight.key, about: [] };
}

function endText(end: ProcessEnd): string {
  if (end.how === 'threw') return `throws ${end.name}: ${withoutPeriod(end.message)}`;
  return end.how === 'exited' ? `exits with status ${end.code}` : 'exits, as it has nothing left to wait for';
}

export const userControllerWording: Wording = {
  'controller-ran': ({ occasion, key = '' }) => ({
    text: {
      start: 'starts',
      timers: 'runs its timers',
      reconcile: `reconciles ${shortKey(key)}`,
      review: `is reviewed by webhook ${key}`,
    }[occasion],
    weight: Weight.routine,
    about: [],
  }),
  'controller-ended': ({ end }) => key(endText(end)),
  'reconcile-threw': ({ end }) => key(endText(end)),
  'connection-refused': ({ target }) => key(`is refused ${target}`),
  'controller-spun': ({ subject }) => key(`sends "${subject}" yet again`),
};
