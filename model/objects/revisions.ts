// How a Deployment's ReplicaSets are told apart, and what the Deployment notes on them.
import type { Deployment, ReplicaSet } from './apps.ts';
import { deepEqual } from './equality.ts';
import type { ApiObject, Labels } from './meta.ts';
import type { PodTemplate } from './pod.ts';

export const TEMPLATE_HASH = 'pod-template-hash';

export const DeploymentAnnotation = {
  revision: 'deployment.kubernetes.io/revision',
  revisionHistory: 'deployment.kubernetes.io/revision-history',
  /** The Deployment's `spec.replicas` when it last scaled this set. */
  desiredReplicas: 'deployment.kubernetes.io/desired-replicas',
  /** The same plus maxSurge. */
  maxReplicas: 'deployment.kubernetes.io/max-replicas',
} as const;

/** An annotation that holds a whole number; undefined if it is absent or holds anything else. */
export function countAnnotation(object: ApiObject, name: string): number | undefined {
  const text = object.metadata.annotations?.[name];
  const value = text ? Number(text) : NaN;
  return Number.isInteger(value) && value >= 0 ? value : undefined;
}

export function revisionOf(object: ApiObject): number {
  return countAnnotation(object, DeploymentAnnotation.revision) ?? 0;
}

function isWithin(a: Labels | undefined, b: Labels | undefined, except?: string): boolean {
  if (a !== b) for (const key in a) if (key !== except && a[key] !== b?.[key]) return false;
  return true;
}

function sameTemplate({ metadata: a, spec }: PodTemplate, { metadata: b, spec: otherSpec }: PodTemplate): boolean {
  return (
    isWithin(a?.annotations, b?.annotations) &&
    isWithin(b?.annotations, a?.annotations) &&
    deepEqual(spec, otherSpec) &&
    isWithin(a?.labels, b?.labels, TEMPLATE_HASH) &&
    isWithin(b?.labels, a?.labels, TEMPLATE_HASH) &&
    a?.name === b?.name &&
    deepEqual(a?.finalizers, b?.finalizers)
  );
}

/** Whether the set makes the pods that the Deployment now asks for. The hash label plays no part. */
export function hasTemplateOf(deployment: Deployment, replicaSet: ReplicaSet): boolean {
  return sameTemplate(deployment.spec.template, replicaSet.spec.template);
}
