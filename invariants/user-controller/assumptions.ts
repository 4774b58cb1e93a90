// What the properties of a user's controller take for granted.
import { DATA } from '../../model/environment/faults/resources.ts';
import { splitId } from '../../model/objects/kinds.ts';
import type { Assumption } from '../assumptions.ts';
import { intentOf } from './intent.ts';

/** Whether the object only holds data, so that it costs nothing to keep. */
export const isData = (id: string): boolean => DATA.test(splitId(id).kind);

/** A controller that copies data, and never owns or deletes anything, may mean its copies to stay. */
export const controllerCleansUp: Assumption = {
  id: 'controller-cleans-up',
  summary:
    'For a ConfigMap or a Secret that is left: your controller sets an owner reference or a finalizer, or deletes ' +
    'something; or else a step of yours made the deletion.',
  isBroken({ involved: [left] = [] }, world) {
    const { cleansUp, acts } = intentOf(world);
    return left !== undefined && isData(left) && !cleansUp && acts.some(({ verb }) => verb === 'resource-delete');
  },
};

/** A real server would have waited for the answer, and not have carried the request out without it. */
export const deferredReviewsAdmit: Assumption<{ open: number }> = {
  id: 'deferred-reviews-admit',
  summary: 'A webhook of your controller that had to be taken to admit does so in the end, and changes nothing.',
  state: () => ({ open: 0 }),
  on: {
    'review-deferred': (_fact, { state }) => void state.open++,
    'deferred-review-admitted': (_fact, { state }) => void state.open--,
  },
  isBroken: (_subject, _world, { open }) => open > 0,
};
