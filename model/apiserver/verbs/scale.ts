// The scale subresource: a workload seen as an autoscaling/v1 Scale.
import type { ReplicaSet, Resource } from '../../objects/apps.ts';
import type { ApiObject, Labels } from '../../objects/meta.ts';
import { formatLabelSelector } from '../../objects/selector-syntax.ts';

export type Scale = Resource<'Scale', { replicas?: number }, { replicas: number; selector: string }>;

export function scaleOf(workload: ApiObject): Scale {
  const { metadata, spec, status } = workload as ReplicaSet;
  const { name, namespace, uid, resourceVersion, creationTimestamp } = metadata;
  const selector = workload.kind === 'ReplicationController' ? { matchLabels: spec.selector as Labels } : spec.selector;
  return {
    apiVersion: 'autoscaling/v1',
    kind: 'Scale',
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
    spec: spec.replicas ? { replicas: spec.replicas } : {},
    status: { replicas: status?.replicas ?? 0, selector: formatLabelSelector(selector) },
  };
}

export function fromScale(scale: ApiObject, workload: ApiObject): ApiObject & Pick<ReplicaSet, 'spec'> {
  return {
    ...workload,
    metadata: { ...workload.metadata, resourceVersion: scale.metadata.resourceVersion },
    spec: { ...(workload as ReplicaSet).spec, replicas: (scale as Partial<Scale>).spec?.replicas ?? 0 },
  };
}
