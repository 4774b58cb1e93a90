// A kubelet changes only its own Node, Lease and pods. Upstream: plugin/pkg/admission/noderestriction/admission.go.
// Leaves out mirror pods, and the labels of a new Node: the model's kubelet registers with those that an administrator adds.
import { deepEqual } from '../../objects/equality.ts';
import type { ApiObject } from '../../objects/meta.ts';
import type { Node } from '../../objects/node.ts';
import type { Pod } from '../../objects/pod.ts';
import { type AdmissionPlugin, type Attempt, deny } from './plugin.ts';

const KUBELET = 'kubelet/';
const RESERVED_LABEL = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
const KUBELETS_LABEL =
  /^(([^/]*\.)?(kubelet|node)\.kubernetes\.io\/|(beta\.)?kubernetes\.io\/(os|arch)$|kubernetes\.io\/hostname$|beta\.kubernetes\.io\/instance-type$|(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$)/;

function changedLabels({ metadata: next }: ApiObject, { metadata: previous }: ApiObject): string[] {
  if (next.labels === previous.labels) return [];
  return Object.keys({ ...next.labels, ...previous.labels }).filter(
    (key) => next.labels?.[key] !== previous.labels?.[key],
  );
}

function podOffence(
  node: string,
  pod: Pod,
  stored: Pod | undefined,
  { verb, subresource }: Attempt,
): string | undefined {
  if (!stored || (verb === 'update' && !subresource) || subresource === 'binding')
    return 'can only create and delete mirror pods';
  if (stored.spec.nodeName !== node) return 'can only touch pods with spec.nodeName set to itself';
  return changedLabels(pod, stored).length > 0 ? 'cannot update labels through pod status' : undefined;
}

function nodeOffence(name: string, node: Node, stored: Node | undefined): string | undefined {
  if (node.metadata.name !== name) return `is not allowed to modify node "${node.metadata.name}"`;
  if (!stored) return undefined;
  if (!deepEqual(node.spec?.taints, stored.spec?.taints)) return 'is not allowed to modify taints';
  if (!deepEqual(node.metadata.ownerReferences, stored.metadata.ownerReferences))
    return 'is not allowed to modify ownerReferences';
  const labels = changedLabels(node, stored).filter((key) => RESERVED_LABEL.test(key) && !KUBELETS_LABEL.test(key));
  return labels.length > 0 ? `is not allowed to modify labels: ${labels.join(', ')}` : undefined;
}

function leaseOffence(node: string, { metadata: { namespace, name } }: ApiObject): string | undefined {
  return namespace === 'kube-node-lease' && name === node ? undefined : 'can only access its own lease';
}

export const nodeRestriction: AdmissionPlugin = {
  name: 'NodeRestriction',
  kinds: ['Pod', 'Node', 'Lease'],
  verbs: ['create', 'update', 'delete'],
  subresources: ['status', 'binding', 'eviction'],
  offByDefault: true,
  mutate(object, stored, { actor }, attempt) {
    if (!actor?.startsWith(KUBELET)) return object;
    const node = actor.slice(KUBELET.length);
    const offence =
      attempt.kind === 'Pod'
        ? podOffence(node, object as Pod, stored as Pod | undefined, attempt)
        : attempt.kind === 'Node'
          ? nodeOffence(node, object as Node, stored as Node | undefined)
          : leaseOffence(node, object);
    return offence ? deny(attempt.kind, object, `node "${node}" ${offence}`) : object;
  },
};
