// What the API server fills in, and leaves out, when it decodes an object.
import { memoize } from '../objects/memo.ts';
import type { ApiObject } from '../objects/meta.ts';
import { autoscalerSpec } from './defaults/autoscaling.ts';
import { tidyMetadata } from './defaults/metadata.ts';
import { podSpecDefaults } from './defaults/pod.ts';
import { canonicalList } from './defaults/quantities.ts';
import { statusDefaults } from './defaults/status.ts';
import { limitRangeSpec, resourceQuotaSpec } from './defaults/tenancy.ts';
import * as workloads from './defaults/workloads.ts';
import { fieldSet, fill, isRecord, type Json, omitEmpty, within } from './edit.ts';
import { withParts } from './shapes.ts';
import { serviceSpec } from './strategies/service.ts';

const OMITTED_IN_NODE = fieldSet('unschedulable taints podCIDR');
const OMITTED_IN_PRIORITY_CLASS = fieldSet('globalDefault description');

const VOLUME_DEFAULTS = { persistentVolumeReclaimPolicy: 'Retain', volumeMode: 'Filesystem' };

const specDefaults = new Map<string, (spec: Json) => Json>([
  ['Pod', podSpecDefaults],
  ['Node', (spec) => omitEmpty(spec, OMITTED_IN_NODE)],
  ['Service', serviceSpec],
  ['ResourceQuota', memoize(resourceQuotaSpec)],
  ['LimitRange', memoize(limitRangeSpec)],
  ['PersistentVolumeClaim', workloads.claimSpec],
  ['PersistentVolume', (spec) => within(fill(spec, VOLUME_DEFAULTS), 'capacity', canonicalList)],
  ['Deployment', memoize(workloads.deploymentSpec)],
  ['HorizontalPodAutoscaler', memoize(autoscalerSpec)],
  ['ReplicaSet', workloads.replicaSetSpec],
  ['ReplicationController', workloads.replicationControllerSpec],
  ['DaemonSet', memoize(workloads.daemonSetSpec)],
  ['StatefulSet', memoize(workloads.statefulSetSpec)],
  ['Job', memoize(workloads.jobSpec)],
  ['CronJob', memoize(workloads.cronJobSpec)],
]);

/**
 * Idempotent, and returns `object` itself when nothing is missing. Parts that it shares with `stored`, an object
 * that has its defaults, are not looked at.
 */
export function withDefaults<T extends ApiObject>(kind: string, object: T, stored?: ApiObject): T {
  let { metadata, spec, status } = object;
  if (metadata !== stored?.metadata) metadata = tidyMetadata(metadata);
  if (spec !== stored?.spec && isRecord(spec)) spec = specDefaults.get(kind)?.(spec) ?? spec;
  if (status !== stored?.status) status = statusDefaults(kind, status);

  if (kind === 'Node' || kind === 'PodDisruptionBudget') spec ??= {};
  if ((kind === 'Job' || kind === 'ReplicationController') && !metadata.labels) {
    metadata = fill(metadata, { labels: workloads.templateLabels(spec) });
  }
  const same = metadata === object.metadata && spec === object.spec && status === object.status;
  const result = same ? object : withParts(kind, object, metadata, spec, status);
  if (kind === 'StorageClass') return fill(result, { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' });
  if (kind !== 'PriorityClass') return result;
  return fill(omitEmpty(result, OMITTED_IN_PRIORITY_CLASS), { value: 0, preemptionPolicy: 'PreemptLowerPriority' });
}
