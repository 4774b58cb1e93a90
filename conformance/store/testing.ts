import { eventFor } from '../../model/apiserver/watch.ts';

/** A plausible mistake: an object that leaves a selector is DELETED with its new body. */
export const deletedWithNewBody = {
  eventFor(change, filter) {
    const event = eventFor(change, filter);
    return event?.type === 'DELETED' && change.next ? { ...event, object: change.next } : event;
  },
};
