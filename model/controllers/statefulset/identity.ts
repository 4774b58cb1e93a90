// A StatefulSet pod's name, ordinal and claims. Upstream: pkg/controller/statefulset/stateful_set_utils.go.
import type { StatefulSet } from '../../objects/apps.ts';
import { type ApiObject, isTerminating } from '../../objects/meta.ts';
import { isAvailable, type Pod, type PodTemplate } from '../../objects/pod.ts';
import { REVISION_LABEL } from '../shared/history.ts';
import { podFromTemplate } from '../shared/pod-control.ts';

export const POD_NAME_LABEL = 'statefulset.kubernetes.io/pod-name';
const POD_INDEX_LABEL = 'apps.kubernetes.io/pod-index';

/** The number that ends the pod's name, or -1. */
export function ordinalOf({ metadata: { name } }: Pod): number {
  const suffix = name.slice(name.lastIndexOf('-') + 1);
  return /^\d+$/.test(suffix) ? Number(suffix) : -1;
}

export function isMemberOf(set: StatefulSet, pod: Pod): boolean {
  const { name } = pod.metadata;
  return (
    name.lastIndexOf('-') === set.metadata.name.length && name.startsWith(set.metadata.name) && ordinalOf(pod) >= 0
  );
}

export function startOrdinal(set: StatefulSet): number {
  return set.spec.ordinals?.start ?? 0;
}

/** Whether the set wants a pod of this ordinal. The others are condemned. */
export function isInRange(set: StatefulSet, pod: Pod): boolean {
  const index = ordinalOf(pod) - startOrdinal(set);
  return index >= 0 && index < set.spec.replicas;
}

export function isHealthy(pod: Pod, set: StatefulSet, now: number): boolean {
  return isAvailable(pod, set.spec.minReadySeconds, now) && !isTerminating(pod);
}

/** The pod's claims, in the order of the set's templates. */
export function claimsOf(set: StatefulSet, pod: Pod): ApiObject[] {
  return (set.spec.volumeClaimTemplates ?? []).map(({ metadata, spec }) => ({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: {
      ...metadata,
      name: `${metadata.name}-${pod.metadata.name}`,
      namespace: set.metadata.namespace,
      labels: { ...metadata.labels, ...set.spec.selector.matchLabels },
    },
    spec,
  }));
}

export function hasIdentity(pod: Pod): boolean {
  return pod.metadata.labels?.[POD_NAME_LABEL] === pod.metadata.name;
}

export function withIdentity(pod: Pod, labelsIndex: boolean): Pod {
  const { metadata } = pod;
  const labels = {
    ...metadata.labels,
    [POD_NAME_LABEL]: metadata.name,
    ...(labelsIndex && { [POD_INDEX_LABEL]: String(ordinalOf(pod)) }),
  };
  return { ...pod, metadata: { ...metadata, labels } };
}

export function hasStorage(set: StatefulSet, pod: Pod): boolean {
  return (set.spec.volumeClaimTemplates ?? []).every(({ metadata: { name } }) => {
    const volume = pod.spec.volumes?.find((each) => each.name === name);
    return volume?.persistentVolumeClaim?.claimName === `${name}-${pod.metadata.name}`;
  });
}

/** A claim template's volume replaces the pod template's volume of the same name. */
export function withStorage(set: StatefulSet, pod: Pod): Pod {
  const names = set.spec.volumeClaimTemplates?.map(({ metadata }) => metadata.name) ?? [];
  if (names.length === 0) return pod;
  const volumes = [
    ...names.map((name) => ({ name, persistentVolumeClaim: { claimName: `${name}-${pod.metadata.name}` } })),
    ...(pod.spec.volumes?.filter((volume) => !names.includes(volume.name)) ?? []),
  ];
  return { ...pod, spec: { ...pod.spec, volumes } };
}

/** All but the labels of `withIdentity`. */
export function statefulPod(set: StatefulSet, template: PodTemplate, revision: string, ordinal: number): Pod {
  const name = `${set.metadata.name}-${ordinal}`;
  const pod = podFromTemplate(set, template);
  const metadata = { ...pod.metadata, name, labels: { ...pod.metadata.labels, [REVISION_LABEL]: revision } };
  const spec = { ...pod.spec, hostname: name, subdomain: set.spec.serviceName || undefined };
  return withStorage(set, { ...pod, metadata, spec });
}
