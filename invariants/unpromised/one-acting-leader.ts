import { deposedName, isDeposed } from '../../model/client/pause.ts';
import { describeId } from '../wording.ts';
import { unpromised } from './shared.ts';

export const oneActingLeader = unpromised({
  id: 'one-acting-leader',
  summary: 'Only the holder of the Lease acts as the controller manager or the scheduler.',
  explanation: 'Judged at each write after a takeover. The API server does not know who leads, and fences nobody.',
  remedy:
    'Send each write with a resourceVersion or a UID precondition: nothing else is safe from a leader that was paused.',
  on: {
    'leader-elected': (_fact, judge) => void judge.exercised(),
    write({ actor, change: { kind, key, previous } }) {
      if (!isDeposed(actor)) return undefined;
      const id = `${kind}/${key}`;
      return {
        cause: 'deposed-writes',
        message: `The old leader's ${actor.slice(deposedName('').length)} ${previous ? 'changed' : 'created'} ${describeId(id)} after another had taken its Lease.`,
        involved: [id],
      };
    },
  },
});
