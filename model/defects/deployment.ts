// Defects that the Deployment controller still has. No manifest can avoid them, so the stock model leaves them out.
import type { Defect } from './defect.ts';

export const scaleStallsRollout: Defect = {
  id: 'scale-stalls-rollout',
  summary: 'A rollout stops for good when the Deployment is scaled to the size that its one active ReplicaSet has.',
  explanation:
    'The controller takes a ReplicaSet whose desired-replicas annotation differs from spec.replicas as a sign of scaling, ' +
    'and does not roll while it scales. When the only active set already has the new size it writes nothing, so the ' +
    'annotation stays wrong. The same befalls a Recreate Deployment whose stale cache has left it two active sets. ' +
    'Kubernetes 1.34 does this; no manifest can avoid it, so the stock model does not.',
  breaks: 'rollout-completes',
  open: true,
  policies: { deployment: { notesUnchangedSize: false } },
};

export const rolloverCountsStalePods: Defect = {
  id: 'rollover-counts-stale-pods',
  summary: 'A rollout that overtakes another takes down more pods than maxUnavailable allows.',
  explanation:
    'The status of a ReplicaSet that was just scaled down still counts the pods that are going. The controller notices ' +
    'that while it drops unavailable replicas, but stops looking once it has dropped enough from another old set, and ' +
    'then spends the same pods twice. Kubernetes 1.34 does this; no manifest can avoid it, so the stock model does not.',
  breaks: 'rollout-bounds',
  open: true,
  policies: { deployment: { dependable: ({ status }) => status?.availableReplicas ?? 0 } },
};
