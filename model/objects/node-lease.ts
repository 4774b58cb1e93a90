// Heartbeats without steps. A node counts as renewing its Lease all the time, until the Lease shows a last renewal;
// so a node that has never been silent needs no Lease at all.
import type { Lease } from './policy.ts';

export const NODE_LEASE_NAMESPACE = 'kube-node-lease';
export const LAST_RENEWAL = 'kubeweave/last-renewal';

export function nodeLease(node: string, now: number, renewal: 'first' | 'last'): Lease {
  const annotations = renewal === 'last' ? { [LAST_RENEWAL]: 'true' } : undefined;
  return {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    metadata: { name: node, namespace: NODE_LEASE_NAMESPACE, annotations },
    spec: {
      holderIdentity: node,
      leaseDurationSeconds: 40,
      renewTime: new Date(now).toISOString().replace('Z', '000Z'),
    },
  };
}

export function isSilent(lease: Lease): boolean {
  return lease.metadata.annotations?.[LAST_RENEWAL] !== undefined;
}
