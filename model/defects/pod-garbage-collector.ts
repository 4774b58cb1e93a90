// A defect that PodGC still has. No manifest can avoid it, so the stock model leaves it out.
import type { Defect } from './defect.ts';

export const podGcDeletesByName: Defect = {
  id: 'podgc-deletes-by-name',
  summary: "PodGC force-deletes a StatefulSet's new pod in place of the old one of the same name.",
  explanation:
    'PodGC marks a pod Failed and then deletes it with no grace period, by name alone. If the StatefulSet controller ' +
    'replaces the pod between the two requests, the delete frees the name of a pod that runs, and a second one starts ' +
    'beside it. Kubernetes 1.34 does this; no manifest can avoid it, so the stock model names the UID.',
  breaks: 'statefulset-at-most-one',
  open: true,
  policies: { podGc: { deleteOptions: () => ({ gracePeriodSeconds: 0 }) } },
};
