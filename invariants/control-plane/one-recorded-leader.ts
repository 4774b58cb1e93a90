import { leaderOf, storedLease } from '../../model/environment/election/election.ts';
import { leaseKey } from '../../model/environment/election/lease.ts';
import { electsLeaders } from '../../model/environment/election/settings.ts';
import { USER, type World } from '../../model/environment/world.ts';
import { isSilent } from '../../model/objects/node-lease.ts';
import type { Lease } from '../../model/objects/policy.ts';
import { formatDuration, fromTimestamp, SECOND } from '../../model/objects/time.ts';
import type { Property, Violation } from '../property.ts';

function judgeHolder(world: World, component: string): Violation | undefined {
  const holder = storedLease(world, component)?.spec.holderIdentity;
  const leader = leaderOf(world, component);
  // A Lease that the user deleted would be back with the next renewal, which takes no step.
  if (holder === undefined || holder === leader) return undefined;
  return {
    cause: 'leads-unrecorded',
    message: `${leader} began to lead, but the Lease records ${holder}.`,
    remedy: 'A candidate may lead only after its own conditional write of the Lease has succeeded.',
    involved: [`Lease/${leaseKey(component)}`],
  };
}

export const oneRecordedLeader: Property = {
  id: 'one-recorded-leader',
  summary: 'A standby begins to lead only once the Lease records it, and takes only a Lease that has run out.',
  explanation:
    'Judged at each takeover, under --set leader-elect=true or the fault leader-pause. This is all that an election ' +
    'promises: a leader that was paused goes on acting after it has lost the Lease, which one-acting-leader shows.',
  remedy:
    'A standby must see the Lease unchanged for its whole duration, and lead only after its own write of it has succeeded.',
  applies: electsLeaders,
  on: {
    write({ actor, change: { kind, key, previous, next } }, { world }) {
      if (kind !== 'Lease' || !previous || !next || actor === USER) return undefined;
      if (![...(world.elections?.keys() ?? [])].some((component) => leaseKey(component) === key)) return undefined;
      const { holderIdentity: holder, renewTime, leaseDurationSeconds = 0 } = (previous as Lease).spec;
      const taker = (next as Lease).spec.holderIdentity;
      const silence = isSilent(previous as Lease) ? world.now - fromTimestamp(renewTime) : 0;
      if (!holder || taker === holder || silence >= leaseDurationSeconds * SECOND) return undefined;
      return {
        cause: 'taken-early',
        message: `${taker} took the Lease ${formatDuration(silence)} after ${holder} renewed it for ${leaseDurationSeconds}s.`,
        remedy: 'A standby must see the Lease unchanged for its whole duration.',
        involved: [`Lease/${key}`],
      };
    },
    'leader-elected'({ component }, judge) {
      judge.exercised();
      return judgeHolder(judge.world, component);
    },
  },
};
