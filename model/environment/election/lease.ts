// A component's Lease. As with nodes, its holder counts as renewing it all the time, until it shows a last renewal.
import { LAST_RENEWAL } from '../../objects/node-lease.ts';
import type { Lease } from '../../objects/policy.ts';
import { SECOND } from '../../objects/time.ts';

const NAMESPACE = 'kube-system';

export const leaseKey = (component: string): string => `${NAMESPACE}/kube-${component}`;

export type Claim = Readonly<{ component: string; identity: string; duration: number }>;

/** The Lease as this candidate would write it over `old`. */
export function claimed(
  old: Lease | undefined,
  { component, identity, duration }: Claim,
  now: number,
  renewal: 'first' | 'last',
): Lease {
  const annotations = renewal === 'last' ? { [LAST_RENEWAL]: 'true' } : undefined;
  const changesHands = old !== undefined && old.spec.holderIdentity !== identity;
  return {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { ...old?.metadata, name: `kube-${component}`, namespace: NAMESPACE, annotations },
    spec: {
      holderIdentity: identity,
      leaseDurationSeconds: Math.floor(duration / SECOND),
      renewTime: new Date(now).toISOString().replace('Z', '000Z'),
      leaseTransitions: (old?.spec.leaseTransitions ?? 0) + Number(changesHands),
    },
  };
}
