// Defects that were written, with their scenarios, after the search had been tuned and before it was run on any of them.
// They measure how general it is, so tune nothing against them.
import { api } from '../client/api.ts';
import type { Defect } from './defect.ts';

export const defectsAfterTuning: readonly Defect[] = [
  {
    id: 'budget-forgets-evictions',
    summary: 'What if the disruption controller counted an evicted pod as healthy until it saw the delete?',
    explanation:
      'An eviction first spends the budget, and then deletes the pod. A controller that sees the first and not yet the ' +
      'second counts the same pods as before, and gives back what was spent. So a drain can evict one pod too many.',
    breaks: 'min-available',
    policies: { disruption: { deletionTimeout: 0 } },
  },
  {
    id: 'slices-skip-unknown-node',
    summary: 'What if the EndpointSlice controller did not try again after it left out a pod whose Node it lacks?',
    explanation:
      "An endpoint carries its Node's zone, so a pod is left out while that Node is not in the cache. No event of a Node " +
      'queues a Service, so without the retry the pod gets no traffic until something else changes.',
    breaks: 'endpoints-match-pods',
    missed: true,
    policies: { endpointSlices: { retriesUnknownNode: false } },
  },
  {
    id: 'finalizer-before-balancer',
    summary: 'What if a deleted Service lost its finalizer before its load balancer was deleted?',
    explanation:
      'Both are about to go. But if the controller fails or restarts between the two, no Service is left to remind it.',
    breaks: 'load-balancers-match-services',
    policies: { loadBalancers: { deletesBeforeRelease: false } },
  },
  {
    id: 'statefulset-skips-grace',
    summary: 'What if the StatefulSet controller deleted its pods with no grace period?',
    explanation:
      'The name is then free before the kubelet has heard of the delete. If the successor goes to another node, both run.',
    breaks: 'statefulset-at-most-one',
    policies: { statefulSet: { deletePod: (pod) => api.delete(pod, { gracePeriodSeconds: 0 }) } },
  },
  {
    id: 'standby-leads-unrecorded',
    summary: 'What if a standby took any failed write of the Lease, other than a conflict, for a success?',
    explanation:
      'Only a conflict shows that another candidate was first. But a write that failed has recorded nobody, so the next ' +
      'candidate takes the same Lease.',
    breaks: 'one-recorded-leader',
    policies: { election: { wins: (reply) => reply.code !== 409 } },
  },
];
