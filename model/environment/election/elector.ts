// One candidate's attempts at the Lease: a standby's to acquire it, or a woken leader's to renew it.
// Upstream: client-go/tools/leaderelection. Left out: jitter, release on a clean exit, and coordinated election.
import type { Reply } from '../../apiserver/requests.ts';
import { api } from '../../client/api.ts';
import type { Reconcile } from '../../client/controller.ts';
import type { Sync } from '../../client/sync.ts';
import { isSilent } from '../../objects/node-lease.ts';
import type { Lease } from '../../objects/policy.ts';
import { SECOND } from '../../objects/time.ts';
import { type Claim, claimed, leaseKey } from './lease.ts';

export const electionPolicies = {
  /** How long a standby must have seen the Lease unchanged before it may take it. */
  patience: (lease: Lease): number => (lease.spec.leaseDurationSeconds ?? 0) * SECOND,
  /** Whether this reply to its write makes a candidate the leader. */
  wins: (reply: Reply): boolean => reply.ok,
};
export type ElectionPolicies = typeof electionPolicies;

export interface Candidate extends Claim {
  readonly retry: number;
  /** For a leader that has woken up: when it exits, unless it has renewed by then. A standby has none. */
  readonly deadline: number | undefined;
  /** The last renewal that it saw, and when. It never trusts the time that the holder wrote. */
  observed: Readonly<{ renewal: string | undefined; at: number }> | undefined;
  /** `idle`: a standby found the leader alive, so that further looks would change nothing. */
  outcome: 'leads' | 'idle' | 'exits' | undefined;
  /** The revision of the lagging API server that it will list from, if there is one. */
  readonly past: number | undefined;
}

export const ATTEMPT = 'lease';

const renewalOf = ({ spec }: Lease): string => `${spec.holderIdentity} ${spec.renewTime}`;

/** Notes the Lease, and gives the time left before the candidate may take it. */
export function observe(candidate: Candidate, lease: Lease, now: number, policies: ElectionPolicies): number {
  const renewal = renewalOf(lease);
  if (candidate.observed?.renewal !== renewal) candidate.observed = { renewal, at: now };
  return candidate.observed.at + policies.patience(lease) - now;
}

export function* attempt(sync: Sync<Candidate>, policies: ElectionPolicies): Reconcile {
  const { component, identity, duration, retry, deadline } = sync.use(({ memory }) => ({ ...memory }));
  const conclude = (outcome: Candidate['outcome']): void => void sync.use(({ memory }) => (memory.outcome = outcome));
  const tryAgain = (delay: number): void =>
    sync.enqueueAfter(ATTEMPT, Math.min(delay, (deadline ?? Infinity) - sync.now()));
  if (sync.now() >= (deadline ?? Infinity)) return conclude('exits');

  const read = yield* api.get('Lease', leaseKey(component));
  if (!read.ok && read.code !== 404) return tryAgain(retry);
  const old = read.ok ? read.value : undefined;
  if (old?.spec.holderIdentity && old.spec.holderIdentity !== identity) {
    // A leader that finds another's name only counts a failed renewal, and works on until its deadline.
    if (deadline !== undefined) return tryAgain(Infinity);
    if (!isSilent(old)) return conclude('idle');
    const left = sync.use(({ memory, now }) => observe(memory, old, now, policies));
    if (left > 0) return tryAgain(left);
  }
  const lease = claimed(old, { component, identity, duration }, sync.now(), 'first');
  const written = yield* old ? api.update(lease) : api.create(lease);
  if (policies.wins(written)) conclude('leads');
  else tryAgain(retry);
}
