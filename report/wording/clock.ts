// Time, and the phases of a run's ending.
import { series } from '../../invariants/wording.ts';
import { formatDuration, MINUTE, SECOND } from '../../model/objects/time.ts';
import { actorName, Weight, type Wording } from './remark.ts';

export const clockWording: Wording = {
  advanced({ from, to, fired }, { facts }) {
    if (facts.some(({ type }) => type === 'resynced')) return undefined;
    const woken = series([...new Set(fired.map(({ actor }) => actorName(actor)))], 2);
    return {
      text: `moves on ${formatDuration(to - from)}${woken && `, which wakes ${woken.startsWith('kubelet ') ? '' : 'the '}${woken}`}`,
      weight: to - from >= MINUTE / 2 ? Weight.notable : to - from >= 5 * SECOND ? Weight.minor : Weight.routine,
      about: [],
    };
  },
  resynced: ({ from, to }) => ({
    text: `moves on ${formatDuration(to - from)}, to the controllers' periodic resync`,
    weight: Weight.notable,
    about: [],
  }),
  phase: ({ phase }) => ({
    text: phase === 'hold' ? 'runs on fairly, with no new faults' : 'has no fault left to undo',
    weight: Weight.routine,
    about: [],
  }),
};
