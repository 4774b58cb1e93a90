// Defects of the Deployment controller.
import type { Defect } from './defect.ts';

export const scaleStallsRollout: Defect = {
  id: 'scale-stalls-rollout',
  summary: 'A rollout stops for good when the Deployment is scaled to the size that its one active ReplicaSet has.',
  explanation:
    'The controller takes a ReplicaSet whose desired-replicas annotation differs from spec.replicas as a sign of scaling, ' +
    'and does not roll while it scales. When the only active set already has the new size it writes nothing, so the ' +
    'annotation stays wrong. Kubernetes 1.34 does this; no manifest can avoid it, so the stock model updates the annotation.',
  breaks: 'rollout-completes',
  policies: { deployment: { notesUnchangedSize: false } },
};
